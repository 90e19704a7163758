// Package fair tests that trouble stays where it is: what one user, stranger or partition does or suffers
// reaches nobody else. It checks answers and never times them: `natter bench noisy` measures the delays.
package fair

import (
	"testing"

	"github.com/natter-chat/natter/internal/command"
	. "github.com/natter-chat/natter/test/env"
)

func TestMain(m *testing.M) { MainParallel(m, 6) }

// partitions is the default number.
const partitions = 4

// channelsEverywhere makes a channel in each partition, and returns them in the partitions' order.
func channelsEverywhere(t T, n *Node, members ...string) (convs []string) {
	t.Helper()
	for len(convs) < partitions {
		if id := Unique("room"); command.Partition(id, partitions) == len(convs) {
			convs = append(convs, n.Backend(t).Create(Fields{"id": id, "type": "channel", "members": members}))
		}
	}
	return convs
}
