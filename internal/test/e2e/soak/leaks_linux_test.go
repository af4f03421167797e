package soak

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/rfcmcp/rfc-mcp/internal/test/agent"
	"github.com/rfcmcp/rfc-mcp/internal/test/testkit"
)

const (
	memoryCap = 512 << 20
	// growthCap leaves room for what does not grow with the calls: the stacks of
	// threads, malloc's arenas and SQLite's page caches.
	growthCap = 48 << 20
	// gcPercent is that of a server whose callers are their own SAP users.
	gcPercent = 60
)

// usage is what the steady server holds.
type usage struct {
	goroutines, sockets, threads int
	// running counts the goroutines by their function.
	running map[string]int
	// files leaves out those of SQLite. Of those, mostOnOneDatabase is the most handles on one.
	files, mostOnOneDatabase int
	// transactions, sessions and requests are those that are open.
	transactions, sessions, requests int
	// liveHeap is Go's live heap after its last collection, and foreign the
	// resident memory less what Go has mapped. Both are in KiB, and only their
	// growth counts.
	liveHeap, foreign int
}

func (r *run) usage() usage {
	server := r.site.steady
	metrics := map[string]int{}
	for line := range strings.Lines(server.Do("GET /metrics", r.callers[0].token, "", "Connection", "close").Body) {
		name, text, _ := strings.Cut(strings.TrimSpace(line), " ")
		value, _ := strconv.ParseFloat(text, 64)
		metrics[name] = int(value)
	}
	metric := func(name string) int {
		value, ok := metrics[name]
		if !ok {
			r.t.Fatal("there is no metric", name)
		}
		return value
	}
	pid := server.Cmd.Process.Pid
	u := usage{
		goroutines: metric("go_goroutines"), threads: metric("process_num_threads"),
		transactions: metric("rfc_mcp_open_transactions"), sessions: metric("rfc_mcp_sessions"), requests: metric("rfc_mcp_running_requests"),
		liveHeap: metric("go_memstats_next_gc_bytes") * 100 / (100 + gcPercent) >> 10,
		foreign:  (testkit.Memory(r.t, pid, "RssAnon") - metric("go_memstats_sys_bytes") + metric("go_memstats_heap_released_bytes")) >> 10,
	}
	u.running = map[string]int{}
	for name, count := range metrics {
		if function, ok := strings.CutPrefix(name, "rfc_mcp_goroutines{function="); ok {
			u.running[strings.Trim(function, `"}`)] = count
		}
	}
	if len(u.running) == 0 {
		r.t.Fatal("the metrics name no goroutine")
	}
	for name, handles := range r.openFiles() {
		switch {
		case name == socket:
			u.sockets = handles
		case strings.Contains(name, ".db"):
			u.mostOnOneDatabase = max(u.mostOnOneDatabase, handles)
		default:
			u.files += handles
		}
	}
	return u
}

// inShort leaves out the long list of goroutines of a busy server.
func (u usage) inShort() usage {
	u.running = nil
	return u
}

const socket = "socket"

// openFiles counts the steady server's handles by the file that they lead to.
func (r *run) openFiles() map[string]int {
	folder := fmt.Sprintf("/proc/%d/fd/", r.site.steady.Cmd.Process.Pid)
	handles, err := os.ReadDir(folder)
	check(r.t, err)
	counts := map[string]int{}
	for _, handle := range handles {
		target, _ := os.Readlink(folder + handle.Name())
		if strings.HasPrefix(target, socket+":") {
			target = socket
		}
		counts[target]++
	}
	return counts
}

// mostIdleSessions is what one SAP user's pools keep: the sessions for reads, one for
// look-ups, and two for each transaction of a load.
const mostIdleSessions = poolSize + 1 + 2*maxOpen

// fixedGoroutines are the most that a server at rest has of each kind, however long it has worked.
var fixedGoroutines = map[string]int{
	"main.main": 1, "httpserver.Serve": 1, "signal.NotifyContext": 1, "signal.loop": 1,
	// The request for the metrics is being served.
	"http.(*conn).serve": 1, "http.(*connReader).backgroundRead": 1,
	// These end idle MCP sessions, and the idle identities of the two systems that have them.
	"server.(*StreamableHTTPServer).startSessionSweeper": 1, "app.(*callers).startSweeping": 2,
	// Each handle of a database has one. The tokens have two handles and the passwords three.
	// The journal, the catalogue and the console's sessions have one each.
	"sql.(*DB).connectionOpener": 8,
	// An idle session of the native driver answers SAP's pings. One system has that driver and a shared user.
	"ni.(*Link).Attend": mostIdleSessions,
}

// leakedGoroutines names those that are no fixed cost.
func (u usage) leakedGoroutines() (names []string) {
	for function, count := range u.running {
		if named, _, _ := strings.Cut(function, ".func"); count > fixedGoroutines[named] {
			names = append(names, fmt.Sprint(count, " of ", function))
		}
	}
	return names
}

// checkLeaks compares the server at rest with how it was before the load, and
// its memory with how it was under way.
func (r *run) checkLeaks(before, underWay usage) {
	const moreFiles = 2
	// SQLite keeps the handle of a closed connection while another has the file locked. So
	// a database has as many as it ever had connections at once.
	const databaseHandles = 16
	const otherSockets = 2
	// The sessions of callers who are their own users end when they are idle.
	const systemsWithOneUser = 3
	mostSockets := systemsWithOneUser*mostIdleSessions + otherSockets
	var after usage
	var locks int
	atRest := func() bool {
		r.web.CloseIdleConnections()
		r.site.adt.each((*link).cut) // idle ones, each with two goroutines
		after, locks = r.usage(), r.site.sandboxStats().Locks
		return after.transactions+after.sessions+after.requests+locks == 0 && after.leakedGoroutines() == nil &&
			after.files <= before.files+moreFiles && after.mostOnOneDatabase <= databaseHandles && after.sockets <= mostSockets
	}
	for deadline := time.Now().Add(30 * time.Second); !atRest(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Errorf("something has leaked: SAP holds %d locks, the goroutines %v are too many, and the server has %+v", locks, after.leakedGoroutines(), after)
			break
		}
	}
	if grown := (after.foreign + after.liveHeap - underWay.foreign - underWay.liveHeap) << 10; grown > growthCap {
		r.t.Errorf("the server's memory has grown by %d MiB", grown>>20)
	}
	r.t.Log("open at the end:", r.openFiles())
	r.t.Logf("before: %+v", before)
	r.t.Logf("a third in: %+v", underWay.inShort())
	r.t.Logf("after:  %+v, at most %d MiB resident", after, r.checkMemory(r.site.steady)>>20)
}

// checkSessions is for when the servers have ended.
func (r *run) checkSessions() {
	for deadline := time.Now().Add(15 * time.Second); r.site.sandboxStats().OpenSessions > 0 && time.Now().Before(deadline); {
		time.Sleep(50 * time.Millisecond)
	}
	if left := r.site.sandboxStats().OpenSessions; left > 0 {
		r.t.Errorf("%d sessions are left at SAP", left)
	}
}

// checkMemory ends the test, and so the server, once that has passed the cap.
func (r *run) checkMemory(server *agent.Service) int {
	peak := testkit.Memory(r.t, server.Cmd.Process.Pid, "VmHWM")
	if peak > memoryCap {
		r.t.Fatalf("a server has taken %d MiB", peak>>20)
	}
	return peak
}
