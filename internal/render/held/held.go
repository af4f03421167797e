// Package held keeps results that were too large to return, so that their
// caller can page through them without calling SAP again.
package held

import (
	"crypto/rand"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rfcmcp/rfc-mcp/internal/errtext"
	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/fault"
)

const (
	// TTL is how long a result is kept after its last use.
	TTL = 15 * time.Minute
	// Capacity is the memory that all held results share.
	Capacity = 256 << 20
)

// SampleID is as long as the id of a held result. It stands in for one while an answer is measured.
var SampleID = newID()

func newID() string { return "res_" + strings.ToLower(rand.Text()) }

// Result is the output of one call.
type Result struct {
	Function *rfc.Function
	Out      rfc.Params
	// Amounts is by the name of the parameter.
	Amounts map[string]AmountNotes
}

type entry struct {
	Result
	id, caller string
	size       int
	timer      *time.Timer
}

// Store holds results in memory. The zero value is ready to use.
type Store struct {
	mu sync.Mutex
	// entries are in order of last use.
	entries []*entry
	size    int
}

// Hold keeps a result for its caller and returns its id, or "" if it alone
// is larger than [Capacity].
func (s *Store) Hold(caller string, r Result) string {
	const overhead = 4 << 10
	e := &entry{Result: r, id: newID(), caller: caller, size: overhead}
	for _, v := range r.Out {
		e.size += len(v.Text) + v.Table.Size()
	}
	if e.size > Capacity {
		return ""
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.size+e.size > Capacity {
		s.drop(s.toEvict(e))
	}
	s.entries, s.size = append(s.entries, e), s.size+e.size
	e.timer = time.AfterFunc(TTL, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.drop(e)
	})
	return e.id
}

// toEvict picks the result that has to make room for the next one. It is the least
// recently used result of the caller who would hold most, so that no caller pushes
// out the results of one who holds less.
func (s *Store) toEvict(next *entry) *entry {
	sizes := map[string]int{next.caller: next.size}
	for _, e := range s.entries {
		sizes[e.caller] += e.size
	}
	return slices.MaxFunc(s.entries, func(a, b *entry) int { return sizes[a.caller] - sizes[b.caller] })
}

func (s *Store) drop(e *entry) {
	if i := slices.Index(s.entries, e); i >= 0 {
		e.timer.Stop()
		s.entries, s.size = slices.Delete(s.entries, i, i+1), s.size-e.size
	}
}

// DropAll drops the caller's results.
func (s *Store) DropAll(caller string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, e := range slices.Clone(s.entries) {
		if e.caller == caller {
			s.drop(e)
		}
	}
}

// Get returns one of the caller's results.
func (s *Store) Get(caller, id string) (Result, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(s.entries, func(e *entry) bool { return e.id == id && e.caller == caller })
	if i < 0 {
		return Result{}, fault.New(fault.NotFound, "you have no held result %q", errtext.Clip(id)).
			WithHint("A result is held for %.0f minutes after its last use, by the server process that got it. "+
				"Repeat a read to get it again; never repeat a write for that.", TTL.Minutes())
	}
	e := s.entries[i]
	s.entries = append(slices.Delete(s.entries, i, i+1), e)
	e.timer.Reset(TTL)
	return e.Result, nil
}
