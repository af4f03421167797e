package cache

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
	"weak"
)

// maxTotalWeight bounds all caches of the process together. A team server has caches for each
// of thousands of callers, so their own bounds add up to far too much.
//
// A weight of 1 stands for a field, a row or a name, which takes at most about 300 bytes.
const maxTotalWeight = 2_000_000

var allCaches = &total{maxWeight: maxTotalWeight}

// total bounds the weight of many caches. It does not follow each change. It weighs them all
// whenever they may have grown by a tenth of the bound, and then makes room for the next tenth.
type total struct {
	maxWeight int
	// clock orders the uses of the caches.
	clock atomic.Int64

	mu sync.Mutex
	// members does not keep a cache alive, so that none has to be closed.
	members []weak.Pointer[member]
	// added is the weight that was stored since the caches were last weighed.
	added int
}

// member is a cache as its total sees it.
type member struct {
	weigh    func() int
	clear    func()
	lastUsed atomic.Int64
	// isListed is guarded by the mutex of the total.
	isListed bool
}

func (t *total) noteUse(m *member) { m.lastUsed.Store(t.clock.Add(1)) }

// noteGrowth may clear caches, so its caller must not hold the lock of one.
func (t *total) noteGrowth(m *member, weight int) {
	t.noteUse(m)
	t.mu.Lock()
	defer t.mu.Unlock()
	if !m.isListed {
		t.members, m.isListed = append(t.members, weak.Make(m)), true
	}
	step := t.maxWeight / 10
	if t.added += weight; t.added >= step {
		t.added = 0
		t.shrinkTo(t.maxWeight - step)
	}
}

// shrinkTo clears the caches that were used longest ago, until the others weigh at most room.
func (t *total) shrinkTo(room int) {
	type use struct {
		*member
		at int64
	}
	var uses []use
	for _, pointer := range t.members {
		if m := pointer.Value(); m != nil {
			uses = append(uses, use{m, m.lastUsed.Load()})
		}
	}
	slices.SortFunc(uses, func(a, b use) int { return cmp.Compare(b.at, a.at) })
	t.members = nil
	for _, u := range uses {
		if room >= 0 {
			room -= u.weigh()
		}
		if u.isListed = room >= 0; u.isListed {
			t.members = append(t.members, weak.Make(u.member))
		} else {
			u.clear()
		}
	}
}
