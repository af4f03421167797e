// Package discovery finds function modules and explains their interfaces.
//
// A [Catalog] belongs to one SAP system. It reads from SAP only through the gate.
// What is slow to read is kept in a folder, where other processes find it too.
//
// # Searching
//
// [Catalog.Search] takes a name, a pattern or plain words:
//
//	found, err := catalog.Search(ctx, discovery.Query{Pattern: "cancel a goods movement", Limit: 10})
//
// The first search in plain words reads all function names into the catalogue.
//
// # Describing
//
// A BAPI can have thousands of fields, so [Catalog.Describe] starts with an
// overview of those that most calls need. A [Request] can then ask for more:
//
//	request := discovery.Request{Function: "BAPI_PO_CREATE1", Find: "delivery date"}
//	description, err := catalog.Describe(ctx, request, maxBytes)
//	page := description.First(description.Items)
//
// # Checking a layout
//
// Calls use cached interfaces. Before a commit, [Catalog.CheckLayouts] confirms
// that these have not changed in SAP.
package discovery

import (
	"context"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rfcmcp/rfc-mcp/discovery/internal/index"
	"github.com/rfcmcp/rfc-mcp/guard"
	"github.com/rfcmcp/rfc-mcp/internal/state/cache"
	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/ddic"
	"github.com/rfcmcp/rfc-mcp/rfc/fault"
)

// Config describes a [Catalog].
type Config struct {
	Gate       *guard.Gate
	Dictionary *ddic.Dictionary
	// Dir is this system's own folder in the state folder. It need not exist.
	Dir string
	// Shelf is set for one of a system's many users. It takes the place of Dir.
	Shelf *Shelf
	// Language is the logon language as the settings have it, or empty.
	Language string
	// TTL is how long SAP's answer to a search by name is reused.
	TTL time.Duration
	// Serving is set in a long-running process, where work may go on in the background.
	Serving bool
}

const (
	// maxAge is how long search data and texts are used before they are read again.
	maxAge      = 24 * time.Hour
	longestName = 30
	// maxAskedNames bounds the names that are kept for all patterns together. A large
	// system has about so many remote-enabled functions.
	maxAskedNames = 60_000
	// maxFacts bounds the functions whose texts are kept in memory.
	maxFacts = 500
	// maxFactsOfOneUser takes its place for each of many users.
	maxFactsOfOneUser = 20
)

// Catalog knows the functions of one system. It is safe for concurrent use.
type Catalog struct {
	config Config
	stored atomic.Pointer[stored]
	// rights has one entry, which says where the user's catalogue is on the shelf.
	rights *cache.Cache[string]
	// namesCache holds SAP's answers to name patterns, and facts those about interfaces.
	namesCache *cache.Cache[[]index.Function]
	facts      *cache.Cache[*facts]
	// confirmations has the latest full check of each function that is called in a series.
	confirmations *cache.Cache[*confirmation]

	background context.Context
	cancel     context.CancelFunc
	work       sync.WaitGroup

	// refused has the name of each optional source that SAP would not serve.
	refused sync.Map

	mu sync.Mutex
	// backgroundSync is the latest sync that was started in the background.
	backgroundSync *syncJob
}

// New returns a catalog. It does no I/O.
func New(config Config) *Catalog {
	dir, mostFacts := config.Dir, maxFacts
	if config.Shelf != nil {
		// Nothing is ever stored in this folder. See [Catalog.findOnShelf].
		dir, mostFacts = filepath.Join(config.Shelf.dir, "rights-unknown"), maxFactsOfOneUser
	}
	c := &Catalog{
		config: config, rights: cache.New[string](rightsTTL, 1),
		namesCache:    cache.NewWeighted(config.TTL, maxAskedNames, func(found []index.Function) int { return len(found) }),
		facts:         cache.New[*facts](config.TTL, mostFacts),
		confirmations: cache.New[*confirmation](time.Minute, mostSeries),
	}
	c.stored.Store(newStored(dir))
	c.background, c.cancel = context.WithCancel(context.Background())
	return c
}

// Close stops the catalog's background work.
func (c *Catalog) Close() error {
	c.mu.Lock()
	c.cancel()
	c.mu.Unlock()
	c.work.Wait()
	if c.config.Shelf != nil {
		return nil
	}
	return c.index().Close()
}

// inBackground starts work that [Catalog.Close] waits for. After Close, it does nothing.
func (c *Catalog) inBackground(work func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.background.Err() == nil {
		c.work.Go(work)
	}
}

// Function returns the interface that a call needs. The name must be in upper case.
func (c *Catalog) Function(ctx context.Context, name string) (f *rfc.Function, err error) {
	if name == "" || rfc.Units(name) > longestName {
		return nil, rfc.Invalid("function_name", "must be the name of a function module, of 1 to %d characters", longestName)
	}
	if f = c.config.Gate.CachedLayout(name); f != nil {
		return f, nil
	}
	err = c.config.Gate.Do(ctx, guard.Lookup(name), func(ctx context.Context) error {
		f, err = c.config.Gate.Lookups().Describe(ctx, name)
		if !rfc.HasKey(err, rfc.KeyFunctionNotFound) {
			return err
		}
		hint := "Find it with search_rfc_functions, which also takes plain words."
		if similar := c.similar(ctx, name); len(similar) > 0 {
			hint = "Did you mean " + strings.Join(similar, " or ") + "? If not, use search_rfc_functions."
		}
		return fault.New(fault.NotFound, "SAP has no function module %s", name).WithHint("%s", hint)
	})
	return f, err
}

// isRefusedBySAP reports whether SAP answered that it lacks something or will not give it
// to this user. It is false if SAP did not answer at all.
func isRefusedBySAP(err error) bool {
	return rfc.Failed(err, rfc.FailureException) || rfc.Failed(err, rfc.FailureDump) ||
		rfc.Failed(err, rfc.FailureMessage) || fault.Is(err, fault.InvalidArgument)
}

// readOptional reads a source that we can do without, and reports whether SAP served it. A
// refusal may leave a short dump in SAP, so a refused source is not asked again until a
// refresh.
func (c *Catalog) readOptional(source string, read func() error) (bool, error) {
	if _, refused := c.refused.Load(source); refused {
		return false, nil
	}
	err := read()
	if err == nil || !isRefusedBySAP(err) {
		return err == nil, err
	}
	// INTERNAL_ERROR is about one damaged type. The source may well serve the next.
	if !rfc.HasKey(err, "INTERNAL_ERROR") {
		c.refused.Store(source, true)
	}
	return false, nil
}
