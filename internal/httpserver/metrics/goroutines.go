package metrics

import (
	"fmt"
	"io"
	"maps"
	"runtime"
	"slices"
	"strings"
)

// writeGoroutines counts the goroutines by the function that each runs, which shows where a leak is.
func writeGoroutines(w io.Writer) {
	var stacks []runtime.StackRecord
	for n, fits := runtime.NumGoroutine(), false; !fits; {
		stacks = make([]runtime.StackRecord, 2*n)
		if n, fits = runtime.GoroutineProfile(stacks); fits {
			stacks = stacks[:n]
		}
	}
	counts := map[string]int{}
	for _, stack := range stacks {
		counts[outermostFunction(stack.Stack())]++
	}
	fmt.Fprint(w, "# HELP rfc_mcp_goroutines\n# TYPE rfc_mcp_goroutines gauge\n")
	for _, function := range slices.Sorted(maps.Keys(counts)) {
		fmt.Fprintf(w, "rfc_mcp_goroutines{function=%q} %d\n", function, counts[function])
	}
}

// outermostFunction passes over the functions that only start a goroutine.
func outermostFunction(stack []uintptr) string {
	if len(stack) == len(runtime.StackRecord{}.Stack0) {
		return "other" // The record has only the innermost calls.
	}
	name := "runtime"
	for frames, more := runtime.CallersFrames(stack), true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if !strings.HasPrefix(frame.Function, "runtime.") && !strings.HasPrefix(frame.Function, "sync.") {
			name = frame.Function[strings.LastIndex(frame.Function, "/")+1:]
		}
	}
	return name
}
