package api

import (
	"context"
	"log/slog"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/natter-chat/natter/internal/auth"
	"github.com/natter-chat/natter/internal/auth/ticket"
	"github.com/natter-chat/natter/internal/cluster"
	"github.com/natter-chat/natter/internal/cmdlog"
	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/fair"
	"github.com/natter-chat/natter/internal/metrics"
	"github.com/natter-chat/natter/internal/protocol"
	"github.com/natter-chat/natter/internal/submit"
	"github.com/natter-chat/natter/sync/catchup"
)

// callTimeout is within the 10 s in which every write is answered.
const callTimeout = 9500 * time.Millisecond

// Reader is what the operations read from the store.
type Reader interface {
	CatchUp(ctx context.Context, reqs []*catchup.Request, each func(int, *catchup.Result)) error
	Conversation(ctx context.Context, conv string, who protocol.Actor) (*protocol.Conversation, error)
	Conversations(ctx context.Context, who protocol.Actor, q protocol.ConversationQuery, missing command.PartitionSet) (*protocol.ConversationPage, error)
	Unread(ctx context.Context, user string, f protocol.ConversationFilter, missing command.PartitionSet) (*protocol.UnreadTotals, error)
	Message(ctx context.Context, conv string, who protocol.Actor, seq int64) (*protocol.Message, error)
	Reactors(ctx context.Context, conv string, who protocol.Actor, seq int64, emoji, cursor string, limit int) (*protocol.UserPage, error)
	Pins(ctx context.Context, conv string, who protocol.Actor, cursor string, limit int) (*protocol.PinPage, error)
	Members(ctx context.Context, conv string, who protocol.Actor, cursor string, limit int) (*protocol.MemberPage, error)
	History(ctx context.Context, conv string, who protocol.Actor, q protocol.HistoryQuery) (*protocol.MessagePage, error)
	Events(ctx context.Context, conv string, who protocol.Actor, after int64, limit int) (*protocol.EventPage, error)
	Receipts(ctx context.Context, conv string, who protocol.Actor, seq int64) (*protocol.Receipts, error)
	Followers(ctx context.Context, conv string, who protocol.Actor, seq int64) ([]string, error)
	SeqOfKey(ctx context.Context, conv, sender, key string) (int64, error)
	Superseded(ctx context.Context, conv, collapseKey string, by int64) ([]int64, error)
	Search(ctx context.Context, who protocol.Actor, q protocol.SearchQuery, missing command.PartitionSet) (*protocol.SearchPage, error)
	Invites(ctx context.Context, conv string, who protocol.Actor, cursor string, limit int) (*protocol.InvitePage, error)
	Reports(ctx context.Context, status, tenant, cursor string, limit int, missing command.PartitionSet) (*protocol.ReportPage, error)
	Users(ctx context.Context, who protocol.Actor, ids []string) ([]protocol.User, error)
	Tenants(ctx context.Context, users []string) (map[string]protocol.Tenants, error)
	Blockers(ctx context.Context, user string) ([]string, error)
	DM(ctx context.Context, one, other, tenant string) (string, error)
	Gate(ctx context.Context, conv, user string) (tenant, join, role string, _ error)
	File(ctx context.Context, conv string, who protocol.Actor, id string) (*protocol.File, error)
	DueFiles(ctx context.Context, now time.Time, limit int, skip command.PartitionSet) ([]protocol.DueFile, error)
	Export(ctx context.Context, user string, write func(line []byte) error) error
}

// Service runs the operations.
type Service struct {
	Bus          *cluster.Bus
	Leases       *cluster.Leases
	Appender     *cmdlog.Appender
	Reader       Reader
	Access       *auth.Checker
	Submitter    *submit.Submitter
	Memory       *fair.Memory
	Tickets      *ticket.Store
	CheckAddress func(*protocol.PushAddress) error
	Files        Files
	ClientCreate string // What users may create: all, dm or none.
	Log          *slog.Logger

	turns, largeTurns fair.Turns
	exports           atomic.Int32 // Under way.
}

// call is one request, whichever way it came.
type call struct {
	caller auth.Caller
	actor  protocol.Actor
	params
	body    []byte
	charged bool                 // A write of it has counted against the rate.
	missing command.PartitionSet // What a partial read leaves out.
}

func newCall(caller auth.Caller) *call { return &call{caller: caller, actor: caller.Actor} }

// decode reads the body. None at all is like an empty object.
func (c *call) decode(v any) error {
	if len(c.body) == 0 {
		return nil
	}
	return protocol.Unmarshal(c.body, v)
}

// reply is an operation's answer: JSON, or for an export, lines.
type reply struct {
	status int
	body   any
	lines  func(ctx context.Context, write func([]byte) error) error
}

func ok(body any, err error) (reply, error) { return reply{status: http.StatusOK, body: body}, err }

// made answers for something new, or for a repeat.
func made(r command.Result, body any, err error) (reply, error) {
	if r.Repeat {
		return ok(body, err)
	}
	return reply{status: http.StatusCreated, body: body}, err
}

// refusePartial refuses a page that turned out to lack some partition, unless the caller will take that.
func (c *call) refusePartial(partial bool) error {
	if partial && !c.partial {
		return cmdlog.ErrBehind
	}
	return nil
}

// nothing is the body of an answer that has only its status to tell.
type nothing struct{}

var errNeedsKey = protocol.Errorf(protocol.Forbidden, "this needs the API key, acting as no user")

// invoke does what all operations have in common, and then the one asked for.
func (s *Service) invoke(ctx context.Context, op *operation, c *call) (reply, error) {
	defer prometheus.NewTimer(metrics.Requests.WithLabelValues(op.id)).ObserveDuration()
	switch {
	case op.callers == backends && !c.actor.IsBackend():
		return reply{}, errNeedsKey
	case op.callers == users && c.actor.IsBackend():
		return reply{}, auth.ErrNeedsUser
	}
	if op.effect < writes {
		return s.runRead(ctx, op, c)
	}
	return s.runWrite(ctx, op, c)
}

// public returns what the caller may be told of an error, and logs any other.
func (s *Service) public(ctx context.Context, op *operation, err error) *protocol.Error {
	refusal, same := protocol.Public(err)
	metrics.Refusals.Inc(refusal.Code)
	if !same && ctx.Err() == nil {
		s.Log.Warn("an operation failed", "operation", op.id, "err", err)
	}
	return refusal
}

// acked logs a command about the call's conversation, and answers with its ack.
func (s *Service) acked(ctx context.Context, c *call, cmd *command.Command) (reply, error) {
	r, err := s.write(ctx, c, cmd)
	return ok(r.Ack(cmd.Conv, cmd.Key), err)
}

// done logs a command whose answer has only its status to tell.
func (s *Service) done(ctx context.Context, c *call, cmd *command.Command) (reply, error) {
	_, err := s.write(ctx, c, cmd)
	return ok(nothing{}, err)
}

// keyed is the part of a body that makes a retry safe.
type keyed struct {
	ClientMsgID string `json:"client_msg_id"`
}

func (k keyed) check() error {
	if k.ClientMsgID == "" {
		return nil
	}
	return protocol.CheckKey(k.ClientMsgID)
}
