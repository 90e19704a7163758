package api

import (
	"context"
	"errors"
	"slices"

	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/protocol"
)

// Tenants and blocks are in other partitions than the conversation that a write is about, so no rule can check them.
// A refusal about another tenant is the same, word for word, as for something that doesn't exist.

var (
	errWhichTenant = protocol.Errorf(protocol.BadRequest, "tenant is required, since the members have several in common")
	errBlocked     = protocol.Errorf(protocol.Forbidden, "one of these users has blocked you")
)

// checkTenant checks the id of a tenant, if one is given.
func checkTenant(tenant string) error {
	if tenant == "" {
		return nil
	}
	return protocol.CheckConv("tenant", tenant)
}

// inTurn runs a check as one of the caller's reads. Format 1 has neither tenants nor this rule of blocks.
func (s *Service) inTurn(ctx context.Context, c *call, check func() error) error {
	if s.Bus.Settings().Format == command.FirstFormat {
		return nil
	}
	end, err := s.takeTurn(ctx, c)
	if err != nil {
		return err
	}
	defer end()
	return check()
}

func (s *Service) tenantsOf(ctx context.Context, users []string) (map[string]protocol.Tenants, error) {
	if len(users) == 0 {
		return nil, nil
	}
	if _, err := s.Appender.AwaitReadable(ctx, users...); err != nil {
		return nil, err
	}
	return s.Reader.Tenants(ctx, users)
}

// allIn fails unless each user is in the tenant, or with the empty one, has none or is staff.
func (s *Service) allIn(ctx context.Context, tenant string, users []string) error {
	tenants, err := s.tenantsOf(ctx, users)
	if err == nil && slices.ContainsFunc(users, func(user string) bool { return !tenants[user].Has(tenant) }) {
		return protocol.ErrNoUser
	}
	return err
}

func (s *Service) noneBlock(ctx context.Context, who protocol.Actor, users []string) error {
	if who.IsBackend() || slices.Equal(users, []string{who.User()}) {
		return nil
	}
	blockers, err := s.Reader.Blockers(ctx, who.User())
	if slices.ContainsFunc(blockers, func(user string) bool { return slices.Contains(users, user) }) {
		return errBlocked
	}
	return err
}

// settleTenant gives a new conversation its tenant, and checks its members. If it finds that a dm exists, it gives it that id.
func (s *Service) settleTenant(ctx context.Context, who protocol.Actor, cmd *command.Command) error {
	isDM := cmd.Type == protocol.TypeDM
	if who.IsBackend() && cmd.Tenant == "" && !isDM {
		return nil
	}
	tenants, err := s.tenantsOf(ctx, cmd.Users)
	if err != nil {
		return err
	}
	cmd.AuditBlocks = isDM && len(tenants) > 0
	switch {
	case cmd.Tenant != "":
		if slices.ContainsFunc(cmd.Users, func(user string) bool { return !tenants[user].Has(cmd.Tenant) }) {
			return protocol.ErrNoUser
		}
	case !who.IsBackend() && len(tenants) > 0:
		if isDM {
			if cmd.Conv, err = s.Reader.DM(ctx, cmd.Users[0], cmd.Users[1], ""); err != nil || cmd.Conv != "" {
				return err
			}
		}
		if cmd.Tenant, err = commonTenant(cmd.Users, tenants); err != nil {
			return err
		}
	}
	err = s.noneBlock(ctx, who, cmd.Users)
	if isDM && errors.Is(err, errBlocked) {
		if cmd.Conv, err = s.Reader.DM(ctx, cmd.Users[0], cmd.Users[1], cmd.Tenant); err == nil && cmd.Conv == "" {
			return errBlocked
		}
	}
	return err
}

// commonTenant returns the only one that all the users are in, staff left out. It is empty if none of those has any.
func commonTenant(users []string, tenants map[string]protocol.Tenants) (string, error) {
	var common []string
	for _, user := range users {
		switch own := tenants[user]; {
		case own.Staff():
		case common == nil && len(own) == 0:
			common = []string{""}
		case common == nil:
			common = slices.Clone(own)
		default:
			common = slices.DeleteFunc(common, func(tenant string) bool { return !own.Has(tenant) })
		}
	}
	switch {
	case common == nil:
		return "", nil
	case len(common) == 0:
		return "", protocol.ErrNoUser
	case len(common) > 1:
		return "", errWhichTenant
	}
	return common[0], nil
}

func (s *Service) gate(ctx context.Context, conv, user string) (tenant, join, role string, _ error) {
	if _, err := s.Appender.AwaitReadable(ctx, conv); err != nil {
		return "", "", "", err
	}
	return s.Reader.Gate(ctx, conv, user)
}

// mayAdd refuses what the rules would too, where it must so as to give nothing away.
func (s *Service) mayAdd(ctx context.Context, who protocol.Actor, conv string, users []string) error {
	tenant, join, role, err := s.gate(ctx, conv, who.User())
	self := slices.Equal(users, []string{who.User()})
	switch {
	case err != nil:
		return err
	case who.IsBackend() && tenant == "", self && role != "":
		return nil
	case who.IsBackend():
		return s.allIn(ctx, tenant, users)
	case self && join == protocol.JoinOpen:
		return instead(s.allIn(ctx, tenant, users), protocol.ErrNoUser, protocol.ErrNoConversation)
	case role == "":
		return protocol.ErrNoConversation
	}
	if err := s.allIn(ctx, tenant, users); err != nil {
		return err
	}
	return s.noneBlock(ctx, who, users)
}

func (s *Service) mayAccept(ctx context.Context, user, conv string) error {
	tenant, _, role, err := s.gate(ctx, conv, user)
	if err != nil || role != "" {
		return instead(err, protocol.ErrNoConversation, protocol.ErrNoInvite)
	}
	return instead(s.allIn(ctx, tenant, []string{user}), protocol.ErrNoUser, protocol.ErrNoInvite)
}

// instead replaces one refusal with another.
func instead(err, was, now error) error {
	if errors.Is(err, was) {
		return now
	}
	return err
}
