// Package ops serves a node's private listener: metrics, pprof and the console. Nothing here changes anything.
package ops

import (
	"net/http"
	"net/http/pprof"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/natter-chat/natter/internal/cluster"
	"github.com/natter-chat/natter/internal/metrics"
	"github.com/natter-chat/natter/internal/postgres"
	"github.com/natter-chat/natter/web"
)

// Server answers from a node's start, and has more to show once the node has reached NATS and Postgres.
type Server struct {
	*http.ServeMux
	name string
	// own has the gauges that cost nothing to read, and installation those that cost a look at NATS and Postgres.
	own, installation *prometheus.Registry
	statusCache       statusCache
}

// New returns the routes of the node with this name.
func New(name string, ready func() error) *Server {
	s := &Server{ServeMux: http.NewServeMux(), name: name, own: prometheus.NewRegistry(), installation: prometheus.NewRegistry()}
	s.own.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "natter_ready", Help: "1 while /readyz answers 200."}, func() float64 {
		if ready() != nil {
			return 0
		}
		return 1
	}))
	runtime := prometheus.NewRegistry()
	runtime.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	s.Handle("GET /metrics", promhttp.HandlerFor(prometheus.Gatherers{metrics.Registry, s.own, s.installation, runtime}, promhttp.HandlerOpts{}))
	s.HandleFunc("/debug/pprof/", pprof.Index)
	s.HandleFunc("/debug/pprof/profile", pprof.Profile)
	s.HandleFunc("/debug/pprof/trace", pprof.Trace)
	s.HandleFunc("GET /console.json", s.serveConsole)
	web.Mount(s.ServeMux, "console")
	return s
}

// MetricsOnly returns the routes for a listener that a wider network may reach.
func (s *Server) MetricsOnly() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", s)
	return mux
}

// Attach lets the server look at the installation, and show this node in other nodes' consoles.
func (s *Server) Attach(b *cluster.Bus, shards *postgres.Shards, gauges ...prometheus.Collector) error {
	s.own.MustRegister(gauges...)
	s.statusCache.attach(b, shards)
	return s.answerVitals(b)
}

// ExportAlarms adds the installation's lag and alarms to this node's metrics.
func (s *Server) ExportAlarms() { s.installation.MustRegister(alarms{&s.statusCache}) }
