package main

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"os/exec"
	"slices"
	"time"

	"github.com/rfcmcp/rfc-mcp/internal/sandbox"
)

// job is work that no peer does, at a usual size and at ten times that.
type job struct {
	name string
	// size is the usual one; a job without a size runs once.
	size int
	// old jobs run on release 740, which has no ADT and the old table reader.
	old bool
	// plan sets the sandbox up and says what to run.
	plan func(b *bench, n int) plan
}

type plan struct {
	settings []string
	// root is the folder of the files toolset.
	root string
	// prepare runs on each server's settings before it starts.
	prepare func(program)
	// calls are made in order, unless script is set.
	calls  []call
	script func(*server) []reply
	// command is the same work on the command line, if it is there.
	command []string
}

const wideLatency = 20 * time.Millisecond

// wide times every tool through each interface, and counts its round trips.
func (b *bench) wide() {
	table("Every tool", "Work", "Size", "stdio, ms", "HTTP, ms", "CLI, ms", "Cold at 20 ms (round trips)", "Warm at 20 ms (round trips)", "Bytes read", "CPU ms on stdio")
	for _, old := range []bool{false, true} {
		if old {
			b.useSandbox(sandbox.Options{Release: "740"})
		}
		for _, j := range slices.Concat(functionJobs(), tableJobs(), abapJobs(), fileJobs()) {
			if j.old != old || !b.only.MatchString(j.name) {
				continue
			}
			for _, n := range slices.Compact([]int{j.size, 10 * j.size}) {
				size := ""
				if n > 0 {
					size = fmt.Sprint(n)
				}
				row(append([]string{j.name, size}, b.time(j.plan(b, n))...)...)
			}
		}
	}
	b.growth()
}

// programFor is our server, set up for a plan. The settings win over the plan's.
func (b *bench) programFor(p plan, settings ...string) program {
	ours := b.ours(slices.Concat(everyTool, p.settings, settings)...)
	if p.prepare != nil {
		p.prepare(ours)
	}
	if p.root != "" {
		ours.argv = append(ours.argv, "--root", p.root)
	}
	return ours
}

func (p plan) on(s *server) contestant {
	if p.script == nil {
		return s.doing(p.calls...)
	}
	return contestant{s, func() []reply { return p.script(s) }}
}

func (b *bench) time(p plan) (cells []string) {
	cells = make([]string, 7)
	if p.command != nil {
		cells[2] = ms(b.command(b.programFor(p), p.command, 5).quantile(.5))
	}
	if p.calls == nil && p.script == nil {
		b.setLatency(wideLatency)
		cells[3] = b.command(b.programFor(p), p.command, 1).withRoundTrips()
		b.setLatency(0)
		return cells
	}

	stdio, http := b.programFor(p).start(), b.programFor(p).startHTTP()
	defer stdio.stop()
	defer http.stop()
	warm := b.compare(5, 2, "", p.on(stdio), p.on(http))
	cells[0], cells[1], cells[5] = ms(warm[0].quantile(.5)), ms(warm[1].quantile(.5)), fmt.Sprint(warm[0].output)
	cells[6] = ms(warm[0].cpu)

	b.setLatency(wideLatency)
	defer b.setLatency(0)
	var far, first sample
	b.turn(p.on(stdio), &far, 1, "", false)
	cold := b.programFor(p).start()
	defer cold.stop()
	b.turn(p.on(cold), &first, 1, "", false)
	cells[3], cells[4] = first.withRoundTrips(), far.withRoundTrips()
	return cells
}

func (s *sample) withRoundTrips() string {
	return fmt.Sprintf("%s (%.0f)", ms(s.quantile(.5)), s.roundTrips)
}

// command times whole runs of the program on one state folder.
func (b *bench) command(p program, args []string, runs int) *sample {
	s, trips := &sample{}, b.sap.Stats().RoundTrips
	for range runs {
		start := time.Now()
		p.run(args...)
		s.times = append(s.times, time.Since(start))
	}
	s.roundTrips = float64(b.sap.Stats().RoundTrips-trips) / float64(runs)
	return s
}

// run runs a command of the program in place of serve.
func (p program) run(args ...string) {
	args = slices.Clone(args)
	if i := slices.Index(args, newKey); i >= 0 {
		args[i] = rand.Text()
	}
	var stderr bytes.Buffer
	command := exec.Command(p.argv[0], args...)
	command.Env, command.Stderr = p.env, &stderr
	if err := command.Run(); err != nil {
		panic(fmt.Errorf("%v: %w: %s", args, err, &stderr))
	}
}
