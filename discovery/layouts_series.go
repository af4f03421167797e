package discovery

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/ddic"
)

// To confirm the layout of a large BAPI, SAP sends hundreds of kilobytes. That is too much
// for every document of a load. So a load mostly asks only whether the function or one
// of its types has a new timestamp.

// fullCheckInterval is how long timestamps may stand in for a comparison of the fields.
// It bounds the harm if a system should change a layout and keep its timestamp.
const fullCheckInterval = 5 * time.Second

// mostSeries is how many functions a catalog can check in series at one time.
const mostSeries = 16

// confirmation is the result of a full check. It is never changed.
type confirmation struct {
	use *interfaceUse
	// types are those that the confirmed layout depends on.
	types []string
	// started is when the full check was sent.
	started time.Time
	// timestamps were read before that. They are empty if they have not been read yet.
	timestamps ddic.Timestamps
	// lacksTimestamps is set if SAP has no timestamp for one of the types.
	lacksTimestamps bool
}

// CheckLayoutsInSeries is [Catalog.CheckLayouts] for a caller who calls the same functions
// many times in a row. Most checks then take a far shorter round trip.
func (c *Catalog) CheckLayoutsInSeries(ctx context.Context, requests ...*rfc.Request) error {
	for _, use := range usesOf(requests) {
		if err := c.checkInSeries(ctx, use); err != nil {
			return err
		}
	}
	return nil
}

func (c *Catalog) checkInSeries(ctx context.Context, use *interfaceUse) error {
	name := use.function.Name
	last, found := c.confirmations.Peek(name)
	if !found || last.use.function != use.function {
		return c.checkAndRemember(ctx, confirmation{use: use})
	}
	// The documents of a load may use different parameters. The next check is for all of them.
	next := *last
	next.use = &interfaceUse{function: use.function, parameters: maps.Clone(last.use.parameters)}
	maps.Copy(next.use.parameters, use.parameters)
	hasNewParameters := len(next.use.parameters) > len(last.use.parameters)
	if hasNewParameters || last.lacksTimestamps || time.Since(last.started) > fullCheckInterval {
		return c.checkAndRemember(ctx, next)
	}

	next.timestamps = ""
	_, err := c.readOptional("RFC_METADATA_GET_TIMESTAMP", func() (err error) {
		next.timestamps, err = c.config.Dictionary.Timestamps(ctx, name, last.types)
		return err
	})
	if err != nil {
		return err
	}
	next.lacksTimestamps = next.timestamps == ""
	if !next.lacksTimestamps && next.timestamps == last.timestamps {
		return nil
	}
	return c.checkAndRemember(ctx, next)
}

// checkAndRemember compares the fields of next.use. The timestamps of next were read before
// this check, so while they stay the same, its result holds.
func (c *Catalog) checkAndRemember(ctx context.Context, next confirmation) error {
	name := next.use.function.Name
	next.started = time.Now()
	types, err := c.checkUses(ctx, []*interfaceUse{next.use})
	if err != nil || len(types) == 0 {
		c.confirmations.Forget(name)
		return err
	}
	if !slices.Equal(types, next.types) {
		next.types, next.timestamps = types, ""
	}
	c.confirmations.Set(name, &next)
	return nil
}
