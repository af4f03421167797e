package guard

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/rfcmcp/rfc-mcp/guard/internal/metadata"
	"github.com/rfcmcp/rfc-mcp/rfc"
)

// Describe returns the interface that read gives, for a call that is about to be
// checked. If the function is new to the gate, the look-ups for that check start
// at once, and go on while the caller builds the request. The caller must call
// wait when the request is built, or when it gives up.
//
// If a look-up fails, the check repeats it.
func (g *Gate) Describe(
	ctx context.Context, name string, write bool, read func(context.Context, string) (*rfc.Function, error),
) (iface *rfc.Function, wait func(), err error) {
	if _, isKnown := g.functions.Peek(name); isKnown || g.config.TTL <= 0 {
		iface, err = read(ctx, name)
		return iface, func() {}, err
	}
	f := byName(name)
	readOnce := sync.OnceValues(func() (*rfc.Function, error) {
		// The SDK reads one interface at a time. That of the table reader goes first,
		// because three look-ups wait for it, and each needs the answer of the last.
		if g.config.User.Pool != nil && g.needsPackage(f) {
			if _, err := g.config.User.Pool.Describe(ctx, g.TableReader()); metadata.IgnoreRefusal(err) != nil {
				return nil, err
			}
		}
		return read(ctx, name)
	})
	var lookups sync.WaitGroup
	lookups.Go(func() {
		_, _ = g.functions.Get(ctx, name, func(ctx context.Context) (*function, error) { return g.examine(ctx, f, readOnce) })
	})
	if write {
		lookups.Go(func() { g.checkDriver(ctx) })
		lookups.Go(func() {
			// A server has mostly posted before. A command never has.
			if g.checkProduction(ctx).isAllowed && g.config.ShortLived && g.config.User.Transactions != nil {
				g.config.User.Transactions.Prepare(ctx)
			}
		})
	}
	iface, err = readOnce()
	return iface, lookups.Wait, err
}

// classify returns all that the checks need to know about a function. That is
// worked out once for each version of the interface, in a load that all requests share.
func (g *Gate) classify(ctx context.Context, iface *rfc.Function) (function, error) {
	load := func(ctx context.Context) (*function, error) { return g.examine(ctx, byInterface(iface), nil) }
	f, err := g.functions.Get(ctx, iface.Name, load)
	if err == nil && f.iface != iface {
		// That answer is about another version of the interface. The next request fills the cache again.
		g.functions.Forget(iface.Name)
		f, err = load(ctx)
	}
	if err != nil {
		return function{}, err
	}
	return *f, nil
}

// examine asks SAP about a function. The package depends only on the name, so it is
// looked up beside the rest. readInterface is called only if f has no interface yet.
func (g *Gate) examine(ctx context.Context, f function, readInterface func() (*rfc.Function, error)) (*function, error) {
	withPackage := f
	var packageErr error
	var other sync.WaitGroup
	other.Go(func() { packageErr = g.addPackage(ctx, &withPackage) })
	defer other.Wait()

	if f.iface == nil {
		iface, err := readInterface()
		if err != nil {
			return nil, err
		}
		f = byInterface(iface)
	}
	wasCustom := f.isCustom()
	types, err := g.fieldTypes(ctx, &f)
	other.Wait()
	if err := cmp.Or(packageErr, err); err != nil {
		return nil, err
	}
	f.pkg, f.Sensitive = withPackage.pkg, cmp.Or(f.Sensitive, withPackage.Sensitive)
	if f.isCustom() && !wasCustom {
		// It has the name of one of SAP's BAPIs, but it is in a package of the site.
		types, err = g.fieldTypes(ctx, &f)
	}
	f.saysChange, f.typedAccounts = SaysChange(f.Name), types.Accounts
	if types.IsPersonnel {
		f.MarkPersonnel(hasPersonnelNumber)
	}
	return &f, err
}

// needsPackage reports whether a function's package could change a decision under this policy.
func (g *Gate) needsPackage(f function) bool {
	return g.Policy().mayWriteCode() || g.personnelMatters(f)
}

// addPackage adds what follows from a function's package and its application component.
func (g *Gate) addPackage(ctx context.Context, f *function) error {
	if !g.needsPackage(*f) {
		return nil
	}
	if g.personnelMatters(*f) {
		components, err := g.metadata.PersonnelComponents(ctx, f.Name)
		if err := f.noteIfNotTold(err); err != nil {
			return err
		}
		if component := components[f.Name]; component != "" {
			f.MarkPersonnel("its application component is " + component)
		}
	}
	packages, err := g.metadata.Packages(ctx, f.Name)
	f.pkg = packages[f.Name]
	return metadata.IgnoreRefusal(err)
}

// fieldTypes returns what only the dictionary's types of the fields reveal. For
// SAP's BAPIs it looks only at the scalar parameters. Their structures are many,
// and the lists know the names that SAP gives to their fields.
func (g *Gate) fieldTypes(ctx context.Context, f *function) (types metadata.FieldTypes, err error) {
	if f.isCustom() && !f.reader.ObeysFields && !g.isTrusted(f) {
		types, err = g.metadata.FieldTypes(ctx, f.iface)
	} else if g.personnelMatters(*f) {
		types.IsPersonnel, err = g.metadata.HasPersonnelNumber(ctx, f.iface)
	}
	return types, f.noteIfNotTold(err)
}

// noteIfNotTold makes the function sensitive after [metadata.ErrNotTold]. It returns any other error.
func (f *function) noteIfNotTold(err error) error {
	if !errors.Is(err, metadata.ErrNotTold) {
		return err
	}
	f.Sensitive = cmp.Or(f.Sensitive, metadata.NotToldWhy)
	return nil
}
