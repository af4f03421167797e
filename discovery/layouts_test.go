package discovery_test

import (
	"strings"
	"testing"
	"time"

	"github.com/rfcmcp/rfc-mcp/discovery"
	"github.com/rfcmcp/rfc-mcp/guard"
	"github.com/rfcmcp/rfc-mcp/internal/call"
	"github.com/rfcmcp/rfc-mcp/internal/sandbox"
	"github.com/rfcmcp/rfc-mcp/internal/test/agent"
	"github.com/rfcmcp/rfc-mcp/internal/test/testkit"
	"github.com/rfcmcp/rfc-mcp/rfc"
)

const (
	metadataGet   = "RFC_METADATA_GET"
	postInterface = `
		I HEAD     ZHEAD
		I MODE?    CHAR1 ='A'
		I UNUSED?  ZUNUSED
		I LINE?    ZLINE
		E ANSWER   ZANSWER
		T NOTES?   ZNOTE`
)

func definePosting(sap *sandbox.System) {
	d := sap.Dictionary
	d.Structure("ZLINE", "Line", "STREET CHAR10\nCITY CHAR10\nPRICE DEC9.2")
	d.TableType("ZLINES", "ZLINE", "Lines")
	d.TableType("ZWORDS", "CHAR8", "Words")
	d.Structure("ZHEAD", "Head", "ID NUMC4\nLINES ZLINES\nWORDS ZWORDS")
	d.Structure("ZUNUSED", "Not sent", "A CHAR1\nB CHAR1")
	d.Structure("ZANSWER", "Answer", "NUMBER CHAR10\nYEAR NUMC4")
	d.Structure("ZNOTE", "Note", "KIND CHAR1\nTEXT CHAR20")
	sap.Define(sandbox.Function{Name: "Z_POST", Interface: postInterface})
	sap.Define(sandbox.Function{Name: "Z_OTHER", Interface: "E ANSWER ZANSWER"})
}

// checker is a system's catalog, with the sandbox behind it.
type checker struct {
	testing.TB
	sap     *sandbox.System
	calls   *call.Service
	catalog *discovery.Catalog
}

func newChecker(t testing.TB, o sandbox.Options, overSDK bool) checker {
	sap := agent.NewSandbox(t, o)
	definePosting(sap)
	host := agent.OpenHost(t, agent.Options{SAP: sap}, overSDK)
	system, err := host.System("")
	if err != nil {
		t.Fatal(err)
	}
	return checker{t, sap, system.Calls, system.Functions}
}

func onEachDriver(t *testing.T, test func(c checker)) {
	t.Run("in process", func(t *testing.T) { test(newChecker(t, sandbox.Options{}, false)) })
	t.Run("SDK", func(t *testing.T) { test(newChecker(t, sandbox.Options{}, true)) })
}

func (c checker) request(name string) *rfc.Request {
	c.Helper()
	f, err := c.catalog.Function(guard.WithCaller(c.Context(), guard.Caller{Name: guard.Local}), name)
	if err != nil {
		c.Fatal(err)
	}
	request := &rfc.Request{Function: f, In: rfc.Params{}, Out: f.AllOutputs()}
	for i := range f.Parameters {
		if p := &f.Parameters[i]; p.Required() {
			request.In[p.Name] = rfc.Value{}
		}
	}
	return request
}

func (c checker) check(requests ...*rfc.Request) error {
	return c.catalog.CheckLayouts(guard.WithCaller(c.Context(), guard.Caller{Name: guard.Local}), requests...)
}

func (c checker) wantUnchanged(requests ...*rfc.Request) {
	c.Helper()
	if err := c.check(requests...); err != nil {
		c.Fatal(err)
	}
}

func (c checker) wantOneRoundTrip(requests ...*rfc.Request) {
	c.Helper()
	before := len(c.sap.Received())
	c.wantUnchanged(requests...)
	if n := len(c.sap.Received()) - before; n != 1 {
		c.Errorf("the check of %s took %d round trips", requests[0].Function.Name, n)
	}
}

func (c checker) wantChanged(err error, mention string) {
	c.Helper()
	if !rfc.HasKey(err, rfc.KeyLayoutChanged) || !rfc.Failed(err, rfc.FailureRejected) ||
		!strings.Contains(err.Error(), "Z_POST") || !strings.Contains(err.Error(), mention) {
		c.Fatalf("got %v, want a changed layout that names %s", err, mention)
	}
}

func TestAnUnchangedLayoutIsConfirmedInOneRoundTrip(t *testing.T) {
	onEachDriver(t, func(c checker) {
		requests := []*rfc.Request{c.request("Z_POST"), c.request(createOrder), c.request("Z_DEMO_ALL_TYPES"), c.request("Z_POST")}
		c.wantUnchanged(requests...)
		c.wantOneRoundTrip(requests...)

		c.sap.RemoveField("ZUNUSED", "A")
		c.wantOneRoundTrip(requests...)
	})
}

func TestEveryRealInterfaceIsConfirmedInOneRoundTrip(t *testing.T) {
	path, functions := testkit.RealInterfaces(t)
	c := newChecker(t, sandbox.Options{Import: path}, true)
	c.wantUnchanged(c.request("Z_POST"))
	for _, name := range functions {
		c.wantOneRoundTrip(c.request(name))
	}
}

// layoutChange is a change of Z_POST, and a word that the report of it must have.
type layoutChange struct {
	mention string
	change  func(*sandbox.System)
}

// layoutChanges ends with the removal of the function.
func layoutChanges() []layoutChange {
	structure := func(name, fields string) func(*sandbox.System) {
		return func(sap *sandbox.System) { sap.Dictionary.Structure(name, "Changed", fields) }
	}
	parameters := func(old, replacement string) func(*sandbox.System) {
		return func(sap *sandbox.System) {
			sap.Define(sandbox.Function{Name: "Z_POST", Interface: strings.Replace(postInterface, old, replacement, 1)})
		}
	}
	return []layoutChange{
		{"no longer has the field STREET", structure("ZLINE", "CITY CHAR10\nPRICE DEC9.2")},
		{"new field ZIP", structure("ZLINE", "STREET CHAR10\nCITY CHAR10\nPRICE DEC9.2\nZIP CHAR5")},
		{"another order", structure("ZLINE", "CITY CHAR10\nSTREET CHAR10\nPRICE DEC9.2")},
		{"CITY", structure("ZLINE", "STREET CHAR10\nTOWN CHAR10\nPRICE DEC9.2")},
		{"CITY", structure("ZLINE", "STREET CHAR10\nCITY NUMC10\nPRICE DEC9.2")},
		{"STREET", structure("ZLINE", "STREET CHAR20\nCITY CHAR10\nPRICE DEC9.2")},
		{"PRICE", structure("ZLINE", "STREET CHAR10\nCITY CHAR10\nPRICE DEC9.3")},
		{"ZHEAD", structure("ZHEAD", "LINES ZLINES\nID NUMC4\nWORDS ZWORDS")},
		{"ZANSWER", structure("ZANSWER", "YEAR NUMC4\nNUMBER CHAR10")},
		{"ZNOTE", structure("ZNOTE", "TEXT CHAR20")},
		{"ZWORDS", func(sap *sandbox.System) { sap.Dictionary.TableType("ZWORDS", "CHAR9", "Words") }},
		{"MODE", parameters("='A'", "='B'")},
		{"MODE", parameters("CHAR1", "CHAR2")},
		{"MODE", parameters("I MODE?    CHAR1 ='A'", "")},
		{"TESTRUN", parameters("I HEAD", "I TESTRUN? CHAR1 ='X'\nI HEAD")},
		{"ANSWER", parameters("ZANSWER", "ZNOTE")},
		{"no longer exists", func(sap *sandbox.System) { sap.Dictionary.RemoveFunction("Z_POST") }},
	}
}

func TestEveryChangeOfALayoutIsNoticed(t *testing.T) {
	systems := map[string]func(*sandbox.System){
		"as usual":       func(*sandbox.System) {},
		"not authorized": func(sap *sandbox.System) { sap.DenyFunction(metadataGet) },
		"missing":        func(sap *sandbox.System) { sap.Dictionary.RemoveFunction(metadataGet) },
		"an empty reply": func(sap *sandbox.System) {
			sap.Inject(sandbox.Fault{Function: metadataGet, Times: -1, After: func(c *sandbox.Call) error {
				c.Clear("DATATYPESCONT")
				return nil
			}})
		},
		"only the driver": func(sap *sandbox.System) {
			sap.DenyFunction(metadataGet)
			sap.Inject(sandbox.Fault{Function: "DDIF_FIELDINFO_GET", Times: -1, After: func(c *sandbox.Call) error {
				c.Clear("DFIES_TAB")
				return nil
			}})
		},
	}
	for name, prepare := range systems {
		t.Run(name, func(t *testing.T) {
			onEachDriver(t, func(c checker) {
				prepare(c.sap)
				for _, test := range layoutChanges() {
					stale := c.request("Z_POST")
					c.wantUnchanged(stale)
					test.change(c.sap)
					c.wantChanged(c.check(c.request(createBooking), stale), test.mention)
					if c.sap.Dictionary.Function("Z_POST") == nil {
						continue
					}
					next := c.request("Z_POST")
					c.wantUnchanged(next)
					definePosting(c.sap)
					c.wantChanged(c.check(next), "")
				}
			})
		})
	}
}

func TestARefusedMetadataFunctionIsAskedOnce(t *testing.T) {
	c := newChecker(t, sandbox.Options{}, false)
	restore := c.sap.DenyFunction(metadataGet)
	c.wantUnchanged(c.request("Z_POST"))
	restore()
	before := c.sap.Stats().Calls[metadataGet]
	c.wantUnchanged(c.request("Z_POST"))
	if n := c.sap.Stats().Calls[metadataGet] - before; n != 0 {
		t.Errorf("it was called %d more times", n)
	}
}

func TestABrokenLinkIsNeitherAChangeNorAConfirmation(t *testing.T) {
	c := newChecker(t, sandbox.Options{}, false)
	request := c.request("Z_POST")
	c.sap.Inject(sandbox.Fault{Function: metadataGet, Times: -1, Cut: sandbox.CutBefore})
	if err := c.check(request); !rfc.Failed(err, rfc.FailureCommunication) {
		t.Errorf("got %v", err)
	}
}

// The SDK keeps a type for as long as a call uses it, here that of another function.
func TestAChangeIsNoticedWhileAnotherCallHoldsTheOldType(t *testing.T) {
	c := newChecker(t, sandbox.Options{}, true)
	stale := c.request("Z_POST")
	running, release, done := make(chan struct{}), make(chan struct{}), make(chan struct{})
	c.sap.Inject(sandbox.Fault{Function: "Z_OTHER", After: func(*sandbox.Call) error {
		close(running)
		<-release
		return nil
	}})
	go func() {
		defer close(done)
		ctx := guard.WithCaller(t.Context(), guard.Caller{Name: guard.Local})
		if _, err := c.calls.Call(ctx, call.Input{Function: "Z_OTHER", Write: true}); err != nil {
			t.Error(err)
		}
	}()
	<-running
	// Only the driver decides on a changed kind, and it has to wait for the call.
	c.sap.Dictionary.Structure("ZANSWER", "Changed", "NUMBER NUMC10\nYEAR NUMC4")
	time.AfterFunc(50*time.Millisecond, func() { close(release) })
	c.wantChanged(c.check(stale), "ZANSWER")
	<-done
	c.wantUnchanged(c.request("Z_POST"))
}

func BenchmarkCheckLayouts(b *testing.B) {
	path, _ := testkit.RealInterfaces(b)
	c := newChecker(b, sandbox.Options{Import: path}, true)
	request := c.request(createOrder)
	b.ReportAllocs()
	for b.Loop() {
		c.wantUnchanged(request)
	}
}
