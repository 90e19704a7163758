// Package tracing follows writes through real nodes, with the OpenTelemetry Collector's receiver taking their spans.
package tracing

import (
	"encoding/json"
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/natter-chat/natter/test/env"
)

func TestMain(m *testing.M) { Main(m) }

var collectorBinary = Shared(func(t T) string {
	path := filepath.Join(TempDir(t), "collector")
	BuildAsRelease(t, RepoFile(t, "test/tools"), "./collector", path)
	return path
})

type collector struct {
	*Program
	t    T
	addr string
}

func newCollector(t T) *collector {
	c := &collector{t: t, addr: FreeAddr(t)}
	c.Program = StartProgram(t, nil, collectorBinary(t), c.addr)
	Eventually(t, Patience, func() error {
		conn, err := net.Dial("tcp", c.addr)
		if err != nil {
			return err
		}
		return conn.Close()
	})
	return c
}

// env is that of a node which sends its spans here, and soon.
func (c *collector) env(more ...string) []string {
	return append([]string{"OTEL_EXPORTER_OTLP_ENDPOINT=http://" + c.addr, "OTEL_BSP_SCHEDULE_DELAY=20"}, more...)
}

// attributes is a list as OTLP has it. Each value is an object with one field, which is named for its type.
type attributes []struct {
	Key   string
	Value map[string]any
}

func (as attributes) get(key string) string {
	for _, a := range as {
		for _, value := range a.Value {
			if a.Key == key {
				return fmt.Sprint(value)
			}
		}
	}
	return ""
}

type span struct {
	TraceID, SpanID, ParentSpanID, Name string
	Attributes                          attributes
	Status                              struct{ Code int }

	resource attributes
}

const statusError = 2

func (c *collector) spans() (all []span) {
	for line := range strings.Lines(c.Log()) {
		var request struct {
			ResourceSpans []struct {
				Resource   struct{ Attributes attributes }
				ScopeSpans []struct{ Spans []span }
			}
		}
		if !strings.HasSuffix(line, "\n") {
			break
		}
		Must(c.t, json.Unmarshal([]byte(line), &request))
		for _, r := range request.ResourceSpans {
			for _, scope := range r.ScopeSpans {
				for _, s := range scope.Spans {
					s.resource = r.Resource.Attributes
					all = append(all, s)
				}
			}
		}
	}
	return all
}

// await returns the span that a traceparent names.
func (c *collector) await(traceparent string) span {
	c.t.Helper()
	return c.awaitMatch(traceparent, func(s span) bool { return s.traceparent() == traceparent })
}

// child returns the span of this name under the one that a traceparent names.
func (c *collector) child(traceparent, name string) span {
	c.t.Helper()
	return c.awaitMatch(name+" under "+traceparent, func(s span) bool { return s.Name == name && s.parent() == traceparent })
}

func (c *collector) awaitMatch(what string, match func(span) bool) (found span) {
	c.t.Helper()
	Eventually(c.t, Patience, func() error {
		for _, found = range c.spans() {
			if match(found) {
				return nil
			}
		}
		return fmt.Errorf("no span is %s", what)
	})
	return found
}

func (s span) traceparent() string { return "00-" + s.TraceID + "-" + s.SpanID + "-01" }
func (s span) parent() string      { return "00-" + s.TraceID + "-" + s.ParentSpanID + "-01" }

// want takes keys and values in turn, of the span's attributes or its resource's.
func (s span) want(t T, pairs ...string) {
	t.Helper()
	for ; len(pairs) > 0; pairs = pairs[2:] {
		if got := s.Attributes.get(pairs[0]) + s.resource.get(pairs[0]); got != pairs[1] {
			t.Errorf("the span %q has %s=%q, want %q", s.Name, pairs[0], got, pairs[1])
		}
	}
}
