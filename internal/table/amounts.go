package table

import (
	"context"
	"slices"
	"strings"

	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/ddic"
)

// AsStored ends the name of a column whose amounts are not real ones. Rows are passed on
// without the notes of their result, so the name itself has to say this.
const AsStored = "_AS_STORED"

// AsStoredHint explains such a column.
const AsStoredHint = "A column that ends in " + AsStored + " is the real amount only in a currency with two decimals: 1500.00 means 150000 in JPY."

// amount says where the currency of a real amount is. One of the two fields is set.
type amount struct {
	// own is the currency column of the same row.
	own    *ddic.Field
	linked *linkedCurrencies
}

// withoutAsStored returns the query with the dictionary's names of its columns, and notes
// the amounts that it asks for as stored.
func (r *Reader) withoutAsStored(q Query) Query {
	cut := func(given string) (string, bool) {
		name, hasSuffix := strings.CutSuffix(rfc.Name(given), AsStored)
		f := r.layout.Field(name)
		if !hasSuffix || f == nil || f.DataType != "CURR" || r.layout.Field(name+AsStored) != nil {
			return given, false
		}
		r.storedAmounts = appendOnce(r.storedAmounts, name)
		return name, true
	}
	q.Fields, q.Where = slices.Clone(q.Fields), slices.Clone(q.Where)
	for i, name := range q.Fields {
		q.Fields[i], _ = cut(name)
	}
	for i, c := range q.Where {
		q.Where[i].Field, q.Where[i].asStored = cut(c.Field)
	}
	return q
}

// prepareAmounts finds the currency of each amount that is shown or compared. It notes
// the amounts that have to stay as they are stored.
func (r *Reader) prepareAmounts(ctx context.Context, conditions []Condition) error {
	used := namesOf(r.shown)
	for _, c := range conditions {
		used = append(used, rfc.Name(c.Field))
	}
	r.amounts = map[*ddic.Field]*amount{}
	// A table may have a hundred amounts, in a few currencies.
	found := map[ddic.Reference]*amount{}
	for i := range r.layout.Fields {
		f := &r.layout.Fields[i]
		if f.DataType != "CURR" || !slices.Contains(used, f.Name) || slices.Contains(r.storedAmounts, f.Name) {
			continue
		}
		a, err := r.findCurrency(ctx, f, found)
		if a != nil && r.currencies == nil {
			r.currencies, err = r.service.Currencies(ctx)
		}
		switch {
		case err != nil:
			return err
		case a == nil || r.currencies == nil:
			r.storedAmounts = append(r.storedAmounts, f.Name)
			r.hints = appendOnce(r.hints, r.whyStored(f, a != nil))
		default:
			r.amounts[f] = a
		}
	}
	for i, c := range r.shown {
		if c.amount = r.amounts[c.ddic]; c.amount != nil {
			r.readCurrencyOf(c)
		} else if c.ddic.DataType == "CURR" {
			r.Columns[i].Name += AsStored
		}
	}
	return nil
}

// findCurrency returns nil if the amount's currency cannot be known.
func (r *Reader) findCurrency(ctx context.Context, f *ddic.Field, found map[ddic.Reference]*amount) (*amount, error) {
	if f.Decimals != ddic.UsualDecimals {
		return nil, nil
	}
	if own := r.layout.Field(f.RefField); f.RefTable == r.Table && own != nil {
		return &amount{own: own}, nil
	}
	reference := ddic.Reference{Type: f.RefTable, Field: f.RefField}
	if a, isKnown := found[reference]; isKnown {
		return a, nil
	}
	link, err := r.service.FindCurrencyLink(ctx, r.layout, f)
	if link == nil || slices.ContainsFunc(link.Keys, r.secrets.Has) {
		found[reference] = nil
		return nil, err
	}
	l := &linkedCurrencies{CurrencyLink: link}
	for _, name := range link.Keys {
		l.columns = append(l.columns, r.column(r.layout.Field(name)))
	}
	r.links, found[reference] = append(r.links, l), &amount{linked: l}
	return found[reference], nil
}

func (r *Reader) whyStored(f *ddic.Field, hasCurrency bool) string {
	switch {
	case hasCurrency:
		return "Amounts are as stored, because the SAP user cannot read TCURX."
	case f.Decimals != ddic.UsualDecimals || f.RefTable == "":
		return "The dictionary does not tell the real amount of " + f.Name + "."
	default:
		return "Amounts in the currency " + f.RefTable + "-" + f.RefField + " are as stored, because " +
			f.RefTable + " may not be read, or the row lacks its key."
	}
}

// readCurrencyOf adds to the read the columns that tell an amount's currency.
func (r *Reader) readCurrencyOf(c *column) {
	if c.amount.own != nil {
		c.currency = r.column(c.amount.own)
		c.currency.needed = true
		return
	}
	c.amount.linked.isShown = true
	for _, key := range c.amount.linked.columns {
		key.needed = true
	}
}

// lookUpCurrencies reads the currencies that the records have in other tables.
func (r *Reader) lookUpCurrencies(ctx context.Context, records []record) error {
	for _, l := range r.links {
		if !l.isShown && l.compared == nil {
			continue
		}
		if err := l.lookUp(ctx, r.service, records); err != nil {
			return err
		}
		if err := l.checkCompared(records); err != nil {
			return err
		}
	}
	return nil
}

// realAmount returns a cell that is not valid if the amount's currency was not found.
func (r *Reader) realAmount(c *column, rec record) Cell {
	stored := rec[c.index]
	var currency Cell
	if l := c.amount.linked; l != nil {
		currency = l.currencyOf(rec)
	} else {
		currency = rec[c.currency.index]
	}
	if !currency.Valid && !isZero(stored.String) {
		r.hints = appendOnce(r.hints, c.Name+" is null where its currency was not found. "+c.Name+AsStored+" has the stored number.")
		return Cell{}
	}
	return Cell{String: ddic.RealAmount(stored.String, r.currencies.Decimals(currency.String)), Valid: true}
}

func isZero(number string) bool { return strings.Trim(number, "-0.") == "" }
