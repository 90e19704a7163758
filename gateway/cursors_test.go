package gateway

import (
	"slices"
	"strconv"
	"testing"

	"github.com/natter-chat/natter/internal/command"
)

func TestAConversationRestsByTheSizeOfItsLastRound(t *testing.T) {
	for members, want := range map[int][]int64{2: {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}, 8: {1, 5, 9}, 400: {1, 11}} {
		var b cursorBatch
		var logged []int64
		rest := map[string]int{}
		for tick := int64(1); tick <= 12; tick++ {
			for user := range members {
				b.add("ops", command.Cursor{User: strconv.Itoa(user), Read: tick})
			}
			if round := b.takeRested(rest)["ops"]; round != nil {
				logged = append(logged, round["0"].Read)
			}
		}
		if !slices.Equal(logged, want) {
			t.Errorf("%d members: logged %v, want %v", members, logged, want)
		}
	}
}
