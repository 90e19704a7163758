package sim

import (
	"flag"
	"maps"
	"testing"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed to simulate")
	seeds     = flag.Uint64("seeds", 100, "how many seeds to simulate")
)

const stormSteps = 600

// catch returns the first promise that a run breaks, or "".
func catch(run func()) (found violation) {
	defer func() {
		if r := recover(); r != nil {
			var ok bool
			if found, ok = r.(violation); !ok {
				panic(r)
			}
		}
	}()
	run()
	return ""
}

func simulate(seed uint64, broken sabotage) (*world, violation) {
	w := newWorld(seed, broken)
	return w, catch(func() {
		w.stormy = true
		for range stormSteps {
			w.step()
		}
		w.heal()
		w.checkStore()
		w.checkSockets()
		w.checkReplay()
	})
}

func TestSimulation(t *testing.T) {
	t.Logf("seeds %d to %d", *firstSeed, *firstSeed+*seeds-1)
	total := map[string]int{}
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		w, found := simulate(seed, intact)
		if found != "" {
			t.Fatalf("-seed %d: %s", seed, found)
		}
		for what, n := range w.counts {
			total[what] += n
		}
	}
	t.Log(total)
	for _, what := range []string{"ack", "retry", "stale owner", "doubtful commit", "crash before fan-out", "lost delivery", "break", "missing partition",
		"split", "move", "stray command", "shard outage", "gap", "removed", "edit", "react"} {
		if total[what] == 0 && *seeds >= 100 {
			t.Errorf("no run had a %s", what)
		}
	}
}

func TestASeedAlwaysRunsAlike(t *testing.T) {
	for seed := range uint64(10) {
		one, _ := simulate(seed, intact)
		other, _ := simulate(seed, intact)
		if !maps.Equal(one.counts, other.counts) || one.rng.Uint64() != other.rng.Uint64() {
			t.Fatalf("seed %d ran as\n%v, and then as\n%v", seed, one.counts, other.counts)
		}
	}
}

func TestTheChecksCatchABrokenSafeguard(t *testing.T) {
	for name, broken := range map[string]sabotage{"fence": noFence, "dedup": noDedup, "repair": noRepair, "start": startAtHead} {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(200) {
				if _, found := simulate(seed, broken); found != "" {
					t.Logf("seed %d: %s", seed, found)
					return
				}
			}
			t.Error("no seed noticed")
		})
	}
}
