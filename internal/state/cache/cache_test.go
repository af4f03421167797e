package cache_test

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rfcmcp/rfc-mcp/internal/state/cache"
	"github.com/rfcmcp/rfc-mcp/rfc"
)

// slowly returns a load that takes a second.
func slowly(value int, err error) func(context.Context) (int, error) {
	return func(context.Context) (int, error) {
		time.Sleep(time.Second)
		return value, err
	}
}

func expect(t *testing.T, c *cache.Cache[int], offered, want int) {
	t.Helper()
	if got, err := c.Get(t.Context(), "key", slowly(offered, nil)); got != want || err != nil {
		t.Errorf("got %d and %v, want %d", got, err, want)
	}
}

// startLoad returns once the load is running.
func startLoad(t *testing.T, c *cache.Cache[int], value int, err error) {
	go func() { _, _ = c.Get(t.Context(), "key", slowly(value, err)) }()
	synctest.Wait()
}

// Each of these tests also fails if the cache leaves a goroutine behind.

func TestAValueExpiresEvenWhileItIsUsed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := cache.New[int](time.Minute, 1)
		expect(t, c, 1, 1)
		time.Sleep(59 * time.Second)
		expect(t, c, 2, 1)
		time.Sleep(2 * time.Second)
		expect(t, c, 3, 3)

		keepsNothing := cache.New[int](0, 1)
		expect(t, keepsNothing, 1, 1)
		expect(t, keepsNothing, 2, 2)
	})
}

func TestCallersShareALoadButNotItsError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := cache.New[int](time.Minute, 1)
		startLoad(t, c, 1, nil)
		expect(t, c, 2, 1)
		c.Forget("key")
		startLoad(t, c, 3, errors.New("failed"))
		expect(t, c, 4, 4)
	})
}

func TestACallerCanStopWaiting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := cache.New[int](time.Minute, 1)
		startLoad(t, c, 1, nil)
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		if _, err := c.Get(ctx, "key", slowly(2, nil)); !rfc.NotSent(err) {
			t.Errorf("got %v", err)
		}
		expect(t, c, 3, 1)
	})
}

func TestAValueThatIsForgottenWhileItLoadsIsNotKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := cache.New[int](time.Minute, 1)
		for _, forget := range []func(){func() { c.Forget("key") }, c.Clear} {
			startLoad(t, c, 1, nil)
			forget()
			time.Sleep(2 * time.Second)
			if value, found := c.Peek("key"); found {
				t.Errorf("%d was kept", value)
			}
		}
	})
}

func TestTheWeightsStayWithinTheBound(t *testing.T) {
	c := cache.NewWeighted(time.Hour, 100, func(weight int) int { return weight })
	for range 2 { // The second round shows that Clear frees the room.
		for i := range 98 {
			c.Set(strconv.Itoa(i), 30)
		}
		var kept []int
		for i := range 98 {
			if _, found := c.Peek(strconv.Itoa(i)); found {
				kept = append(kept, i)
			}
		}
		if !slices.Equal(kept, []int{95, 96, 97}) {
			t.Errorf("it kept %v", kept)
		}
		c.Clear()
	}
	c.Set("too heavy", 101)
	if _, found := c.Peek("too heavy"); found {
		t.Error("it kept a value that is heavier than all may be")
	}
}
