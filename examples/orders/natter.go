package main

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/micro"
)

type conversation struct {
	ID      string   `json:"id"`
	Type    string   `json:"type"`
	Name    string   `json:"name"`
	Members []string `json:"members"`
}

// message has the fields of a send, of an editByKey and of a msg event.
type message struct {
	T           string `json:"t,omitzero"`
	ConvID      string `json:"conv_id"`
	Seq         int64  `json:"seq,omitzero"`
	Sender      string `json:"sender,omitzero"`
	ClientMsgID string `json:"client_msg_id,omitzero"`
	Key         string `json:"key,omitzero"`
	Body        string `json:"body"`
	Data        *card  `json:"data,omitzero"`
}

// card is what the shop's own app would draw.
type card struct {
	Order  string `json:"order"`
	Status string `json:"status"`
}

type natter struct{ nc *nats.Conn }

// call repeats a request whose outcome is unknown. That is safe because each has an id or a client_msg_id.
func (n natter) call(ctx context.Context, operation string, request any) error {
	payload, err := json.Marshal(request)
	if err != nil {
		return err
	}
	for range 30 {
		var answer *nats.Msg
		if answer, err = n.nc.Request("natter.api."+operation, payload, 10*time.Second); err == nil {
			code := answer.Header.Get(micro.ErrorHeader)
			if code == "" {
				return nil
			}
			err = fmt.Errorf("%s: %s", operation, answer.Data)
			if code != "unavailable" {
				return err
			}
		}
		if !sleep(ctx, time.Second) {
			break
		}
	}
	return err
}

func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
