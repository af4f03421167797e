// Package cache keeps values for a limited time, in a limited amount of memory.
//
//	types := cache.New[*Type](time.Hour, 1000)
//	t, err := types.Get(ctx, name, func(ctx context.Context) (*Type, error) {
//		return readFromSAP(ctx, name)
//	})
//
// Callers who want the same key at the same time share one load. An error is
// never kept. A full cache drops the value that was used longest ago. A cache
// starts no goroutine, so it need not be closed.
//
// All caches of the process also have one bound together. Past it, those that
// were used longest ago are emptied. So a value may be gone at any time.
package cache

import (
	"context"
	"sync"
	"time"

	"github.com/jellydator/ttlcache/v3"

	"github.com/rfcmcp/rfc-mcp/rfc"
)

// Cache maps texts to values. It is safe for concurrent use.
type Cache[V any] struct {
	ttl    time.Duration
	values *ttlcache.Cache[string, V]
	weigh  func(V) int
	// A weight counts scale times in total. With a scale of 0 the cache is left out.
	scale  int
	total  *total
	member *member

	mu sync.Mutex
	// loads are those that are running. The library can share loads too, but it
	// does not let a caller stop waiting, and it keeps a value that was forgotten
	// while it was being loaded.
	loads map[string]*load[V]
}

// load is one call of a load function. Its fields are set before done is closed.
type load[V any] struct {
	done      chan struct{}
	value     V
	succeeded bool
}

// New returns a cache that keeps at most maxEntries values, each for ttl.
// With a ttl of zero it keeps nothing.
func New[V any](ttl time.Duration, maxEntries int) *Cache[V] {
	// The larger its values, the fewer a cache is made for. So a full one is taken to have this weight.
	const weightWhenFull = 20_000
	// A cache of a few values, such as the role of a client, is too small to matter.
	const fewValues = 10
	c := NewWeighted(ttl, maxEntries, func(V) int { return 1 })
	c.scale = 0
	if maxEntries > fewValues {
		c.scale = max(weightWhenFull/maxEntries, 1)
	}
	return c
}

// NewWeighted is [New] for values that differ much in size, such as lists. The
// weights of all values together stay within maxWeight. Each counts as at least 1.
// A weight is a number of fields, rows or names.
func NewWeighted[V any](ttl time.Duration, maxWeight int, weigh func(V) int) *Cache[V] {
	cost := func(item ttlcache.CostItem[string, V]) uint64 { return uint64(max(weigh(item.Value), 1)) }
	values := ttlcache.New(
		ttlcache.WithMaxCost(uint64(max(maxWeight, 1)), cost), // The library takes 0 to mean no limit.
		ttlcache.WithDisableTouchOnHit[string, V](),
	)
	c := &Cache[V]{ttl: ttl, values: values, weigh: weigh, scale: 1, total: allCaches, loads: map[string]*load[V]{}}
	c.member = &member{weigh: c.weightInTotal, clear: c.Clear}
	return c
}

// weightInTotal also frees the values that have expired, which an unused cache would keep.
func (c *Cache[V]) weightInTotal() (weight int) {
	c.values.DeleteExpired()
	for _, item := range c.values.Items() {
		weight += int(item.Cost())
	}
	return weight * c.scale
}

// countInTotal must be called without the lock, after a value was stored.
func (c *Cache[V]) countInTotal(value V) {
	if c.scale > 0 && c.ttl > 0 {
		c.total.noteGrowth(c.member, max(c.weigh(value), 1)*c.scale)
	}
}

// Get returns the value for key. It calls read if the value is missing or too old.
func (c *Cache[V]) Get(ctx context.Context, key string, read func(context.Context) (V, error)) (V, error) {
	for {
		c.mu.Lock()
		if value, found := c.Peek(key); found {
			c.mu.Unlock()
			return value, nil
		}
		running := c.loads[key]
		if running == nil {
			own := &load[V]{done: make(chan struct{})}
			c.loads[key] = own
			c.mu.Unlock()
			value, err := c.run(ctx, key, own, read)
			if err == nil {
				c.countInTotal(value)
			}
			return value, err
		}
		c.mu.Unlock()

		select {
		case <-running.done:
			if running.succeeded {
				return running.value, nil
			}
			// That load may have failed only because its caller left, so try again.
		case <-ctx.Done():
			var none V
			return none, rfc.Interrupted(ctx, true)
		}
	}
}

func (c *Cache[V]) run(ctx context.Context, key string, own *load[V], read func(context.Context) (V, error)) (V, error) {
	// This is deferred so that the other callers do not wait forever after a panic.
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		close(own.done)
		if c.loads[key] != own {
			return // The key was forgotten meanwhile, so the value may be out of date.
		}
		delete(c.loads, key)
		if own.succeeded {
			c.store(key, own.value)
		}
	}()
	value, err := read(ctx)
	own.value, own.succeeded = value, err == nil
	return value, err
}

// Peek returns the value for key if the cache has it. It never waits for a load.
func (c *Cache[V]) Peek(key string) (value V, found bool) {
	if item := c.values.Get(key); item != nil {
		c.total.noteUse(c.member)
		return item.Value(), true
	}
	return value, false
}

// Set stores a value. It wins over a load of the same key that is running.
func (c *Cache[V]) Set(key string, value V) {
	c.mu.Lock()
	delete(c.loads, key)
	c.store(key, value)
	c.mu.Unlock()
	c.countInTotal(value)
}

// store also frees the values that have expired, since no goroutine does that.
func (c *Cache[V]) store(key string, value V) {
	c.values.DeleteExpired()
	if c.ttl > 0 {
		c.values.Set(key, value, c.ttl)
	}
}

// Forget drops the value for key. A load that is running will not be kept.
func (c *Cache[V]) Forget(key string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.loads, key)
	c.values.Delete(key)
}

// Clear forgets every key.
func (c *Cache[V]) Clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	clear(c.loads)
	// The library's DeleteAll would go on counting the weights of the deleted values.
	for _, key := range c.values.Keys() {
		c.values.Delete(key)
	}
	c.values.DeleteExpired()
}
