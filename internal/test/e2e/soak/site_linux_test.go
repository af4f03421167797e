package soak

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/rfcmcp/rfc-mcp/internal/sandbox"
	"github.com/rfcmcp/rfc-mcp/internal/test/agent"
	"github.com/rfcmcp/rfc-mcp/internal/test/testkit"
)

// site is a sandbox and two servers that share a state folder. The steady one
// lives through the whole run and reaches ADT over HTTP. The mortal one is
// killed, and reaches ADT through RFC: SAP keeps a dead client's HTTP session,
// and its lock, until that times out.
type site struct {
	t        *testing.T
	env      agent.Env
	data     string
	ca       *testkit.CA
	sap      *exec.Cmd
	stats    string
	rfc, adt *relay
	steady   *agent.Service
	mortal   atomic.Pointer[agent.Service]
	faults   tally
}

func newSite(t *testing.T) *site {
	agent.SkipAuditCheck(t, "the sandbox is another process, which is killed with what it has received")
	s := &site{t: t, data: t.TempDir(), ca: testkit.NewCA(t)}
	s.rfc, s.adt = newRelay(t, seeded(1), &s.faults), newRelay(t, seeded(2), &s.faults)
	s.startSandbox()
	t.Cleanup(func() { s.stopSandbox(syscall.SIGKILL) })
	_, port, err := net.SplitHostPort(s.rfc.listener.Addr().String())
	check(t, err)
	s.env = settings(t, port, s.ca)
	adtURL := "http://" + s.adt.listener.Addr().String()
	s.steady = s.serve(agent.Env{sdkSystem + "_ADT_URL": adtURL, passwordSystem + "_ADT_URL": adtURL})
	s.mortal.Store(s.serve(nil))
	return s
}

func (s *site) serve(more agent.Env) *agent.Service {
	return agent.ExecHTTP(s.t, agent.Options{Env: s.env.With(more), SAP: &sandbox.System{}}) // SAP is another process
}

func (s *site) startSandbox() {
	// A sandbox that is killed leaves its certificate in the temporary folder.
	s.sap = agent.Command(s.t, agent.Env{"!TMPDIR": s.t.TempDir()}, "sandbox", "--data", s.data, "--latency", "1ms", "--users", fmt.Sprint(callers), "--trust-ca", s.ca.File)
	s.sap.Stderr = os.Stderr
	stdout, err := s.sap.StdoutPipe()
	check(s.t, err)
	check(s.t, s.sap.Start())
	var at struct {
		RFC, ADT string
		CAFile   string `json:"adt_ca_file"`
	}
	check(s.t, json.NewDecoder(stdout).Decode(&at))
	s.stats = at.ADT + "/sandbox/stats"
	certificate, err := os.ReadFile(at.CAFile)
	check(s.t, err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certificate)
	s.adt.secure.Store(&tls.Config{RootCAs: roots, ServerName: "127.0.0.1"})
	s.rfc.target.Store(&at.RFC)
	s.adt.target.Store(new(strings.TrimPrefix(at.ADT, "https://")))
}

func (s *site) stopSandbox(signal syscall.Signal) {
	// Another test may get the ports, so the relays first let go of them.
	s.rfc.target.Store(new(""))
	s.adt.target.Store(new(""))
	_ = s.sap.Process.Signal(signal) // it may have been stopped
	_ = s.sap.Wait()
}

func (s *site) sandboxStats() (stats sandbox.Stats) {
	client := http.Client{Transport: &http.Transport{TLSClientConfig: s.adt.secure.Load(), DisableKeepAlives: true}}
	response, err := client.Get(s.stats)
	check(s.t, err)
	defer response.Body.Close()
	check(s.t, json.NewDecoder(response.Body).Decode(&stats))
	return stats
}

// strike brings about one fault. A restart of the sandbox would clear away
// leaked locks and sessions, so there is none late in the run.
func (s *site) strike(kind int, random *rand.Rand, late bool) {
	switch {
	case kind == 0:
		s.faults.add("server killed")
		victim := s.mortal.Load()
		s.mortal.Store(s.serve(nil))
		check(s.t, victim.Cmd.Process.Kill())
		victim.Stop()
		s.checkLog(victim)
	case kind == 1 && !late:
		s.faults.add("sandbox killed")
		s.stopSandbox(syscall.SIGKILL)
		s.startSandbox()
	case kind == 2:
		s.faults.add("links stalled")
		d := time.Duration(random.Int64N(int64(callTimeout * 3 / 2)))
		s.rfc.stall(d)
		s.adt.stall(d)
	default:
		s.faults.add("all links cut")
		s.rfc.each((*link).cut)
		s.adt.each((*link).cut)
	}
}

const kindsOfFault = 4

func (s *site) checkLog(server *agent.Service) {
	log := server.Stderr()
	for _, sign := range []string{"panic", "fatal error", "SIGSEGV", "SIGABRT"} {
		if at := strings.Index(log, sign); at >= 0 {
			s.t.Errorf("a server printed: %.3000s", log[at:])
		}
	}
}
