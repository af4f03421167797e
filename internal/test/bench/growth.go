package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/rfcmcp/rfc-mcp/internal/config"
	"github.com/rfcmcp/rfc-mcp/internal/httpserver/auth"
	"github.com/rfcmcp/rfc-mcp/internal/sandbox"
	"github.com/rfcmcp/rfc-mcp/internal/sheets"
)

// largeJob is work that takes too long to be timed through each interface and with latency.
type largeJob struct {
	name string
	// size is the usual one.
	size int
	// hasOrders gives the sandbox as many orders as the size says. It is then a release
	// without ADT, so that a statement is computed here.
	hasOrders bool
	settings  []string
	// prepare runs on the server's settings before it starts. It may be nil.
	prepare func(n int) func(program)
	// setUp returns the work that is measured.
	setUp func(t *team, n int) (work func())
}

// growth says how the server's CPU time and memory grow from a usual size to ten times that.
func (b *bench) growth() {
	table("Large jobs on a team server", "Work", "Size", "CPU ms", "CPU ms at ten times the size", "Growth", "Peak MiB", "Peak MiB at ten times the size")
	jobs := slices.DeleteFunc(slices.Concat(loadJobs(), orderJobs(), approvalJobs(), recordJobs()), func(j largeJob) bool { return !b.only.MatchString(j.name) })
	usual, tenfold := b.measureAll(jobs, 1), b.measureAll(jobs, 10)
	for i, j := range jobs {
		row(j.name, fmt.Sprint(j.size), ms(usual[i].cpu), ms(tenfold[i].cpu), ratio(usual[i].cpu, tenfold[i].cpu), number(usual[i].peakMiB), number(tenfold[i].peakMiB))
	}
}

// measureAll runs each job at a multiple of its size. Jobs in a row share a sandbox, because it takes long to fill.
func (b *bench) measureAll(jobs []largeJob, factor int) (costs []processCost) {
	var current sandbox.Options
	b.useSandbox(current)
	for _, j := range jobs {
		var wanted sandbox.Options
		if j.hasOrders {
			wanted = sandbox.Options{Release: "740", Orders: factor * j.size}
		}
		if wanted != current {
			current = wanted
			b.useSandbox(current)
		}
		costs = append(costs, b.measureLarge(j, factor*j.size))
	}
	return costs
}

// measureLarge returns the least CPU time of a few runs on a new server. The first one also fills its caches.
func (b *bench) measureLarge(j largeJob, n int) (cost processCost) {
	t := b.startTeam(j, n)
	defer t.stop()
	work := j.setUp(t, n)
	for run := range max(4/b.haste, 2) {
		before := t.cpu()
		work()
		b.settle()
		if cpu := t.cpu() - before; run == 0 || cpu < cost.cpu {
			cost.cpu = cpu
		}
	}
	cost.peakMiB = t.memory("VmHWM")
	return cost
}

const teamCaller = "ann"

// team is an HTTP server with one caller, who also uses its console as an administrator.
type team struct {
	*server
	bench   *bench
	sheets  sheets.Folder
	console string
	browser *http.Client
}

func (b *bench) startTeam(j largeJob, n int) *team {
	sheetsDir := must(os.MkdirTemp(b.scratch, "sheets"))
	p := b.ours(append([]string{"SHEETS_DIR=" + sheetsDir}, j.settings...)...)
	if j.prepare != nil {
		j.prepare(n)(p)
	}
	tokens := auth.NewTokens(&config.Settings{StateDir: p.stateDir()})
	defer tokens.Close()
	token := must(tokens.Add(context.Background(), auth.Token{Name: teamCaller, Admin: true}))

	s := p.startHTTP()
	address := s.argv[len(s.argv)-1]
	s.send = senderOverHTTP(address, token)
	t := &team{
		server: s, bench: b, sheets: sheets.Store{Dir: sheetsDir}.For(teamCaller),
		console: "http://" + address + "/console/", browser: &http.Client{Jar: must(cookiejar.New(nil))},
	}
	t.submit("logon", url.Values{"token": {token}})
	return t
}

// open loads a page of the console.
func (t *team) open(page string) { readPage(t.browser.Get(t.console + page)) }

// submit sends a form, and loads the page to which that leads.
func (t *team) submit(page string, form url.Values) {
	readPage(t.browser.PostForm(t.console+page, form))
}

func readPage(response *http.Response, err error) {
	check(err)
	defer response.Body.Close()
	page := must(io.ReadAll(response.Body))
	if response.StatusCode != http.StatusOK || response.Request.URL.Path == "/console/logon" {
		panic(fmt.Errorf("%s: %s: %.3000s", response.Request.URL, response.Status, page))
	}
}

func (t *team) putSheet(name string, content []byte) {
	check(t.sheets.Create(name, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	}))
}

// askApproval makes a call that has to wait for a person, and returns the id of its request.
func (t *team) askApproval(c call) string {
	var refusal struct {
		Result struct {
			Answer struct {
				ID string `json:"approval_id"`
			} `json:"structuredContent"`
		} `json:"result"`
	}
	answer := t.call(c)
	check(json.Unmarshal(answer, &refusal))
	if refusal.Result.Answer.ID == "" {
		panic(fmt.Errorf("a call does not wait for approval: %.1500s", answer))
	}
	return refusal.Result.Answer.ID
}
