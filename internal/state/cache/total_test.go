package cache

import (
	"context"
	"runtime"
	"strconv"
	"sync"
	"testing"
	"time"
)

func newIn(all *total) *Cache[int] {
	c := NewWeighted(time.Hour, 100, func(weight int) int { return weight })
	c.total = all
	return c
}

func weightOf(caches []*Cache[int]) (weight int) {
	for _, c := range caches {
		weight += c.weightInTotal()
	}
	return weight
}

func TestManyCachesStayWithinTheTotalAndTheBusyOnesKeepTheirValues(t *testing.T) {
	all := &total{maxWeight: 1000}
	busy, small := newIn(all), New[int](time.Hour, 1)
	small.total = all
	busy.Set("key", 30)
	small.Set("key", 1)
	caches := []*Cache[int]{busy}
	for range 200 {
		c := newIn(all)
		caches = append(caches, c)
		c.Set("set", 20)
		_, _ = c.Get(t.Context(), "loaded", func(context.Context) (int, error) { return 20, nil })
		if _, found := busy.Peek("key"); !found || weightOf(caches) > all.maxWeight {
			t.Fatalf("%d caches weigh %d, and the busy one has its value: %t", len(caches), weightOf(caches), found)
		}
	}
	if _, found := small.Peek("key"); !found || weightOf(caches) < 800 {
		t.Errorf("too much was dropped: %d is left, and the small cache has its value: %t", weightOf(caches), found)
	}
}

func TestCachesThatWereEmptiedAreCountedWhenTheyFillAgain(t *testing.T) {
	all := &total{maxWeight: 1000}
	var caches []*Cache[int]
	var callers sync.WaitGroup
	for range 50 {
		c := newIn(all)
		caches = append(caches, c)
		callers.Go(func() {
			for i := range 200 {
				c.Set(strconv.Itoa(i), 10)
			}
		})
	}
	callers.Wait()
	if weight := weightOf(caches); weight > all.maxWeight {
		t.Errorf("they weigh %d", weight)
	}
}

func TestTheTotalKeepsNoCacheAlive(t *testing.T) {
	all := &total{maxWeight: 1000}
	newIn(all).Set("key", 1)
	runtime.GC()
	if all.members[0].Value() != nil {
		t.Error("a cache that nobody uses is still in memory")
	}
}
