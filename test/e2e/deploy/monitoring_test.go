package deploy

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/natter-chat/natter/test/env"
)

const metricName = `\b(natter_[a-z_]+)\b`

func promtool(t T, stdin string, args ...string) {
	t.Helper()
	cmd := exec.Command("promtool", args...)
	cmd.Stdin = strings.NewReader(stdin)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("promtool %v (Debian's prometheus has it): %v\n%s", args, err, out)
	}
}

// wantOnlyMetricsExposed takes a node's two listeners as a deployment gives them, and where each port really is.
func wantOnlyMetricsExposed(t T, metricsListen, opsListen string, addrOf func(port string) string) {
	t.Helper()
	host, port, err := net.SplitHostPort(metricsListen)
	Must(t, err)
	opsHost, opsPort, err := net.SplitHostPort(opsListen)
	Must(t, err)
	if host != "" && host != "0.0.0.0" || opsHost != "127.0.0.1" {
		t.Errorf("the metrics are on %s, and the console on %s", metricsListen, opsListen)
	}
	Must(t, Probe("http://"+addrOf(port)+"/metrics"))
	for _, path := range []string{"/", "/console.json", "/debug/pprof/"} {
		Must(t, Probe("http://"+addrOf(opsPort)+path))
		if Probe("http://"+addrOf(port)+path) == nil {
			t.Errorf("the metrics port serves %s", path)
		}
	}
}

// awaitSeries waits until each series has at least its value.
func awaitSeries(t T, node *Node, least map[string]float64) (text string) {
	t.Helper()
	Eventually(t, Patience, func() error {
		text = node.GetOps(t, "/metrics")
		for series, want := range least {
			got, err := SeriesValue(text, series)
			if err != nil {
				return err
			}
			if got < want {
				return fmt.Errorf("%s is %v, want at least %v", series, got, want)
			}
		}
		return nil
	})
	return text
}

func TestMetricsCountWhatHappensAndNameNobody(t *testing.T) {
	t.Parallel()
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(receiver.Close)
	s := NewStack(t)
	node := s.Node("--event-feed", "--webhook-url", receiver.URL, "--webhook-secret", "whsec_"+strings.Repeat("AAAA", 11))
	user, crowd := Unique("ana"), make([]string, 100)
	for i := range crowd {
		crowd[i] = fmt.Sprint("member-", i)
	}
	ana := node.As(t, user)
	small, medium := ana.Group(), ana.Group(crowd...)
	node.Connect(t, user).Close()
	socket := node.Connect(t, user, Frame{Cursors: map[string]int64{small: 1}})
	for _, conv := range []string{small, medium} {
		socket.Reach(conv, ana.Say(conv, "private words").Seq)
	}
	ana.Messages(small)
	ana.Messages(small)
	node.As(t, "stranger").Post(C(small, "messages"), Fields{"body": "hi"}).Want(http.StatusNotFound)
	Must(t, s.NATS.Connect(t).Publish("natter.system.nowhere", []byte("private words")))
	node.Dial(t).Send(Frame{T: "hello", Token: "wrong"})

	text := awaitSeries(t, node, map[string]float64{
		`natter_ready`: 1, `natter_sockets`: 1, `natter_partitions_owned`: 4, `natter_presence_users`: 1,
		`natter_connects_total{kind="fresh"}`: 1, `natter_connects_total{kind="resume"}`: 1, `natter_closes_total{code="4001"}`: 1,
		`natter_writes_total{outcome="acked"}`: 4, `natter_writes_total{outcome="refused"}`: 2, `natter_refusals_total{code="not_found"}`: 1,
		`natter_ack_seconds_count{members="under_100"}`: 2, `natter_ack_seconds_count{members="under_10000"}`: 2,
		`natter_delivery_seconds_count{members="under_100"}`: 1, `natter_delivery_seconds_count{members="under_10000"}`: 1,
		`natter_deliveries_total`: 3, `natter_batch_commands_sum`: 6, `natter_page_reads_total`: 2, `natter_page_queries_total`: 1,
		`natter_request_seconds_count{operation="send"}`: 3, `natter_system_messages_total{outcome="refused"}`: 1,
		`natter_feed_events_total`: 4, `natter_notifications_total{outcome="delivered",provider="webhook"}`: 4,
		`natter_alarm{code="dead_letters"}`: 1, `natter_partition_lag_commands{partition="3"}`: 0,
	})
	for _, private := range []string{user, small, medium, "nowhere", "private words"} {
		if strings.Contains(text, private) {
			t.Errorf("the metrics have %q", private)
		}
	}
	promtool(t, strings.Join(regexp.MustCompile(`(?m)^(# \w+ )?natter_.*\n`).FindAllString(text, -1), ""), "check", "metrics")

	// Recording rules have a colon before their names, and so are left out.
	served, families := captures(`(?m)^`+metricName, text), captures(`# TYPE `+metricName, text)
	for _, file := range []string{"deploy/monitoring/alerts.yml", "deploy/monitoring/dashboard.json"} {
		for _, name := range captures(`[^:]`+metricName, readFile(t, file)) {
			if !slices.Contains(served, name) {
				t.Errorf("%s uses %s, which a node doesn't serve", file, name)
			}
		}
	}
	for _, bound := range captures(`le=("[^"]+")`, readFile(t, "deploy/monitoring/alerts.yml")) {
		if !strings.Contains(text, `natter_ack_seconds_bucket{members="above",le=`+bound) {
			t.Errorf("the rules use the bound %s, which no bucket has", bound)
		}
	}
	if documented := captures("`"+metricName, readFile(t, "docs/monitoring.md")); !slices.Equal(documented, families) {
		t.Errorf("a node serves %v\nand the manual has %v", families, documented)
	}
}

func TestAlertRulesFireAsTheirStoriesSay(t *testing.T) {
	t.Parallel()
	promtool(t, "", "check", "rules", RepoFile(t, "deploy/monitoring/alerts.yml"))
	promtool(t, "", "test", "rules", RepoFile(t, "deploy/monitoring/alerts_test.yml"))
}

func TestTheDashboardsQueriesParse(t *testing.T) {
	t.Parallel()
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	Must(t, json.Unmarshal([]byte(readFile(t, "deploy/monitoring/dashboard.json")), &dashboard))
	rules, recorded := "groups:\n- name: dashboard\n  rules:\n", captures(`record: (\S+)`, readFile(t, "deploy/monitoring/alerts.yml"))
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			rules += fmt.Sprintf("  - {record: query, expr: %q}\n", strings.ReplaceAll(target.Expr, "$__rate_interval", "1m"))
			if strings.HasPrefix(target.Expr, "objective:") && !slices.Contains(recorded, target.Expr) {
				t.Errorf("no rule records %s", target.Expr)
			}
		}
	}
	if !strings.Contains(rules, "natter_ack_seconds") {
		t.Fatalf("the dashboard's queries were not found:\n%s", rules)
	}
	file := filepath.Join(TempDir(t), "queries.yml")
	Must(t, os.WriteFile(file, []byte(rules), 0o600))
	promtool(t, "", "check", "rules", file)
}

func TestAConsoleShowsEveryNodeAndNoPayload(t *testing.T) {
	t.Parallel()
	s := NewStack(t)
	sequencer, gateway := s.Node("--node=back", "--roles=sequencer"), s.Node("--node=front", "--roles=gateway,api")
	gateway.Connect(t, "ana")
	Must(t, s.NATS.Connect(t).Publish("natter.system.nowhere", []byte("private words")))
	Eventually(t, Patience, func() error {
		view := sequencer.GetOps(t, "/console.json")
		for _, want := range []string{`"name":"front","ready":true,"sockets":1`, `"name":"back","ready":true,"sockets":0`, `"conv_id":"nowhere","code":"not_found"`} {
			if !strings.Contains(view, want) || strings.Contains(view, "private words") {
				return fmt.Errorf("want %s, and no payload, in %s", want, view)
			}
		}
		return nil
	})
}
