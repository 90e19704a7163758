package presence

import (
	"time"

	"golang.org/x/time/rate"
)

const (
	// offlineDelay is how long a user is still shown online. It hides a reconnect, and a gateway's change of epoch.
	offlineDelay = 3 * time.Second

	changeBurst    = 4
	changeInterval = time.Minute

	// While a user is online, the time is stored soon and then now and again, in case every node dies at once.
	firstStore    = 15 * time.Second
	storeInterval = 5 * time.Minute
)

// userState is a user who is online, or whose changes are still being limited.
type userState struct {
	token          string // Names the user in subjects and keys.
	connected      bool
	shownOnline    bool      // Watchers have been told online.
	disconnectedAt time.Time // When the last connection closed.
	storeAt        time.Time // When to store the time; zero for never.
	changes        rate.Limiter
}

func newUserState() *userState {
	return &userState{changes: *rate.NewLimiter(rate.Every(changeInterval), changeBurst)}
}

// observe takes whether the user has a connection now.
func (u *userState) observe(connected bool, now time.Time) {
	if connected == u.connected {
		return
	}
	u.connected = connected
	if connected {
		u.storeAt = now.Add(firstStore)
	} else {
		u.disconnectedAt, u.storeAt = now, now.Add(offlineDelay)
	}
}

// advance does what is due, and says whether to announce a change and whether to store the time.
// A change that is over the rate limit waits, so the final state is never dropped.
func (u *userState) advance(now time.Time) (announce, store bool) {
	if u.shownOnline != u.connected && (u.connected || now.Sub(u.disconnectedAt) >= offlineDelay) && u.changes.AllowN(now, 1) {
		u.shownOnline, announce = u.connected, true
	}
	store = !u.storeAt.IsZero() && !now.Before(u.storeAt)
	if store {
		u.storeAt = time.Time{}
		if u.connected {
			u.storeAt = now.Add(storeInterval)
		}
	}
	return announce, store
}

// settled reports whether watchers have been told the present state, and a disconnect has been stored.
func (u *userState) settled() bool {
	return u.shownOnline == u.connected && (u.connected || u.storeAt.IsZero())
}

func (u *userState) forgettable(now time.Time) bool {
	return !u.connected && u.settled() && u.changes.TokensAt(now) >= changeBurst
}

func (u *userState) lastSeen(now time.Time) int64 {
	if !u.connected {
		now = u.disconnectedAt
	}
	return now.Truncate(time.Minute).UnixMilli()
}
