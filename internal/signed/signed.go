// Package signed makes requests to the application's backend, signed as Standard Webhooks.
package signed

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/natter-chat/natter/internal/tracing"

	"github.com/natter-chat/natter/internal/protocol"
)

// minSecretBytes is the least that Standard Webhooks allows. With its prefix and in base64 that is 38 bytes as typed.
const minSecretBytes = 24

// Endpoint is a URL of the operator's, which may be private, and its secret.
type Endpoint struct {
	url    string
	signer *standardwebhooks.Webhook
}

// NewEndpoint checks the values of two flags, which it names in its errors.
func NewEndpoint(urlFlag, rawURL, secretFlag, secret string) (*Endpoint, error) {
	if !protocol.IsHTTPURL(rawURL) {
		return nil, fmt.Errorf("%s must be an http or https URL", urlFlag)
	}
	encoded, prefixed := strings.CutPrefix(secret, "whsec_")
	key, err := base64.StdEncoding.DecodeString(encoded)
	if !prefixed || err != nil || len(key) < minSecretBytes {
		return nil, fmt.Errorf("%s must be whsec_ and then at least %d bytes in base64", secretFlag, minSecretBytes)
	}
	signer, err := standardwebhooks.NewWebhookRaw(key)
	return &Endpoint{rawURL, signer}, err
}

// Request signs with the time of this attempt, since receivers refuse an old one as a replay.
func (e *Endpoint) Request(ctx context.Context, id string, body []byte) (*http.Request, error) {
	now := time.Now()
	signature, err := e.signer.Sign(id, now, body)
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set(standardwebhooks.HeaderWebhookID, id)
	req.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	req.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	tracing.ParentIn(ctx).SetOn(req.Header)
	return req, nil
}
