package sim

import (
	"slices"
	"testing"
)

// In a storm, some later fault soon has every socket checked, which would hide an event that a hello had missed.
// So here sockets connect beside a few writes, and everything then comes to rest and is checked, round after round.
func TestConnectsThatRaceWrites(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		if found := catch(func() { raceConnects(newWorld(seed, intact)) }); found != "" {
			t.Fatalf("-seed %d: %s", seed, found)
		}
	}
}

func raceConnects(w *world) {
	w.heal()
	for range 12 {
		w.stormy, w.only = true, []string{"stale registry", pick(w.rng, "", "lost delivery", "delayed delivery")}
		g := pick(w.rng, w.gateways...)
		for _, s := range slices.Clone(g.sockets) {
			g.disconnect(s)
		}
		g.connect(pick(w.rng, users...), nil)
		for range 30 {
			o := pick(w.rng, w.owners...)
			pick(w.rng, w.write, o.apply, o.apply, o.watch, o.heartbeat, g.doLater, g.receive, g.receive, g.step)()
		}
		w.settle()
		w.checkSockets()
	}
}
