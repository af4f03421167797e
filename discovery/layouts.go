package discovery

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/ddic"
	"github.com/rfcmcp/rfc-mcp/rfc/fault"
)

// CheckLayouts returns nil if the interfaces that the requests were built on are
// still SAP's. It compares all parameters, and the fields of those that are sent
// or read back. When nothing has changed, that takes one round trip.
//
// If an interface has changed, the error has the key [rfc.KeyLayoutChanged], and
// all that was cached about the function has been dropped. Any other error means
// that the check could not tell.
func (c *Catalog) CheckLayouts(ctx context.Context, requests ...*rfc.Request) error {
	if len(requests) == 0 {
		return nil
	}
	_, err := c.checkUses(ctx, usesOf(requests))
	return err
}

// checkUses also returns the names of the types that SAP has described. It returns none
// unless RFC_METADATA_GET alone has confirmed all uses.
func (c *Catalog) checkUses(ctx context.Context, uses []*interfaceUse) (types []string, err error) {
	var present map[string]*rfc.Function
	_, err = c.readOptional("RFC_METADATA_GET", func() (err error) {
		present, types, err = c.config.Dictionary.Interfaces(ctx, functionNames(uses), unusedTypes(uses))
		return err
	})
	if err != nil {
		return nil, err
	}
	var changed error
	for _, use := range uses {
		if f := present[use.function.Name]; f != nil && use.compare(f) == nil {
			continue
		}
		types = nil
		found, err := c.recheck(ctx, use)
		if err != nil {
			return nil, cmp.Or(changed, err)
		}
		if found != nil {
			c.dropLayout(ctx, use.function)
			changed = cmp.Or(changed, layoutChanged(use.function.Name, found))
		}
	}
	return types, changed
}

func layoutChanged(function string, found *difference) error {
	return &rfc.Error{
		Failure: rfc.FailureRejected, Key: rfc.KeyLayoutChanged,
		Text:   "the interface of " + function + " has changed in SAP: " + found.text,
		Remedy: "Read the interface again and repeat the call.",
	}
}

// recheck decides on a function that RFC_METADATA_GET has not confirmed. It asks
// the dictionary before the driver, because a refresh empties the SDK's cache
// for all functions, and cannot replace a type while any call uses it.
func (c *Catalog) recheck(ctx context.Context, use *interfaceUse) (*difference, error) {
	var present *rfc.Function
	_, err := c.readOptional("interfaces by DDIF_FIELDINFO_GET", func() (err error) {
		present, err = c.config.Dictionary.Interface(ctx, use.function.Name, use.parameters)
		if rfc.HasKey(err, rfc.KeyFunctionNotFound) {
			return nil // This says nothing about the next function.
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if present != nil {
		if found := use.compare(present); found == nil || found.certain {
			return found, nil
		}
	}
	present, err = c.describeAnew(ctx, use.function.Name)
	if fault.Is(err, fault.NotFound) {
		return &difference{text: "the function no longer exists"}, nil
	}
	if err != nil {
		return nil, err
	}
	return use.compare(present), nil
}

// describeAnew returns a description that the driver has read entirely after this moment.
// The driver keeps its cached types while calls use them, and the write that is being
// checked is such a call. So describeAnew asks again until those calls have ended.
func (c *Catalog) describeAnew(ctx context.Context, name string) (*rfc.Function, error) {
	const longestWait, longestPause = 5 * time.Minute, 500 * time.Millisecond
	asked := time.Now()
	c.config.Gate.RefreshLayout(name)
	for pause := time.Millisecond; time.Since(asked) < longestWait; pause = min(2*pause, longestPause) {
		f, err := c.Function(ctx, name)
		if err != nil || !f.AsOf.Before(asked) {
			return f, err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, rfc.Interrupted(ctx, true)
		}
	}
	return nil, fault.New(fault.Unavailable, "the interface of %s could not be checked, because other calls kept its types in use", name).
		WithHint("Try again when fewer calls are running.")
}

// dropLayout makes the next call of a function read everything about it from SAP.
func (c *Catalog) dropLayout(ctx context.Context, f *rfc.Function) {
	c.config.Gate.RefreshLayout(f.Name)
	c.facts.Forget(f.Name)
	c.forgetTypes(ctx, f, &facts{})
}

// interfaceUse is what some requests rely on in one interface.
type interfaceUse struct {
	function *rfc.Function
	// parameters are those that are sent or read back.
	parameters map[string]bool
}

func usesOf(requests []*rfc.Request) (uses []*interfaceUse) {
	byFunction := map[*rfc.Function]*interfaceUse{}
	for _, request := range requests {
		use := byFunction[request.Function]
		if use == nil {
			use = &interfaceUse{function: request.Function, parameters: map[string]bool{}}
			byFunction[request.Function], uses = use, append(uses, use)
		}
		for name := range request.In {
			use.parameters[name] = true
		}
		for _, output := range request.Out {
			use.parameters[output.Name] = true
		}
	}
	return uses
}

func functionNames(uses []*interfaceUse) (names []string) {
	for _, use := range uses {
		names = append(names, use.function.Name)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// unusedTypes lists the types that SAP need not describe.
func unusedTypes(uses []*interfaceUse) (names []string) {
	needed := map[*rfc.Type]bool{}
	var others []*rfc.Type
	for _, use := range uses {
		for i := range use.function.Parameters {
			p := &use.function.Parameters[i]
			if use.parameters[p.Name] {
				ddic.AddTypes(needed, p.Type)
			} else if p.Type != nil && p.Type.Name != "" {
				others = append(others, p.Type)
			}
		}
	}
	// A layout does not name the row of a table type, so any type that has the
	// fields of a needed one may be that row.
	neededTypes := slices.Collect(maps.Keys(needed))
	for _, t := range others {
		isNeeded := slices.ContainsFunc(neededTypes, func(other *rfc.Type) bool { return other.Name == t.Name || sameNames(other.Fields, t.Fields) })
		if !isNeeded && !slices.Contains(names, t.Name) {
			names = append(names, t.Name)
		}
	}
	return names
}
