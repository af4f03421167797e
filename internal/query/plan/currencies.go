package plan

import (
	"errors"
	"slices"

	"github.com/rfcmcp/rfc-mcp/internal/query/syntax"
)

// The currency of an amount may be in another table, as that of BSEG-DMBTR is in T001. If
// the row has that table's key, the table is joined for the statement. If not, the amount
// stays as stored.

// errOtherRow means that the statement joins the table with a currency, but not by the
// amount's own key. A join of items to their clearing documents does that.
var errOtherRow = errors.New("the joined row may not be the one with the amount's currency")

// currencySource says that the amounts of one source have their currency in another.
type currencySource struct {
	amounts, currencies *Source
	keys                []string
}

// linkedSource returns the source that has the currency of an amount, or nil if the row does
// not lead to it. joined are the statement's own uses of that table.
func (b *binder) linkedSource(amount *Column, joined []*Source, sc *scope) *Source {
	for _, known := range sc.currencies {
		isVisible := known.currencies.ForCurrency || slices.Contains(joined, known.currencies)
		if known.amounts == amount.Source && known.currencies.Table.Name == amount.Field.RefTable && isVisible {
			return known.currencies
		}
	}
	if b.err != nil {
		return nil
	}
	link, err := b.catalog.CurrencyLink(b.ctx, amount.Source.Table, amount.Field)
	if b.keep(err); link == nil {
		return nil
	}
	found := currencySource{amounts: amount.Source, keys: link.Keys}
	if len(joined) == 1 && !b.joinsAllCurrencies {
		found.currencies = joined[0]
	} else {
		found.currencies = &Source{ID: b.NewID(), Name: link.Table, Table: b.table(link.Table), Nullable: true, ForCurrency: true}
		*sc.selection.From.placeOf(amount.Source) = From{
			Join: syntax.LeftJoin, Left: &From{Source: amount.Source}, Right: &From{Source: found.currencies}, On: b.keyEqualities(found),
		}
	}
	sc.currencies = append(sc.currencies, found)
	return found.currencies
}

func (b *binder) keyEqualities(s currencySource) (equalities []*Expr) {
	for _, name := range s.keys {
		theirs, own := b.columnsNamed(s.currencies, name), b.columnsNamed(s.amounts, name)
		if b.err == nil {
			equalities = append(equalities, NewCondition("=", theirs[0].Expr(), own[0].Expr()))
		}
	}
	return equalities
}

// namedSources lists the sources that the statement itself names.
func (f *From) namedSources() []*Source {
	return slices.DeleteFunc(f.Sources(), func(s *Source) bool { return s.ForCurrency })
}

// placeOf returns the part of f that is only this source.
func (f *From) placeOf(s *Source) *From {
	switch {
	case f.Source != nil:
		return f
	case slices.Contains(f.Left.Sources(), s):
		return f.Left.placeOf(s)
	default:
		return f.Right.placeOf(s)
	}
}

// checkCurrencySources makes sure that the statement's own joins lead to the right currencies.
func (b *binder) checkCurrencySources(sc *scope) {
	c := unitChecker{b, sc.query, sc.selection}
	for _, s := range sc.currencies {
		for _, e := range b.keyEqualities(s) {
			if !c.isSame(e.Args[0], e.Args[1]) && !c.isSame(e.Args[1], e.Args[0]) {
				b.keep(errOtherRow)
			}
		}
	}
}

// nameForAdvice names a currency or unit so that a caller can add it to the statement.
func (c *Column) nameForAdvice() string {
	if c.Source.ForCurrency {
		return c.Name + " (join " + c.Source.Name + " for it)"
	}
	return c.Name
}
