package discovery_test

import (
	"testing"

	"github.com/rfcmcp/rfc-mcp/guard"
	"github.com/rfcmcp/rfc-mcp/internal/sandbox"
	"github.com/rfcmcp/rfc-mcp/rfc"
)

const timestampsGet = "RFC_METADATA_GET_TIMESTAMP"

func (c checker) checkInSeries(request *rfc.Request) error {
	return c.catalog.CheckLayoutsInSeries(guard.WithCaller(c.Context(), guard.Caller{Name: guard.Local}), request)
}

func (c checker) wantUnchangedInSeries(request *rfc.Request, times int) {
	c.Helper()
	for range times {
		if err := c.checkInSeries(request); err != nil {
			c.Fatal(err)
		}
	}
}

func TestASeriesIsConfirmedByTimestamps(t *testing.T) {
	onEachDriver(t, func(c checker) {
		request := c.request(createOrder)
		c.wantUnchangedInSeries(request, 2)
		before := c.sap.Stats().Calls
		c.wantUnchangedInSeries(request, 20)
		after := c.sap.Stats().Calls
		// On a slow machine, the time for a full check may have come.
		full, short := after[metadataGet]-before[metadataGet], after[timestampsGet]-before[timestampsGet]
		if full > 2 || full+short != 20 {
			c.Errorf("20 checks took %d full and %d short round trips", full, short)
		}
	})
}

func TestASeriesNoticesEveryChangeAtOnce(t *testing.T) {
	alter := func(after func(*sandbox.Call)) func(*sandbox.System) {
		return func(sap *sandbox.System) {
			sap.Inject(sandbox.Fault{Function: timestampsGet, Times: -1, After: func(c *sandbox.Call) error {
				after(c)
				return nil
			}})
		}
	}
	systems := map[string]func(*sandbox.System){
		"as usual":          func(*sandbox.System) {},
		"not authorized":    func(sap *sandbox.System) { sap.DenyFunction(timestampsGet) },
		"missing":           func(sap *sandbox.System) { sap.Dictionary.RemoveFunction(timestampsGet) },
		"no full check":     func(sap *sandbox.System) { sap.DenyFunction(metadataGet) },
		"no function times": alter(func(c *sandbox.Call) { c.Clear("FUNCTION_TIMESTAMPS") }),
		"initial type times": alter(func(c *sandbox.Call) {
			rows := c.Rows("DDIC_TIMESTAMPS")
			c.Clear("DDIC_TIMESTAMPS")
			for _, row := range rows {
				c.Append("DDIC_TIMESTAMPS", sandbox.Record{"TYPENAME": row["TYPENAME"], "TIMESTAMP": "00000000000000"})
			}
		}),
	}
	for name, prepare := range systems {
		t.Run(name, func(t *testing.T) {
			c := newChecker(t, sandbox.Options{}, false)
			prepare(c.sap)
			for _, test := range layoutChanges() {
				// The change comes before or after the first reading of the timestamps.
				for _, checks := range []int{1, 3} {
					stale := c.request("Z_POST")
					c.wantUnchangedInSeries(stale, checks)
					test.change(c.sap)
					c.wantChanged(c.checkInSeries(stale), test.mention)
					definePosting(c.sap)
				}
			}
		})
	}
}

func TestASeriesChecksAParameterThatItHasNotUsedBefore(t *testing.T) {
	c := newChecker(t, sandbox.Options{}, false)
	without, with := c.request("Z_POST"), c.request("Z_POST")
	with.In["UNUSED"] = rfc.Value{}
	c.sap.RemoveField("ZUNUSED", "A")
	c.wantUnchangedInSeries(without, 3)
	c.wantChanged(c.checkInSeries(with), "ZUNUSED")
}

func TestARefusedTimestampFunctionIsAskedOnce(t *testing.T) {
	c := newChecker(t, sandbox.Options{}, false)
	restore := c.sap.DenyFunction(timestampsGet)
	c.wantUnchangedInSeries(c.request("Z_POST"), 2)
	restore()
	before := c.sap.Stats().Calls[timestampsGet]
	c.wantUnchangedInSeries(c.request("Z_POST"), 3)
	if n := c.sap.Stats().Calls[timestampsGet] - before; n != 0 {
		t.Errorf("it was called %d more times", n)
	}
}
