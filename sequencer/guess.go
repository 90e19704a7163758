package sequencer

import (
	"errors"

	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/sequencer/rules"
	"github.com/natter-chat/natter/sequencer/store"
)

// A send to a cached conversation needs only one thing of the store: whether its key has been used. Nearly always it hasn't.
// So the applier guesses that, and saves a round trip. The store's unique index on keys refuses the commit if the guess was
// wrong, and the batch is then decided again with the keys looked up. Nobody has been answered by then.

// waryBatches is how many batches look their keys up after a wrong guess. Retries come in crowds,
// and a client that sends nothing else can waste only one batch in this many.
const waryBatches = 64

var errGuessedWrong = errors.New("a key that was taken to be new may not be")

// guessKeysAreNew takes the keys out of the needs and returns them, if all are those of sends.
func (a *Applier) guessKeysAreNew(steps []step, needs *rules.Needs, lists store.MemberLists) (guessed []rules.WriteKey) {
	if a.wary > 0 {
		a.wary--
		return nil
	}
	if len(needs.Convs)+len(needs.Members)+len(needs.Imports)+len(lists.Convs) > 0 { // There is a round trip anyway.
		return nil
	}
	for _, s := range steps {
		if s.cmd != nil && s.cmd.Key != "" && (s.cmd.Kind != command.Send || s.cmd.Refusal != nil) {
			return nil
		}
	}
	guessed, needs.Priors = needs.Priors, nil
	return guessed
}

// allMadeEvents reports whether the index will check every key. A send that was refused has no row, and yet may be the retry of one that wasn't.
func allMadeEvents(keys []rules.WriteKey, decided *rules.State) bool {
	for _, key := range keys {
		if _, made := decided.Priors[key]; !made {
			return false
		}
	}
	return true
}

// stopGuessing also forgets the decisions that rested on the guess.
func (a *Applier) stopGuessing(steps []step) {
	a.wary = waryBatches
	for _, s := range steps {
		if s.cmd != nil {
			a.cache.drop(s.cmd.Conv)
		}
	}
}
