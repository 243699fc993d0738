package httpapi

import (
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// metrics has no label that a caller can choose, so their number is bounded.
type metrics struct {
	handler                      http.Handler
	requests                     *prometheus.CounterVec
	seconds                      *prometheus.HistogramVec
	accepted, rejected, replayed prometheus.Counter
}

func newMetrics(inFlight *atomic.Int64) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	in := promauto.With(registry)
	in.NewGaugeFunc(prometheus.GaugeOpts{Name: "uniques_requests_in_flight", Help: "Requests being served."}, func() float64 { return float64(inFlight.Load()) })
	events := in.NewCounterVec(prometheus.CounterOpts{Name: "uniques_events_total", Help: "Events, by what became of them."}, []string{"outcome"})
	return &metrics{
		handler:  promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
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
