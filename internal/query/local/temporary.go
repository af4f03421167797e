package local

import (
	"context"
	"time"

	"github.com/rfcmcp/rfc-mcp/rfc/fault"
)

// maxSortBytes is the most by which SQLite's temporary files may grow in one step.
const maxSortBytes = 2 << 30

// limitTemporaryFiles returns a context that ends when the temporary files have grown by more
// than maxBytes. SQLite sorts and groups in files beside the database. It has no limit for
// them, and a join can fill them without end.
//
// The files of one statement cannot be told from those of another, so steps that run at the
// same time share the limit. A step that is over before the second look is never stopped.
func limitTemporaryFiles(ctx context.Context, maxBytes int64) (_ context.Context, stop func()) {
	const interval = 100 * time.Millisecond
	ctx, cancel := context.WithCancelCause(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		least := int64(-1)
		for ticks := time.Tick(interval); ctx.Err() == nil; {
			select {
			case <-ctx.Done():
			case <-ticks:
				size := temporaryBytes()
				if least < 0 || size < least {
					least = size
				} else if size-least > maxBytes {
					cancel(sortTooLarge(maxBytes))
				}
			}
		}
	}()
	return ctx, func() {
		cancel(nil)
		<-done
	}
}

func sortTooLarge(maxBytes int64) error {
	return fault.New(fault.ResultTooLarge, "sorting or grouping the rows would take more than %d MiB in the temporary folder", maxBytes>>20).
		WithHint("Check that each join has its whole key in ON, and narrow the statement with WHERE. Large statements that run at the same time share this limit.")
}
