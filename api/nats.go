package api

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/micro"

	"github.com/natter-chat/natter/internal/fair"
	"github.com/natter-chat/natter/internal/loop"
	"github.com/natter-chat/natter/internal/metrics"
	"github.com/natter-chat/natter/internal/protocol"
	"github.com/natter-chat/natter/internal/respond"
	"github.com/natter-chat/natter/internal/tracing"
)

// maxRequests bounds the NATS requests in hand. More are refused at once.
const maxRequests = 4096

var (
	errTooManyRequests = protocol.Errorf(protocol.RateLimited, "too many requests are waiting").RetryAfter(time.Second)
	errAnswerTooLarge  = protocol.Errorf(protocol.TooLarge, "the answer is over NATS's limit on a message: lower limit, or use HTTP")

	pathParam = regexp.MustCompile(`{(\w+)}`)
)

// ServeNATS offers the operations as a NATS service until ctx ends, and then answers the requests that it has.
func (s *Service) ServeNATS(ctx context.Context) {
	requests := &requests{slots: make(chan struct{}, maxRequests)}
	defer requests.close()
	loop.Retry(ctx, s.Log, "run the NATS service", func(ctx context.Context) error {
		stopped := loop.NewSignal()
		service, err := micro.AddService(s.Bus.Conn, micro.Config{
			Name: string(s.Bus.Names), Version: "1.0.0", Description: "Natter's backend API",
			DoneHandler: func(micro.Service) { stopped.Notify() },
		})
		if err != nil {
			return err
		}
		defer func() { _ = service.Stop() }()
		group := service.AddGroup(s.Bus.API())
		for i := range operations {
			op := &operations[i]
			err = errors.Join(err, group.AddEndpoint(op.id, micro.HandlerFunc(func(r micro.Request) {
				if !requests.run(func() { s.respond(context.WithoutCancel(ctx), op, r) }) {
					metrics.Drops.Inc(metrics.DropRequestMemory)
					refuse(r, errTooManyRequests)
				}
			}), micro.WithEndpointMetadata(map[string]string{"http": op.route})))
		}
		if err == nil && stopped.Wait(ctx) {
			err = errors.New("it stopped after an error on a subscription")
		}
		return err
	})
}

// requests runs handlers side by side, since a subscription has one goroutine.
type requests struct {
	slots   chan struct{}
	running sync.WaitGroup
	mu      sync.Mutex
	closed  bool
}

func (q *requests) run(f func()) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed || len(q.slots) == cap(q.slots) {
		return false
	}
	q.slots <- struct{}{}
	q.running.Go(func() {
		defer func() { <-q.slots }()
		f()
	})
	return true
}

func (q *requests) close() {
	q.mu.Lock()
	q.closed = true
	q.mu.Unlock()
	q.running.Wait()
}

func (s *Service) respond(ctx context.Context, op *operation, r micro.Request) {
	ctx, cancel := context.WithTimeout(tracing.ParentOf(r.Headers()).Into(ctx), callTimeout)
	defer cancel()
	claim := s.Memory.NewClaim(cancelOnDrop(cancel))
	defer claim.Release()
	status, body, err := s.answerNATS(ctx, op, r, &claim)
	if err != nil {
		refuse(r, s.public(ctx, op, err))
		return
	}
	if len(body) > int(s.Bus.Conn.MaxPayload())-headerRoom {
		refuse(r, errAnswerTooLarge)
		return
	}
	_ = r.Respond(body, micro.WithHeaders(micro.Headers{"Natter-Status": {strconv.Itoa(status)}})) // The caller may not want an answer.
}

func refuse(r micro.Request, err *protocol.Error) {
	_ = r.Error(strconv.Itoa(respond.Status(err.Code)), string(err.Code), err.Body())
}

func (s *Service) answerNATS(ctx context.Context, op *operation, r micro.Request, claim *fair.Claim) (status int, body []byte, _ error) {
	// NATS has let the request in, so it is the backend's. Its headers keep their case, and a miss would give every right.
	var as []string
	for name, values := range nats.Header(r.Headers()) {
		if http.CanonicalHeaderKey(name) == "Natter-User" {
			as = append(as, values...)
		}
	}
	caller, err := s.Access.Backend(ctx, as)
	if err != nil {
		return 0, nil, err
	}
	c := newCall(caller)
	c.body = r.Data()
	if !claim.Move(fair.Requests, c.owner(), natsRequestBytes+bodyCost(c.body)) {
		return 0, nil, fair.ErrMemory
	}
	if c.params, err = natsParams(op, c); err != nil {
		return 0, nil, err
	}
	answer, body, err := s.invokeWithin(ctx, op, c, claim)
	if err != nil {
		return 0, nil, err
	}
	if answer.lines == nil {
		return answer.status, body, nil
	}
	err = answer.lines(ctx, func(line []byte) error {
		if body = append(append(body, line...), '\n'); len(body) > int(s.Bus.Conn.MaxPayload()) {
			return errAnswerTooLarge
		}
		return nil
	})
	return http.StatusOK, body, err
}

// natsParams finds in the payload what HTTP has in the path and the query. The path's id is conv_id.
func natsParams(op *operation, c *call) (params, error) {
	var fields map[string]protocol.Raw
	if err := c.decode(&fields); err != nil {
		return params{}, err
	}
	field := func(name string) (text string) {
		if raw := fields[name]; protocol.Unmarshal(raw, &text) != nil && name != "cursors" {
			return string(raw)
		}
		return text
	}
	path := map[string]string{}
	for _, match := range pathParam.FindAllStringSubmatch(op.route, -1) {
		name := match[1]
		if name == "id" {
			name = "conv_id"
		}
		if path[match[1]] = field(name); path[match[1]] == "" {
			return params{}, protocol.Errorf(protocol.BadRequest, "%s is required", name)
		}
	}
	query := url.Values{}
	for name, raw := range fields {
		var ids []string
		if name == "id" && protocol.Unmarshal(raw, &ids) == nil {
			query[name] = ids
		} else if op.effect < writes || name == "conv_id" { // A write's other fields are its body.
			query.Set(name, field(name))
		}
	}
	return readParams(func(name string) string { return path[name] }, query)
}
