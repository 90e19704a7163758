// Package submit is the one way in for a write, whether it came by a socket, HTTP or NATS. In this order, a user's write is
//
//  1. charged to their rate,
//  2. if it is large, checked against their rights, so that refused writes can't fill the log,
//  3. shown to the before-send hook, and
//  4. appended to the log, within their bound on unanswered writes.
//
// The backend's writes skip all but the appending.
package submit

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/natter-chat/natter/internal/cmdlog"
	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/metrics"
	"github.com/natter-chat/natter/internal/protocol"
	"github.com/natter-chat/natter/internal/tracing"
)

// rightsTimeout, with the hook's, leaves a write time to commit within 10 s.
const rightsTimeout = time.Second

var (
	errWaitedTooLong = protocol.Errorf(protocol.Unavailable, "too many of this socket's writes are waiting to be checked")
	errClosed        = protocol.Errorf(protocol.Unavailable, "this node is shutting down").RetryAfter(time.Second)
	errUserDown      = protocol.Errorf(protocol.Unavailable, "the database that has one of these users can't be reached").RetryAfter(time.Second)
	errNeedsKey      = protocol.Errorf(protocol.Forbidden, `only the backend may stream a message, or push one to "all"`)
	errNobody        = protocol.Errorf(protocol.Unauthorized, "the write is neither a user's nor the backend's")
)

// Write is a command on its way in.
type Write struct {
	Command *command.Command
	// Actor is whose rights it has. It is the only way into the command's Actor, where the backend is the empty one.
	Actor protocol.Actor
	// Trusted says that it came with the API key, or over NATS. Any other write counts against its user's share.
	Trusted bool
	// Refusal, if set, is what a check at the edge has found.
	Refusal error
	Bytes   int           // Of the request.
	Tokens  int           // What it counts as against the rate, if that is more than its size says.
	Waited  time.Duration // How much of its 10 s it has used already.

	trace tracing.Parent // The caller's span, and once the write has started, its own.
}

// Config is what a submitter works with.
type Config struct {
	Appender *cmdlog.Appender
	Limits   *Limits
	Hook     *Hook // Nil for none.
	// Role returns a user's role in a conversation, or protocol.ErrNoConversation.
	Role func(ctx context.Context, conv, user string) (string, error)
}

// Submitter takes one role's writes.
type Submitter struct {
	Config
	unanswered atomic.Int64
	closed     atomic.Bool
}

// New returns a submitter that takes writes until it is closed.
func New(c Config) *Submitter { return &Submitter{Config: c} }

// Close refuses later writes.
func (s *Submitter) Close() { s.closed.Store(true) }

// Idle reports whether every write that was appended has been answered.
func (s *Submitter) Idle() bool { return s.unanswered.Load() == 0 }

// Start never waits. It gives any step that must wait to run, which keeps its caller's later writes behind that step.
// It calls done once, within 10 s and perhaps before it returns, unless run drops the step. done must not wait.
func (s *Submitter) Start(w Write, run func(step func(context.Context)), done func(command.Result)) {
	w.trace, done = tracing.Write(w.trace, w.Command, done)
	if err := s.admit(&w); err != nil {
		done(refusal(err))
		return
	}
	switch {
	case w.Refusal != nil:
		s.refuse(w, w.Refusal, done)
	case w.Trusted:
		s.append(w, done)
	case !needsRights(w.Command) && !s.Hook.Wants(w.Command):
		s.append(w, done)
	case w.Waited > MaxHookTimeout: // Hurrying the hook instead would let a flood through one that fails open.
		done(refusal(errWaitedTooLong))
	default:
		run(s.checkLater(w, done))
	}
}

// checkLater is apart from Start, so that only a write which must wait is moved to the heap.
func (s *Submitter) checkLater(w Write, done func(command.Result)) func(context.Context) {
	came := time.Now().Add(-w.Waited)
	return func(ctx context.Context) { s.checkAndAppend(ctx, w, came, done) }
}

// Do is Start for a caller who can wait. A refusal is a *protocol.Error.
func (s *Submitter) Do(ctx context.Context, w Write) (command.Result, error) {
	w.trace = tracing.ParentIn(ctx)
	return cmdlog.Await(ctx, func(done func(command.Result)) {
		s.Start(w, func(step func(context.Context)) { step(ctx) }, done)
	})
}

func (s *Submitter) admit(w *Write) error {
	cmd := w.Command
	if cmd.Conv != "" { // A command about a user has no rights to check.
		cmd.Actor = w.Actor.User()
	}
	switch {
	case w.Actor.IsNobody():
		return errNobody
	case len(cmd.Users) > 0 && slices.ContainsFunc(cmd.Users, s.Appender.Down().Holds):
		return errUserDown
	case w.Trusted:
		return nil
	case cmd.Chunk != nil, cmd.Options.Streaming, cmd.Options.Push == protocol.PushAll:
		return cmp.Or(s.Limits.charge(w), error(errNeedsKey))
	}
	return s.Limits.charge(w)
}

func (s *Submitter) checkAndAppend(ctx context.Context, w Write, came time.Time, done func(command.Result)) {
	err := s.checkRights(ctx, w.Command)
	if err == nil && s.Hook.Wants(w.Command) {
		s.Hook.Review(w.trace.Into(ctx), w.Command)
	}
	w.Waited = time.Since(came)
	if err != nil {
		s.refuse(w, err, done)
	} else {
		s.append(w, done)
	}
}

// refuse still logs a write with a key, without its content, since it may be the retry of one that was taken, and is owed that ack.
func (s *Submitter) refuse(w Write, why error, done func(command.Result)) {
	cmd, denial := w.Command, refusal(why)
	if cmd.Key == "" || denial.Err.Code == protocol.Unavailable {
		done(denial)
		return
	}
	cmd.Asked = cmd.Fingerprint()
	cmd.Refusal, cmd.Content, cmd.Users = denial.Err, protocol.Content{}, nil
	s.append(w, done)
}

func needsRights(cmd *command.Command) bool {
	return cmd.Kind != command.Create && contentBytes(cmd) > bytesPerToken
}

// checkRights refuses only what the rules would. They decide the rest.
func (s *Submitter) checkRights(ctx context.Context, cmd *command.Command) error {
	if !needsRights(cmd) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, rightsTimeout)
	defer cancel()
	if _, err := s.Appender.AwaitReadable(ctx, cmd.Conv); err != nil {
		return err
	}
	role, err := s.Role(ctx, cmd.Conv, cmd.Actor)
	if role == protocol.RoleMember && cmd.Kind == command.AddMembers {
		return protocol.ErrNotAdmin
	}
	return err
}

func (s *Submitter) append(w Write, done func(command.Result)) {
	user, weight := w.Actor.User(), 0
	if !w.Trusted {
		weight = weigh(w.Command)
		if !s.Limits.hold(user, weight) {
			metrics.Drops.Inc(metrics.DropUserWrites)
			done(refusal(errUnanswered))
			return
		}
	}
	answer := func(r command.Result) {
		if weight > 0 {
			s.Limits.release(user, weight)
		}
		done(r)
		s.unanswered.Add(-1)
	}
	s.unanswered.Add(1) // First, so that whoever closes and then waits either sees this write, or has refused it.
	if s.closed.Load() {
		answer(refusal(errClosed))
		return
	}
	s.Appender.AppendLate(w.Command, w.Waited, w.trace, answer)
}

func refusal(err error) command.Result {
	public, _ := protocol.Public(err)
	return command.Result{Err: public}
}
