package protocol

import (
	"cmp"
	"math"
	"net/url"
	"slices"
)

// The limits of users and reports.
const (
	MaxUserNameBytes = 256
	MaxImageBytes    = 2048
	MaxTenants       = 100
	MaxReasonBytes   = 1024
)

// User is a profile.
type User struct {
	ID      string  `json:"id"`
	Name    string  `json:"name,omitzero"`
	Image   string  `json:"image,omitzero"`
	Meta    Raw     `json:"meta,omitzero"`
	Tenants Tenants `json:"tenants,omitzero"`
}

// Profile is a change to one. An absent field stays as it is, and an empty one is cleared.
type Profile struct {
	Name    *string `json:"name,omitzero"`
	Image   *string `json:"image,omitzero"`
	Meta    Raw     `json:"meta,omitzero"`
	Tenants Tenants `json:"tenants,omitzero"`
}

// Clean checks the change, and returns it as it will be stored.
func (p Profile) Clean() (_ Profile, err error) {
	p.Meta, err = CleanObject("meta", p.Meta)
	if p.Name != nil {
		err = cmp.Or(err, CheckText("name", *p.Name, MaxUserNameBytes))
	}
	if p.Image != nil && *p.Image != "" {
		err = cmp.Or(err, CheckText("image", *p.Image, MaxImageBytes), checkImage(*p.Image))
	}
	if len(p.Tenants) > MaxTenants {
		return p, Errorf(TooLarge, "tenants has %d; the limit is %d", len(p.Tenants), MaxTenants)
	}
	for _, tenant := range p.Tenants {
		if tenant != EveryTenant {
			err = cmp.Or(err, CheckConv("each of tenants", tenant))
		}
	}
	p.Tenants = Distinct(p.Tenants)
	return p, err
}

// IsHTTPURL reports whether the text is an http or https URL with a host.
func IsHTTPURL(text string) bool {
	u, err := url.Parse(text)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != ""
}

func checkImage(image string) error {
	if !IsHTTPURL(image) {
		return Errorf(BadRequest, "image must be an http or https URL")
	}
	return nil
}

// EveryTenant, among a user's tenants, makes them staff.
const EveryTenant = "*"

// Tenants is the companies that a user is in. Those who have none form a space of their own, whose tenant is the empty one.
type Tenants []string

// Staff reports whether the user is in every tenant.
func (t Tenants) Staff() bool { return slices.Contains(t, EveryTenant) }

// Has reports whether the user is in a tenant.
func (t Tenants) Has(tenant string) bool {
	return t.Staff() || slices.Contains(t, tenant) || tenant == "" && len(t) == 0
}

// Meets reports whether two users are in any tenant together, and so could add each other.
func (t Tenants) Meets(other Tenants) bool {
	return t.Staff() || len(t) == 0 && other.Has("") || slices.ContainsFunc(t, other.Has)
}

// Standing is whether a user's tokens work.
type Standing struct {
	RevokedBefore int64 // Unix ms. Tokens that were issued earlier are revoked.
	Suspension
}

// Suspension shuts a user out for a time. Its zero value is none.
type Suspension struct {
	Reason  string `json:"reason,omitzero"`
	UntilTS int64  `json:"until_ts,omitzero"`
}

// ForEver is the UntilTS of a suspension that lasts until it is lifted.
const ForEver = math.MaxInt64

// Refusal returns why a token that was issued at one time doesn't work at another, or nil.
func (s Standing) Refusal(issuedTS, nowTS int64) *Error {
	switch {
	case issuedTS < s.RevokedBefore:
		return ErrRevoked
	case nowTS < s.UntilTS:
		return Errorf(Forbidden, "the user is suspended: %s", cmp.Or(s.Reason, "no reason was given"))
	}
	return nil
}

// The values of a report's status.
const (
	ReportOpen   = "open"
	ReportClosed = "closed"
)

// Report is a member's complaint about a message.
type Report struct {
	ID       string `json:"id"`
	ConvID   string `json:"conv_id"`
	Seq      int64  `json:"seq"`
	Reporter string `json:"reporter"`
	Reason   string `json:"reason"`
	TS       int64  `json:"ts"`
	Status   string `json:"status"`
	Message  Raw    `json:"message,omitzero"` // As it was then. It is absent once it has expired or been erased.
}

// ReportPage is a page of reports, oldest first.
type ReportPage struct {
	Reports []Report `json:"reports"`
	Next    string   `json:"next,omitzero"`
	Partial bool     `json:"partial,omitzero"`
}

// Invite is a live invite, as admins see it.
type Invite struct {
	ID        string `json:"id"`
	Creator   string `json:"creator,omitzero"`
	ExpiresTS int64  `json:"expires_ts,omitzero"`
	UsesLeft  int64  `json:"uses_left,omitzero"`
}

// InvitePage is a page of a conversation's invites.
type InvitePage struct {
	Invites []Invite `json:"invites"`
	Next    string   `json:"next,omitzero"`
}
