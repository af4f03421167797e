// Package gcpace sets how often Go collects garbage, unless the user has set GOGC.
//
// Our libraries allocate 5 MB while they are initialized. At Go's usual pace, that starts
// a collection, which takes a fifth of the start-up time. This package imports little, so
// it is initialized before that point, and it begins with the pace of a server.
package gcpace

import (
	"os"
	"runtime/debug"
)

// Pace is a value of GOGC: the percentage by which the heap grows between two collections.
type Pace int

const (
	// Usual is Go's default. It is for commands, some of which handle large files.
	Usual Pace = 100
	// Server is for a process that keeps little in memory. At the usual pace, it would
	// collect after every few calls.
	Server Pace = 300
	// ManyUsers is for a server that has caches for each of many callers. It keeps much,
	// and must not take four times that.
	ManyUsers Pace = 60
	// Brief is for a command that ends in a moment, so that memory is cheaper than collecting it.
	Brief Pace = 400
)

func init() { Set(Server) }

// Set changes the pace.
func Set(pace Pace) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(int(pace))
	}
}
