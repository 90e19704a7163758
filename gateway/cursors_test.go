package gateway

import (
	"slices"
	"strconv"
	"testing"

	"github.com/natter-chat/natter/gateway/order"
	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/protocol"
	"github.com/natter-chat/natter/sync/catchup"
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

// The sequencer lowers such a cursor to the head, which after a rest would have messages that the user has not seen.
func TestACursorPastWhatWasSentEndsTheRest(t *testing.T) {
	for _, kind := range []string{protocol.Read, protocol.Delivered} {
		g := &Service{hub: order.NewHub(nil, 1, 100)}
		s := &socket{g: g, user: "ana"}
		s.client = g.hub.Join(s.user, s)
		g.hub.Finish(s.client.Hello(catchup.Request{}), &catchup.Result{Convs: []catchup.Conv{{ID: "ops", After: 5, Last: 5}}})
		rest := map[string]int{"ops": maxRestTicks}
		for _, seq := range []int64{5, 1000} {
			if err := s.moveCursor(&protocol.ClientFrame{T: kind, ConvID: "ops", Seq: &seq}); err != nil {
				t.Fatal(err)
			}
			if logged := len(g.cursors.prompt.takeRested(rest)) > 0; logged != (seq > 5) {
				t.Errorf("%s %d of 5: logged at the next interval is %t", kind, seq, logged)
			}
		}
	}
}
