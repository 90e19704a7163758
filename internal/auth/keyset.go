package auth

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

const (
	// refreshEvery bounds how long a key that the issuer withdrew is still believed.
	refreshEvery = 5 * time.Minute
	// retryEvery is the pace of fetches while the issuer is down.
	retryEvery = 5 * time.Second
	// Tokens with unknown keys cause at most refetchBurst fetches at once and then one each
	// refetchEvery, so that a caller with no token can't use a node to flood the issuer.
	refetchEvery = 5 * time.Second
	refetchBurst = 3
	// fetchTimeout fits inside the 10 s that a socket has for its hello.
	fetchTimeout   = 5 * time.Second
	maxKeySetBytes = 1 << 20
)

var errUnknownKey = errors.New("token's kid and alg match none of the issuer's keys")

// keySet caches the issuer's keys. Only run fetches, and a failed fetch keeps the last good keys
// for as long as the outage lasts.
//
// jwkset decodes each key, but the cache is not keyfunc's, which would turn away good tokens:
//   - It reports an issuer's outage as an unknown key, so a client would be told unauthorized and not unavailable.
//   - Each token with a new key spends a fetch of its own, so after a rotation all but the first few are refused.
//   - It never fetches again for a token with no kid, and doesn't try a key that has none for a token that has one.
//   - One malformed key makes it drop the whole set.
type keySet struct {
	url     string
	client  *http.Client
	log     *slog.Logger
	limit   *rate.Limiter
	wake    chan struct{} // Asks run to fetch now. Holds one request; more are merged into it.
	current atomic.Pointer[snapshot]
}

// snapshot is the state after one fetch. Its keys never change.
type snapshot struct {
	keys       []publicKey
	failed     bool          // The fetch failed, and the keys are an earlier one's.
	refetching atomic.Bool   // The next fetch is asked for or under way.
	replaced   chan struct{} // Closed when the next fetch ends.
}

func newKeySet(url string, log *slog.Logger) *keySet {
	s := &keySet{
		url:    url,
		client: &http.Client{Timeout: fetchTimeout, CheckRedirect: refuseDowngrade},
		log:    log,
		limit:  rate.NewLimiter(rate.Every(refetchEvery), refetchBurst),
		wake:   make(chan struct{}, 1),
	}
	first := &snapshot{failed: true, replaced: make(chan struct{})}
	first.refetching.Store(true) // run starts with a fetch.
	s.current.Store(first)
	return s
}

// verify checks t against the cached keys, and against fresh ones if the issuer may have rotated.
func (s *keySet) verify(ctx context.Context, t token) error {
	cached := s.current.Load()
	err := cached.verify(t)
	if err == nil || (errors.Is(err, errSignature) && t.kid != "") || !s.askRefetch(cached) {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	select {
	case <-cached.replaced:
		return s.current.Load().verify(t)
	case <-ctx.Done():
		return ErrKeysUnavailable
	}
}

func (s *snapshot) verify(t token) error {
	err := errUnknownKey
	if s.failed {
		err = ErrKeysUnavailable
	}
	for _, k := range s.keys {
		if !k.mayHaveSigned(t) {
			continue
		}
		if k.method.Verify(t.signed, t.signature, k.key) == nil {
			return nil
		}
		err = errSignature
	}
	return err
}

// askRefetch reports whether a fetch is coming to replace cached. After a rotation many tokens
// arrive at once, and all of them share that one fetch.
func (s *keySet) askRefetch(cached *snapshot) bool {
	if cached.refetching.Load() {
		return true
	}
	if !s.limit.Allow() {
		return cached.refetching.Load()
	}
	if cached.refetching.CompareAndSwap(false, true) {
		select {
		case s.wake <- struct{}{}:
		default:
		}
	}
	return true
}

func (s *keySet) run(ctx context.Context) {
	for ctx.Err() == nil {
		pause := refreshEvery
		if !s.refresh(ctx) {
			pause = retryEvery
		}
		select {
		case <-time.After(pause):
		case <-s.wake:
		case <-ctx.Done():
		}
	}
}

// refresh replaces the snapshot, and reports whether the fetch worked.
func (s *keySet) refresh(ctx context.Context) bool {
	old := s.current.Load()
	old.refetching.Store(true)
	keys, err := s.fetch(ctx)
	switch {
	case err != nil:
		keys = old.keys
		if ctx.Err() == nil {
			s.log.Warn("can't fetch the issuer's keys; keeping those cached", "cached", len(keys), "err", err)
		}
	case len(keys) == 0:
		s.log.Warn("--jwks-url lists no signing key for RS256, ES256 or EdDSA")
	}
	s.current.Store(&snapshot{keys: keys, failed: err != nil, replaced: make(chan struct{})})
	close(old.replaced)
	return err == nil
}

func (s *keySet) fetch(ctx context.Context) ([]publicKey, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, s.url, nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Accept", "application/jwk-set+json, application/json")
	req.Close = true // Fetches are minutes apart, and no connection should outlive run.
	resp, err := s.client.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the issuer answered %s", resp.Status)
	}
	document, err := io.ReadAll(io.LimitReader(resp.Body, maxKeySetBytes))
	if err != nil {
		return nil, err
	}
	return parseKeys(document)
}

func refuseDowngrade(req *http.Request, via []*http.Request) error {
	const maxRedirects = 5
	if len(via) > maxRedirects {
		return errors.New("too many redirects")
	}
	if via[0].URL.Scheme == "https" && req.URL.Scheme != "https" {
		return errors.New("redirected from https to http")
	}
	return nil
}
