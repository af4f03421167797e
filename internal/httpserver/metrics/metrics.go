// Package metrics counts what the HTTP server does, for Prometheus. Labels have
// only values that we choose, and never the name of a caller or a system. So
// their number is limited, and any caller may read them.
//
// It uses the library of VictoriaMetrics. Prometheus' own client_golang would add
// four times as much to the start-up time of every command.
package metrics

import (
	"fmt"
	"net/http"
	"time"

	vm "github.com/VictoriaMetrics/metrics"
)

// Set is the metrics of one server. It is an [http.Handler].
type Set struct {
	set     *vm.Set
	running *vm.Gauge
	buckets []float64
}

// New returns metrics that start at zero. sessions and transactions count what is open.
func New(version string, sessions, transactions func() int) *Set {
	vm.ExposeMetadata(true)
	set := vm.NewSet()
	gauge := func(name string, value func() int) { set.NewGauge(name, func() float64 { return float64(value()) }) }
	gauge(fmt.Sprintf("rfc_mcp_build_info{version=%q}", version), func() int { return 1 })
	gauge("rfc_mcp_sessions", sessions)
	gauge("rfc_mcp_open_transactions", transactions)
	return &Set{
		set: set, running: set.NewGauge("rfc_mcp_running_requests", nil),
		buckets: []float64{0.001, 0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 60},
	}
}

// StartRequest counts a request to /mcp as running until done is called.
func (s *Set) StartRequest() (done func()) {
	s.set.GetOrCreateCounter("rfc_mcp_requests_total").Inc()
	s.running.Inc()
	return s.running.Dec
}

// CountRefusal counts a request that was refused.
func (s *Set) CountRefusal(reason string) {
	s.set.GetOrCreateCounter(`rfc_mcp_refused_requests_total{reason="` + reason + `"}`).Inc()
}

// CountCall counts the call of a declared tool. outcome is "ok" or an error code.
func (s *Set) CountCall(tool, outcome string, started time.Time) {
	s.set.GetOrCreateCounter(`rfc_mcp_tool_calls_total{tool="` + tool + `",outcome="` + outcome + `"}`).Inc()
	s.set.GetOrCreatePrometheusHistogramExt(`rfc_mcp_tool_call_seconds{tool="`+tool+`"}`, s.buckets).UpdateDuration(started)
}

func (s *Set) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	s.set.WritePrometheus(w)
	writeGoroutines(w)
	vm.WriteProcessMetrics(w)
	vm.WriteFDMetrics(w)
}
