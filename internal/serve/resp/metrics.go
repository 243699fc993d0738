package resp

import (
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/uniques-dev/uniques/internal/engine/keyspace"
	"github.com/uniques-dev/uniques/internal/engine/stream"
)

// metrics has no label that a client can choose, so their number is bounded.
type metrics struct {
	server    *Server
	failures  prometheus.Counter
	fed       *prometheus.CounterVec
	lastNoted atomic.Int64 // the second in which a feed's failure was last logged
}

func newMetrics(s *Server) *metrics {
	m := &metrics{
		server:   s,
		failures: prometheus.NewCounter(prometheus.CounterOpts{Name: "uniques_resp_errors_total", Help: "Redis commands that got an error."}),
		fed:      prometheus.NewCounterVec(prometheus.CounterOpts{Name: "uniques_feed_events_total", Help: "Ids written to a feed's key, by what became of them."}, []string{"outcome"}),
	}
	m.noteFed(stream.FeedOutcome{})
	return m
}

// noteFed counts every id, but logs at most one failure a second.
func (m *metrics) noteFed(o stream.FeedOutcome) {
	m.fed.WithLabelValues("accepted").Add(float64(o.Accepted))
	m.fed.WithLabelValues("rejected").Add(float64(o.Rejected))
	now := time.Now().Unix()
	if o.Reason != "" && m.lastNoted.Swap(now) != now {
		m.server.Log.Warn("a write to a feed's key was not counted", "stream", o.Stream, "key", shown([]byte(o.Key)), "reason", o.Reason)
	}
}

// Collectors returns the server's metrics, for /metrics to show.
func (s *Server) Collectors() []prometheus.Collector {
	gauge := func(name, help string, value func() float64) prometheus.Collector {
		return prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, value)
	}
	total := func(of func(keyspace.Usage) int64) func() float64 {
		return func() (sum float64) {
			for _, db := range s.keys.NewSession().Usage() {
				sum += float64(of(db))
			}
			return sum
		}
	}
	all := []prometheus.Collector{
		s.metrics.failures, s.metrics.fed,
		gauge("uniques_resp_connections", "Redis clients that are connected.", func() float64 { return float64(s.connections()) }),
		gauge("uniques_keyspace_keys", "Keys in all databases.", total(func(db keyspace.Usage) int64 { return db.Keys })),
		gauge("uniques_keyspace_bytes", "An estimate of the keys and values, before compression.", total(func(db keyspace.Usage) int64 { return db.Bytes })),
	}
	for name, cmd := range s.commands {
		options := prometheus.CounterOpts{Name: "uniques_resp_commands_total", Help: "Redis commands run.", ConstLabels: prometheus.Labels{"command": name}}
		all = append(all, prometheus.NewCounterFunc(options, func() float64 { return float64(cmd.calls.Load()) }))
	}
	return all
}
