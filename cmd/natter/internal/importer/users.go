package importer

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"

	"github.com/natter-chat/natter/internal/protocol"
)

// User sets a profile, and adds the run's tenant to the user's own.
func (im *Importer) User(where, id string, p protocol.Profile) {
	p, err := p.Clean()
	if err = cmp.Or(protocol.CheckUser("id", id), err); err != nil {
		im.Problem(where, err)
		return
	}
	if im.users[id] { // The later record must win.
		im.settle()
	}
	im.users[id] = true
	im.start(0, func() {
		if im.putUser(where, id, p) {
			im.count(func(c *Counts) { c.Users++ })
		}
	})
}

// admit gives the run's tenant to the members whom the source has no record of.
func (im *Importer) admit(where string, members []string) {
	for _, id := range members {
		if im.Tenant != "" && !im.users[id] {
			im.users[id] = true
			im.start(0, func() { im.putUser(where, id, protocol.Profile{}) })
		}
	}
}

// userPath escapes dots too, since a path can't have the part "..".
func userPath(id string) string { return strings.ReplaceAll(url.PathEscape(id), ".", "%2E") }

func (im *Importer) putUser(where, id string, p protocol.Profile) (ok bool) {
	var err error
	if im.Tenant != "" {
		var now struct {
			Users []protocol.User `json:"users"`
		}
		err = im.call(http.MethodGet, "/v1/users?id="+url.QueryEscape(id), nil, &now)
		if p.Tenants == nil && len(now.Users) > 0 {
			p.Tenants = now.Users[0].Tenants
		}
		if !p.Tenants.Has(im.Tenant) {
			p.Tenants = append(p.Tenants, im.Tenant)
		}
	}
	if err == nil && !protocol.IsZero(&p) {
		err = im.call(http.MethodPut, "/v1/users/"+userPath(id), &p, new(struct{}))
	}
	if err != nil {
		im.refused(where, err)
	}
	return err == nil
}
