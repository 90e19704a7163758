package compat

import (
	"net/http"
	"path/filepath"
	"testing"

	"github.com/natter-chat/natter/internal/command"
	. "github.com/natter-chat/natter/test/env"
)

// The node is given no secret and no setting, so all of those must come from the folder.
func TestAReleasesDevFolderOpensAndItsJobsFinish(t *testing.T) {
	eachDataSet(t, command.FirstFormat+1, func(t *testing.T, dir string) {
		folder, addr := TempDir(t), FreeAddr(t)
		RunTool(t, "tar", "-xzf", filepath.Join(dir, devArchive), "-C", folder)
		s := restore(t, &NATS{URL: "nats://" + addr}, dir)
		node := Launch(t, append([]string{"dev", "--data", folder, "--nats-listen", addr, "--postgres", s.DB.URL}, s.ShardFlags()...)...)
		node.WaitReady()
		wantSameAnswers(t, node, dir)

		kim := node.As(t, "kim")
		file := kim.Messages(album)[0].Files[0]
		if content := kim.Get(kim.Link(album, file)).Want(http.StatusOK).Body; string(content) != file.Name {
			t.Errorf("the file %s, which holds its own name, has %q", file.Name, content)
		}
		awaitJobs(t, s)
		WantSuccess(t, s.Run("verify"))
	})
}

// awaitJobs waits until no shard has work left, but for streams and files whose time may not have come.
func awaitJobs(t T, s *Stack) {
	for _, work := range []string{
		"erasures", "tenant_audits", "block_audits", "leftovers", "outbox", "stale_search_blocks",
		"files WHERE stage = 'dropped' AND due_ts < 1000 * extract(epoch FROM now())",
		"conversations WHERE purging OR meta IS NOT NULL AND facets IS NULL",
	} {
		for _, db := range s.Databases() {
			db.AwaitNone(t, work)
		}
	}
}
