// Package auth checks credentials: users' JSON Web Tokens and the backend's API keys.
//
// It answers only "who signed this, for whom, and until when". The shape of a user id and
// revocation are the caller's to check.
package auth

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/natter-chat/natter/internal/protocol"
)

// minSecretBytes is the size of HS256's hash, below which RFC 7518 forbids a key.
const minSecretBytes = 32

// Config names the credentials that a node accepts. An empty field accepts none of its kind.
type Config struct {
	JWTSecret string   // Verifies HS256.
	JWKSURL   string   // Lists the keys that verify RS256, ES256 and EdDSA.
	Issuer    string   // If set, a token's iss must equal it.
	Audience  string   // If set, a token's aud must contain it.
	APIKeys   []string // Several, so that one can be rotated.
}

// Verifier checks credentials. It is safe for concurrent use.
type Verifier struct {
	secret    []byte
	keys      *keySet // Nil without a JWKS URL.
	issuer    string
	validator *jwt.Validator
	apiKeys   [][sha256.Size]byte
	now       func() time.Time
}

// New checks cfg and does no I/O, so that a node starts while its issuer is down.
func New(cfg Config, log *slog.Logger) (*Verifier, error) {
	if cfg.JWTSecret != "" && len(cfg.JWTSecret) < minSecretBytes {
		return nil, tooShort("--jwt-secret", cfg.JWTSecret)
	}
	v := &Verifier{secret: []byte(cfg.JWTSecret), issuer: cfg.Issuer, now: time.Now}
	v.validator = v.newValidator(cfg.Audience)
	for _, key := range cfg.APIKeys {
		if len(key) < minSecretBytes {
			return nil, tooShort("--api-key", key)
		}
		v.apiKeys = append(v.apiKeys, sha256.Sum256([]byte(key)))
	}
	if cfg.JWKSURL != "" {
		if !protocol.IsHTTPURL(cfg.JWKSURL) {
			return nil, errors.New("--jwks-url must be an http or https URL")
		}
		v.keys = newKeySet(cfg.JWKSURL, log)
	}
	return v, nil
}

func tooShort(flag, secret string) error {
	return fmt.Errorf("%s has %d bytes; it needs at least %d", flag, len(secret), minSecretBytes)
}

// Run keeps the issuer's keys fresh until ctx ends, and then returns nil. The issuer's outage
// is logged and never stops it.
func (v *Verifier) Run(ctx context.Context) error {
	if v.keys != nil {
		v.keys.run(ctx)
	}
	<-ctx.Done()
	return nil
}

// HasKeys reports whether it can check any token: false only until its issuer's keys, if they are all it has, are first fetched.
func (v *Verifier) HasKeys() bool {
	return len(v.secret) > 0 || v.keys == nil || len(v.keys.current.Load().keys) > 0
}

// IsAPIKey reports whether key is one of the API keys. It compares hashes, and all of them, so
// that its timing tells neither a key's length nor which one matched.
func (v *Verifier) IsAPIKey(key string) bool {
	sum := sha256.Sum256([]byte(key))
	match := 0
	for i := range v.apiKeys {
		match |= subtle.ConstantTimeCompare(sum[:], v.apiKeys[i][:])
	}
	return match == 1
}
