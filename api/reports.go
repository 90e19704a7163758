package api

import (
	"cmp"
	"context"
	"strings"

	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/protocol"
)

func checkStatus(status string) error {
	return protocol.CheckChoice("status", status, protocol.ReportOpen, protocol.ReportClosed)
}

func (s *Service) report(ctx context.Context, c *call) (reply, error) {
	var given struct {
		Reason string `json:"reason"`
	}
	if err := c.decode(&given); err != nil {
		return reply{}, err
	}
	if err := protocol.CheckText("reason", given.Reason, protocol.MaxReasonBytes); err != nil {
		return reply{}, err
	}
	complaint := &command.Complaint{ID: command.ReportID(c.conv, c.seq, c.actor.User()), Reason: given.Reason}
	r, err := s.write(ctx, c, &command.Command{Kind: command.Report, Conv: c.conv, Target: c.seq, Complaint: complaint})
	return made(r, struct {
		ID string `json:"id"`
	}{complaint.ID}, err)
}

func (s *Service) listReports(ctx context.Context, c *call) (reply, error) {
	if err := cmp.Or(checkStatus(c.status), checkTenant(c.tenant)); err != nil {
		return reply{}, err
	}
	page, err := s.Reader.Reports(ctx, cmp.Or(c.status, protocol.ReportOpen), c.tenant, c.cursor, c.pageSize(maxLimit), c.missing)
	if err != nil {
		return reply{}, err
	}
	return ok(page, c.refusePartial(page.Partial))
}

func (s *Service) updateReport(ctx context.Context, c *call) (reply, error) {
	var change struct {
		Status string `json:"status"`
	}
	if err := c.decode(&change); err != nil {
		return reply{}, err
	}
	if err := checkStatus(cmp.Or(change.Status, "missing")); err != nil {
		return reply{}, err
	}
	conv, digest, _ := strings.Cut(c.report, ".")
	if protocol.CheckConv("", conv) != nil || protocol.CheckConv("", digest) != nil {
		return reply{}, protocol.ErrNoReport
	}
	return s.done(ctx, c, &command.Command{Kind: command.SetReportStatus, Conv: conv, Complaint: &command.Complaint{ID: c.report, Status: change.Status}})
}
