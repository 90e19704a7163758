package notify

import (
	"errors"
	"fmt"
	"strings"

	"github.com/natter-chat/natter/internal/protocol"
)

// Settings are the credentials of the webhook and the providers. Each is off unless given.
type Settings struct {
	WebhookURL, PushURL, WebhookSecret string
	PushContent                        bool

	APNsKey                          []byte
	APNsKeyID, APNsTeamID, APNsTopic string
	APNsSandbox                      bool
	FCMKey                           []byte
	VAPIDKey, VAPIDContact           string
}

// Senders are the ways out that a node has.
type Senders struct {
	webhook     *webhook
	pushers     map[string]pusher
	withContent bool
}

// NewSenders checks the settings, and reaches nobody.
func NewSenders(c Settings) (*Senders, error) {
	s := &Senders{pushers: map[string]pusher{}, withContent: c.PushContent}
	var failures []error
	add := func(provider, flag string, p pusher, err error) {
		s.pushers[provider] = p
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", flag, err))
		}
	}
	if len(c.APNsKey) > 0 {
		p, err := newAPNs(apnsConfig{key: c.APNsKey, keyID: c.APNsKeyID, teamID: c.APNsTeamID, topic: c.APNsTopic, sandbox: c.APNsSandbox})
		add(protocol.APNs, "--apns-key", p, err)
	}
	if len(c.FCMKey) > 0 {
		p, err := newFCM(c.FCMKey)
		add(protocol.FCM, "--fcm-key", p, err)
	}
	if c.VAPIDKey != "" {
		p, err := newWebPush(c.VAPIDKey, c.VAPIDContact)
		add(protocol.WebPush, "--vapid-key and --vapid-contact", p, err)
	}
	if c.PushURL != "" {
		hook, err := newWebhook("--push-url", c.PushURL, c.WebhookSecret)
		s.pushers[protocol.Webhook], failures = hookPusher{hook}, append(failures, err)
	}
	var err error
	if c.WebhookSecret != "" && c.WebhookURL == "" && c.PushURL == "" {
		err = errors.New("--webhook-secret needs --webhook-url or --push-url")
	} else if c.WebhookURL != "" {
		s.webhook, err = newWebhook("--webhook-url", c.WebhookURL, c.WebhookSecret)
	}
	return s, errors.Join(append(failures, err)...)
}

// Any reports whether the webhook or any provider is set up.
func (s *Senders) Any() bool { return s.webhook != nil || s.Pushes() }

// Pushes reports whether any provider is set up.
func (s *Senders) Pushes() bool { return len(s.pushers) > 0 }

// checkers need no credentials, so that any node can take an address.
var checkers = map[string]pusher{protocol.APNs: new(apnsPusher), protocol.FCM: new(fcmPusher), protocol.WebPush: new(webPusher), protocol.Webhook: hookPusher{}}

// CheckAddress checks an address that a user registers, and leaves it with only its provider's fields.
func CheckAddress(a *protocol.PushAddress) error {
	checker := checkers[a.Provider]
	if checker == nil {
		return protocol.Errorf(protocol.BadRequest, "provider must be one of apns, fcm, webpush, webhook")
	}
	if err := checker.check(addressOf(a)); err != nil {
		return protocol.Errorf(protocol.BadRequest, "%v", err)
	}
	switch a.Provider {
	case protocol.WebPush:
		a.Token = ""
	case protocol.APNs: // Hexadecimal, so both cases are one address.
		*a = protocol.PushAddress{Provider: a.Provider, Token: strings.ToLower(a.Token)}
	default:
		*a = protocol.PushAddress{Provider: a.Provider, Token: a.Token}
	}
	return nil
}

func addressOf(a *protocol.PushAddress) address {
	return address{token: a.Token, endpoint: a.Endpoint, p256dh: a.Keys.P256DH, auth: a.Keys.Auth}
}
