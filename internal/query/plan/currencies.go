package plan

import (
	"errors"
	"slices"
	"strings"

	"github.com/rfcmcp/rfc-mcp/internal/query/calc"
	"github.com/rfcmcp/rfc-mcp/internal/query/syntax"
	"github.com/rfcmcp/rfc-mcp/internal/table"
)

// The currency of an amount may be in another table, as that of BSEG-DMBTR is in T001. If
// the row has that table's key, the table is joined for the statement. If not, the amount
// stays as stored, and so is all that is computed from it.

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

// isStored reports whether a value is computed from an amount that is not made real.
func isStored(e *Expr) bool {
	switch {
	case e.Class == calc.Condition || (e.Op == Aggregate && e.Value == "COUNT"):
		return false
	case e.Column != nil:
		return e.Column.isStored
	case e.Op == Scalar:
		return e.Query.hasStoredResult(0)
	default:
		return slices.ContainsFunc(e.Args, isStored)
	}
}

func (q *Query) hasStoredResult(i int) bool {
	return slices.ContainsFunc(q.Selections, func(s *Selection) bool { return isStored(s.Items[i]) })
}

func markStoredResults(q *Query) {
	for i, r := range q.Results {
		if q.hasStoredResult(i) && !strings.HasSuffix(r.Name, table.AsStored) {
			q.Results[i].Name += table.AsStored
		}
	}
}

// checkStoredOperands refuses to compare a stored amount with a number, which the caller
// would take for a real amount, or to add the two.
func (c unitChecker) checkStoredOperands(e *Expr) {
	isAmount := func(x *Expr) bool { return x.Money && isStored(x) }
	isNumber := func(x *Expr) bool { return x.Op == Literal && !x.IsZero() }
	if i := slices.IndexFunc(e.Args, isAmount); i >= 0 && slices.ContainsFunc(e.Args, isNumber) {
		c.fail("cannot compare or combine %s with a number, because its currency or that currency's decimals are not known. "+
			"Join the table with its currency, or write WITHOUT_UNIT(x) for the stored number, which is 1500.00 for 150000 JPY", describe(e.Args[i]))
	}
}
