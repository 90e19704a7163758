// Package slack is the importer's source for an export from Slack.
package slack

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/natter-chat/natter/cmd/natter/internal/importer"
	"github.com/natter-chat/natter/internal/protocol"
)

// list is a file of conversations. Only the first is in every export.
type list struct{ file, kind string }

var lists = []list{
	{"channels.json", protocol.TypeChannel}, {"groups.json", protocol.TypeGroup}, {"mpims.json", protocol.TypeGroup}, {"dms.json", protocol.TypeDM},
}

type reader struct {
	*importer.Importer
	export  fs.FS
	ids     map[string]string // Natter's, by Slack's.
	names   map[string]string // Of users and channels, by Slack's ids.
	folders map[string]string // Those that no conversation has yet, by their names in one Unicode form.

	days, daysRead int64
}

// Read is the source for an export's zip or folder. The ids are from ReadUsers, or nil.
func Read(im *importer.Importer, name string, ids map[string]string) error {
	whole, closer, err := open(name)
	if err != nil {
		return err
	}
	defer closer.Close()
	r := &reader{Importer: im, ids: ids, names: map[string]string{}, folders: map[string]string{}}
	if r.export, err = top(whole); err != nil {
		return err
	}
	found, err := folders(r.export, ".")
	if err != nil {
		return err
	}
	for _, folder := range found {
		r.folders[norm.NFC.String(folder)], r.days = folder, r.days+int64(len(r.daysOf(folder)))
	}
	r.readList("users.json", r.user)
	r.readList("org_users.json", r.user)
	for _, l := range lists { // A message can name a channel that comes later.
		_ = r.eachRecord(l.file, func(_ string, record []byte) { // The second reading names any fault.
			var c channel
			if protocol.Unmarshal(record, &c) == nil {
				r.names[c.ID] = c.Name
			}
		})
	}
	for _, l := range lists {
		r.readList(l.file, func(where string, record []byte) error { return r.channel(where, l.kind, record) })
	}
	for _, folder := range slices.Sorted(maps.Values(r.folders)) {
		_, unreadable := fs.ReadDir(r.export, folder) // As when its name is not UTF-8.
		if r.Err() == nil && (unreadable != nil || len(r.daysOf(folder)) > 0) {
			r.Problem(folder, errors.New("no channel, group or DM of the export has this folder's name"))
			r.readMessages(nil, folder)
		}
	}
	return nil
}

func (r *reader) readList(file string, take func(where string, record []byte) error) {
	err := r.eachRecord(file, func(where string, record []byte) {
		if err := take(where, record); err != nil {
			r.Problem(where, err)
		}
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.Problem(file, err)
	}
}

// id returns a Slack user's in Natter.
func (r *reader) id(slackID string) string { return cmp.Or(r.ids[slackID], slackID) }

func (r *reader) user(where string, record []byte) error {
	var u struct {
		ID       string `json:"id"`
		Name     string `json:"name"`
		RealName string `json:"real_name"`
		Profile  struct {
			RealName    string `json:"real_name"`
			DisplayName string `json:"display_name"`
			Image       string `json:"image_192"`
		} `json:"profile"`
	}
	if err := protocol.Unmarshal(record, &u); err != nil {
		return err
	}
	name := protocol.Cut(cmp.Or(u.Profile.RealName, u.RealName, u.Profile.DisplayName, u.Name), protocol.MaxUserNameBytes)
	r.names[u.ID] = cmp.Or(u.Profile.DisplayName, name)
	var p protocol.Profile
	if r.ids[u.ID] == "" { // Otherwise the profile is the app's own.
		p.Name = &name
		if strings.HasPrefix(u.Profile.Image, "https://") {
			p.Image = &u.Profile.Image
		}
	}
	r.User(where, r.id(u.ID), p)
	return nil
}

type channel struct {
	ID       string   `json:"id"`
	Name     string   `json:"name"`
	Created  float64  `json:"created"`
	Creator  string   `json:"creator"`
	Members  []string `json:"members"`
	Archived bool     `json:"is_archived"`
	Topic    setting  `json:"topic"`
	Purpose  setting  `json:"purpose"`
}

type setting struct {
	Value string `json:"value"`
}

func (r *reader) channel(where, kind string, record []byte) error {
	var c channel
	if err := protocol.Unmarshal(record, &c); err != nil {
		return err
	}
	if c.ID == "" {
		return errors.New("it has no id")
	}
	conv := r.Open(where, r.settings(&c, kind))
	if conv != nil {
		conv.RootsMayLack = true
	}
	for _, name := range []string{norm.NFC.String(c.Name), c.ID} {
		if folder, has := r.folders[name]; has {
			delete(r.folders, name)
			r.readMessages(conv, folder)
			break
		}
	}
	r.Close(conv)
	return nil
}

func (r *reader) settings(c *channel, kind string) importer.Settings {
	s := importer.Settings{ID: "slack-" + c.ID, Type: kind, History: protocol.HistoryAll, TS: int64(c.Created * 1000)}
	for _, member := range c.Members {
		s.Members = append(s.Members, r.id(member))
	}
	if s.Members = protocol.Distinct(s.Members); kind == protocol.TypeDM && len(s.Members) != 2 {
		s.Type = protocol.TypeGroup
	}
	if s.Type != protocol.TypeDM && slices.Contains(s.Members, r.id(c.Creator)) {
		s.Owner = r.id(c.Creator)
	}
	if c.Name != "" {
		s.Name = &c.Name
	}
	if c.Archived {
		s.Archived = &c.Archived
	}
	if c.Topic.Value+c.Purpose.Value != "" {
		s.Meta = protocol.Marshal(struct {
			Topic   string `json:"topic,omitzero"`
			Purpose string `json:"purpose,omitzero"`
		}{r.plain(c.Topic.Value, nil), r.plain(c.Purpose.Value, nil)})
	}
	return s
}
