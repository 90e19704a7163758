package upgrade

import (
	"slices"
	"testing"

	. "github.com/natter-chat/natter/test/env"
)

// site is an installation of the first release, with that release's clients at work.
type site struct {
	*Stack
	*load
	gateways, sequencers []*Node
}

func newSite(t T) *site {
	s := &site{Stack: NewStack(t)}
	for range 2 {
		s.sequencers = append(s.sequencers, s.FirstRelease().Launch(core))
		s.gateways = append(s.gateways, s.FirstRelease().Launch(edge, "--drain=1s"))
	}
	for _, n := range s.nodes() {
		n.WaitReady()
	}
	s.load = startLoad(t, s.gateways[0], s.gateways[1])
	return s
}

func (s *site) nodes() []*Node { return slices.Concat(s.gateways, s.sequencers) }

// roll replaces one node at a time, and wants each mix of releases to carry messages.
func (s *site) roll(nodes []*Node, binary string, flags ...string) {
	for _, n := range nodes {
		n.Replace(binary, flags...)
		s.awaitProgress()
	}
}

func oldNodes(status Status) (count int) {
	for _, n := range status.Nodes {
		if n.Version == "unknown" {
			count++
		}
	}
	return count
}

func TestAnUpgradeUnderLoadLosesNothing(t *testing.T) {
	t.Parallel()
	for name, order := range map[string]func(*site) []*Node{
		"gateways first":   func(s *site) []*Node { return slices.Concat(s.gateways, s.sequencers) },
		"sequencers first": func(s *site) []*Node { return slices.Concat(s.sequencers, s.gateways) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			nodes := order(s)
			s.roll(nodes[:3], Binary(t))
			s.AwaitStatus(func(status Status) bool { return status.Format == 1 && len(status.Nodes) == 4 && oldNodes(status) == 1 })
			backup := s.DB.Dump(t)
			s.roll(nodes[3:], Binary(t))
			s.AwaitRise()
			s.awaitProgress()
			wantSound(t, s.Stack)
			s.finish(s.gateways[0])
			s.AwaitStatus(func(status Status) bool { return oldNodes(status) == 0 && len(status.Alarms) == 0 })
			wantReplayable(t, s.Stack, nodes, backup)
		})
	}
}

// outlastARise upgrades another installation. Any that was free to rise before has had as long to do it.
func outlastARise(t T) {
	control := NewStack(t)
	n := control.FirstRelease().Node(noDrain)
	rooms(t, n)
	n.Replace(Binary(t))
	control.AwaitRise()
	Stop(t, n)
}

func TestWithTheFormatHeldEveryNodeCanGoBack(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.roll(s.gateways[:1], Binary(t), "--hold-format") // One node that holds it is enough.
	s.roll(s.nodes()[1:], Binary(t))
	convs := Sample(t, s.gateways[1].Endpoint, "held")
	outlastARise(t)
	wantFormat(t, s.Stack, 1)
	s.DB.AwaitUpkeep(t)
	seen := look(t, s.gateways[0], convs)

	backwards := s.nodes()
	slices.Reverse(backwards)
	s.roll(backwards, FirstRelease(t))
	s.finish(s.gateways[0])
	seen.wantAt(t, s.gateways[0])
	WantSuccess(t, s.FirstRelease().Run("verify"))

	// The first release can also replay all that this one has logged.
	Stop(t, s.nodes()...)
	WantSuccess(t, s.FirstRelease().Run("replay"))
	rebuilt := NewStackOn(t, s.NATS, NewDatabase(t))
	WantSuccess(t, rebuilt.FirstRelease().Run("replay"))
	WantSuccess(t, rebuilt.Run("replay")) // This only adds the later tables, so that the two can be compared.
	Must(t, s.DB.SameHistory(t, rebuilt.DB))
}
