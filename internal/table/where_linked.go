package table

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/ddic"
	"github.com/rfcmcp/rfc-mcp/rfc/readtable/filter"
)

// The table reader cannot join. So to compare an amount whose currency is in another table,
// we first ask that table which of its keys have an unusual currency, such as the company
// codes that keep their books in yen. The filter then names these keys.
//
// A row whose key the other table lacks cannot be compared, and the read is refused when it
// meets one. If the other table has few keys, the filter lets all such rows through for that.

// maxKeysInFilter keeps such a filter within what databases accept.
const maxKeysInFilter = 100

// prepareLink reads the keys that the conditions on a link's amounts need.
func (b *filterBuilder) prepareLink(ctx context.Context, l *linkedCurrencies) error {
	for _, c := range b.conditions {
		f := b.layout.Field(rfc.Name(c.Field))
		if a := b.amounts[f]; a != nil && a.linked == l && c.dependsOnCurrency() {
			l.compared = append(l.compared, b.column(f))
		}
	}
	if l.compared == nil {
		return nil
	}
	for _, c := range slices.Concat(l.compared, l.columns) {
		c.needed = true
	}
	onKeys := b.conditionsOn(l.Keys)
	if err := b.readKeys(ctx, l, onKeys); err != nil {
		return err
	}
	cannotBeNamed := func(k key) bool { return !l.columns.canFilterBy(k) }
	areFew := l.unusual != nil
	l.hasAll = areFew && !slices.ContainsFunc(l.all, cannotBeNamed)
	if l.hasAll {
		return nil
	}
	hasUnusualCurrency := filter.In(l.Currency, slices.Sorted(maps.Keys(b.currencies))...)
	return b.readKeys(ctx, l, filter.And(hasUnusualCurrency, onKeys))
}

// conditionsOn returns the filter of those conditions that are on the named columns.
func (b *filterBuilder) conditionsOn(names []string) filter.Filter {
	var parts []filter.Filter
	for _, c := range b.conditions {
		if !slices.Contains(names, rfc.Name(c.Field)) {
			continue
		}
		// Its mistakes and hints are reported when the read's own filter is built.
		quiet := &filterBuilder{Reader: &Reader{layout: b.layout}, problems: &rfc.InvalidError{}}
		if part := quiet.condition(c, ""); quiet.problems.Err() == nil {
			parts = append(parts, part)
		}
	}
	return filter.And(parts...)
}

// readKeys notes the keys of the other table that match. It notes none if they are too many.
func (b *filterBuilder) readKeys(ctx context.Context, l *linkedCurrencies, where filter.Filter) error {
	var all []key
	found, unusual := map[string]Cell{}, map[int][]key{}
	scanned, err := l.scan(ctx, b.service, where, maxKeysInFilter, func(k key, currency string) {
		all, found[k.id()] = append(all, k), Cell{String: currency, Valid: true}
		if decimals := b.currencies.Decimals(currency); decimals != ddic.UsualDecimals {
			unusual[decimals] = append(unusual[decimals], k)
		}
	})
	if err == nil && !scanned.More {
		l.all, l.found, l.unusual = all, found, unusual
	}
	return err
}

// linkedAmountFilter is [filterBuilder.amountFilter] for a currency in another table.
func (b *filterBuilder) linkedAmountFilter(f *ddic.Field, op string, operands []operand) filter.Filter {
	l, amounts := b.amounts[f].linked, b.parseAmounts(operands)
	if amounts == nil {
		return filter.Filter{}
	}
	if l.unusual == nil {
		b.problems.Add(operands[0].path, fmt.Sprintf("cannot be compared, because more than %d rows of %s have a currency without two decimals; "+
			"add conditions on its key, ask in SQL, or %s", maxKeysInFilter, l.Table, compareAsStored(f)))
		return filter.Filter{}
	}
	usual := []filter.Filter{amountColumn{f, ddic.UsualDecimals}.filter(op, amounts)}
	var others []filter.Filter
	for _, decimals := range slices.Sorted(maps.Keys(l.unusual)) {
		hasCurrency := l.columns.oneOf(l.unusual[decimals])
		usual = append(usual, filter.Not(hasCurrency))
		others = append(others, filter.And(hasCurrency, amountColumn{f, decimals}.filter(op, amounts)))
	}
	if l.hasAll {
		others = append(others, l.lacksCurrency(f))
	}
	return filter.Or(append(others, filter.And(usual...))...)
}

// lacksCurrency keeps the rows that have an amount other than zero, and none of the keys in l.all.
func (l *linkedCurrencies) lacksCurrency(amount *ddic.Field) filter.Filter {
	isNotZero := filter.Compare(amount.Name, "<>", "0.00")
	if l.all == nil {
		return isNotZero
	}
	return filter.And(isNotZero, filter.Not(l.columns.oneOf(l.all)))
}

// checkCompared refuses records of which it is not known whether they meet the conditions.
func (l *linkedCurrencies) checkCompared(records []record) error {
	for _, amount := range l.compared {
		for _, rec := range records {
			if !l.currencyOf(rec).Valid && !isZero(rec[amount.index].String) {
				return rfc.Invalid("where", "%s cannot be compared in a row whose currency is missing from %s; "+
					"leave such rows out with conditions on %s, or %s", amount.Name, l.Table, strings.Join(l.Keys, ", "), compareAsStored(amount.ddic))
			}
		}
	}
	return nil
}

func compareAsStored(f *ddic.Field) string {
	return "write " + f.Name + AsStored + " to compare the stored number, which is 1500.00 for 150000 JPY"
}
