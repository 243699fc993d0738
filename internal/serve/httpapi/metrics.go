package httpapi

import (
	"context"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

const metricsPattern = "GET /metrics"

// metrics has no label that a caller can choose but a stream's name, so their number is bounded.
type metrics struct {
	handler                      http.Handler
	requests                     *prometheus.CounterVec
	seconds                      *prometheus.HistogramVec
	accepted, rejected, replayed prometheus.Counter
}

func newMetrics(s *Server) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	registry.MustRegister(s.Collectors...)
	in := promauto.With(registry)
	in.NewGaugeFunc(prometheus.GaugeOpts{Name: "uniques_requests_in_flight", Help: "Requests being served."}, func() float64 { return float64(s.inFlight.Load()) })
	in.NewGaugeFunc(prometheus.GaugeOpts{Name: "uniques_requests_bytes", Help: "Memory charged to the requests in flight."}, func() float64 { return float64(s.Engine.Budget.Used()) })
	registry.MustRegister(healthCollector{s})
	events := in.NewCounterVec(prometheus.CounterOpts{Name: "uniques_events_total", Help: "Events, by what became of them."}, []string{"outcome"})
	return &metrics{
		handler:  promhttp.HandlerFor(registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError}),
		requests: in.NewCounterVec(prometheus.CounterOpts{Name: "uniques_requests_total", Help: "Requests answered."}, []string{"route", "status"}),
		seconds: in.NewHistogramVec(prometheus.HistogramOpts{
			Name: "uniques_request_seconds", Help: "Time to answer.", Buckets: prometheus.ExponentialBuckets(0.0005, 3, 10),
		}, []string{"route"}),
		accepted: events.WithLabelValues("accepted"), rejected: events.WithLabelValues("rejected"), replayed: events.WithLabelValues("replayed"),
	}
}

func (m *metrics) observer(route string) func(status int, took time.Duration) {
	seconds, ok := m.seconds.WithLabelValues(route), m.requests.WithLabelValues(route, "200")
	return func(status int, took time.Duration) {
		seconds.Observe(took.Seconds())
		if status == http.StatusOK {
			ok.Inc()
		} else {
			m.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
		}
	}
}

// healthCollector asks the engine at each scrape, so a deleted stream leaves no series behind.
type healthCollector struct{ server *Server }

// Describe implements [prometheus.Collector]. With no descriptions, the registry takes whatever is collected.
func (healthCollector) Describe(chan<- *prometheus.Desc) {}

// Collect implements [prometheus.Collector].
func (h healthCollector) Collect(out chan<- prometheus.Metric) {
	// Counted as in flight, so that the store is not closed under it.
	h.server.inFlight.Add(1)
	defer h.server.inFlight.Add(-1)
	if h.server.stopping.Load() {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
	defer cancel()
	health, err := h.server.Engine.Health(ctx)
	send := func(name, help string, value int64, labels prometheus.Labels) {
		kind := prometheus.GaugeValue
		if strings.HasSuffix(name, "_total") {
			kind = prometheus.CounterValue
		}
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, labels), kind, float64(value))
	}
	var isUp int64
	if err == nil {
		isUp = 1
		send("uniques_last_backup_timestamp_seconds", "When the last whole backup began, or 0.", max(health.LastBackup.Unix(), 0), nil)
	}
	send("uniques_store_up", "Whether the store could be read for this scrape.", isUp, nil)
	if store := health.Store; store != nil {
		send("uniques_store_bytes", "The store's disk, or Redis's memory.", store.Bytes, nil)
		send("uniques_store_damaged_files", "Files found damaged since the start.", int64(store.DamagedFiles), nil)
		if store.FreeBytes >= 0 {
			send("uniques_store_free_bytes", "The free disk, or what the fullest primary has left of its maxmemory.", store.FreeBytes, nil)
		}
	}
	for _, a := range health.Streams {
		stream := prometheus.Labels{"stream": a.Stream}
		send("uniques_stream_last_event_timestamp_seconds", "When this process last stored an event, or 0.", a.LastEvent, stream)
		send("uniques_stream_events_total", "Events accepted.", a.Accepted, stream)
		send("uniques_stream_rejected_total", "Events rejected.", a.Rejected, stream)
		send("uniques_stream_no_id_total", "Events accepted with none of the stream's ids.", a.NoID, stream)
		send("uniques_stream_values_past_limit_total", "Values of dimensions that came after a day's max_values.", a.PastLimit, stream)
	}
}
