package soak

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/rfcmcp/rfc-mcp/internal/config"
	"github.com/rfcmcp/rfc-mcp/internal/httpserver/auth"
	"github.com/rfcmcp/rfc-mcp/internal/test/agent"
)

var (
	length = flag.Duration("soak", 0, "run the soak, with callers that work for this long")
	seed   = flag.Uint64("seed", 1, "decides the jobs and the faults, though not how they interleave")
)

const callers, programs = 100, 25

func seeded(stream int) *rand.Rand { return rand.New(rand.NewPCG(*seed, uint64(stream))) }

type run struct {
	t    *testing.T
	site *site
	web  *http.Client
	// approver is logged on to the console.
	approver *http.Client
	callers  []*caller
	// totals is the first answer of askTotals.
	totals   atomic.Pointer[string]
	outcomes tally
	// examples has one message for each tool and error code.
	examples sync.Map
	// worked has each "TOOL on SYSTEM" that has succeeded since the faults began.
	worked sync.Map
}

func TestSoak(t *testing.T) {
	if *length == 0 {
		t.Skip("only with -soak")
	}
	r := newRun(t)
	r.warmUp()
	r.web.CloseIdleConnections()
	before := r.usage()
	r.worked.Clear()
	underWay := r.load()

	r.checkEverythingRan()
	r.checkPrograms()
	r.checkLeaks(before, underWay)
	for _, server := range []*agent.Service{r.site.steady, r.site.mortal.Load()} {
		if server.Stop(); !server.Cmd.ProcessState.Success() {
			t.Errorf("a server ended with %v", server.Cmd.ProcessState)
		}
		r.site.checkLog(server)
	}
	r.checkSessions()
	r.site.stopSandbox(syscall.SIGTERM)
	r.checkBooks()

	t.Log("faults:", &r.site.faults)
	t.Log("calls:", &r.outcomes)
	for what, message := range r.examples.Range {
		t.Logf("%s: %.160q", what, message)
	}
}

func newRun(t *testing.T) *run {
	r := &run{t: t, site: newSite(t), web: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: callers}}}
	tokens := auth.NewTokens(&config.Settings{StateDir: r.site.env["STATE_DIR"]})
	defer tokens.Close()
	for number := range callers {
		c := &caller{run: r, number: number, random: seeded(100 + number)}
		token, err := tokens.Add(t.Context(), auth.Token{Name: c.name(), SAPUser: c.ownUser()})
		check(t, err)
		c.token, r.callers = token, append(r.callers, c)
	}
	for _, c := range r.callers[:callersWithPassword] {
		c.givePassword()
	}
	token, err := tokens.Add(t.Context(), auth.Token{Name: approver, Approver: true})
	check(t, err)
	r.approver = r.logOn(token)
	return r
}

// warmUp creates the programs, and has the steady server open all that it keeps open.
func (r *run) warmUp() {
	for _, c := range r.callers[:programs] {
		args := c.program()
		args["package"], args["description"], args["source"] = "$TMP", "Soak", fmt.Sprintf("REPORT %s.\n%s", args["object_name"], anchor)
		c.insist("create_abap_object", args)
	}
	c := r.callers[0]
	c.insist("search_rfc_functions", agent.Args{"pattern": "create customer"})
	for _, system := range plainSystems {
		for _, job := range jobs {
			c.url, c.system = r.site.steady.URL, system
			job(c)
		}
	}
}

// insist repeats a call to the steady server that meets a link cut earlier.
func (c *caller) insist(tool string, args agent.Args) (a *answer) {
	c.url, c.system = c.site.steady.URL, sdkSystem
	for range 2 * poolSize {
		if a = c.call(tool, args); a.ok() {
			return a
		}
	}
	c.t.Fatalf("%s: %+v", tool, a.Error)
	return nil
}

// load runs the callers and the faults. It returns the usage a third of the way in.
func (r *run) load() (underWay usage) {
	ctx, stop := context.WithCancel(r.t.Context())
	var working sync.WaitGroup
	defer working.Wait()
	defer stop()
	for _, relay := range []*relay{r.site.rfc, r.site.adt} {
		relay.faulty.Store(true)
		defer relay.faulty.Store(false)
	}
	for _, c := range r.callers {
		working.Go(func() { c.work(ctx) })
	}
	// The run is a number of faults, so that a slow machine leaves none out.
	const leastFaults, longestGap = 2 * kindsOfFault, 4 * time.Second
	faults := max(leastFaults, int(*length/longestGap))
	random, start := seeded(0), time.Now()
	var kinds []int
	for i := range faults {
		time.Sleep(time.Until(start.Add(*length * time.Duration(i+1) / time.Duration(faults))))
		if i%kindsOfFault == 0 {
			kinds = random.Perm(kindsOfFault)
		}
		r.checkMemory(r.site.steady)
		r.checkMemory(r.site.mortal.Load())
		if i == faults/3 {
			underWay = r.usage()
		}
		if i%(faults/10+1) == 0 {
			r.t.Logf("%4.0fs: %+v", time.Since(start).Seconds(), r.usage().inShort())
		}
		r.site.strike(kinds[i%kindsOfFault], random, i >= faults*2/3)
	}
	return underWay
}

// checkEverythingRan is needed because a job compares nothing when its call fails.
func (r *run) checkEverythingRan() {
	for _, system := range plainSystems {
		for _, tool := range []string{"call_rfc_function", "read_table", "query_abap_data", "the join", "search_rfc_functions", "load_rfc_sheet", "edit_abap_source"} {
			if _, ok := r.worked.Load(tool + " on " + system); !ok {
				r.t.Errorf("%s has never worked on %s", tool, system)
			}
		}
	}
}

// tally counts by name.
type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func (t *tally) add(name string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.counts == nil {
		t.counts = map[string]int{}
	}
	t.counts[name]++
}

func (t *tally) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return fmt.Sprint(t.counts)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
