package table

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/ddic"
	"github.com/rfcmcp/rfc-mcp/rfc/readtable/filter"
)

// The table reader cannot join. So to compare an amount whose currency is in another table,
// we first ask that table which of its keys have an unusual currency, such as the company
// codes that keep their books in yen. The filter then names these keys.

// maxUnusualKeys keeps such a filter within what databases accept.
const maxUnusualKeys = 100

// findUnusualKeys fills l.unusual if a condition needs it.
func (b *filterBuilder) findUnusualKeys(ctx context.Context, l *linkedCurrencies) error {
	isNeeded := false
	parts := []filter.Filter{filter.In(l.Currency, slices.Sorted(maps.Keys(b.currencies))...)}
	for _, c := range b.conditions {
		f := b.layout.Field(rfc.Name(c.Field))
		if a := b.amounts[f]; a != nil && a.linked == l && c.dependsOnCurrency() {
			isNeeded = true
		}
		if f != nil && slices.Contains(l.Keys, f.Name) {
			// Its mistakes and hints are reported when the read's own filter is built.
			quiet := &filterBuilder{Reader: &Reader{layout: b.layout}, problems: &rfc.InvalidError{}}
			if part := quiet.condition(c, ""); quiet.problems.Err() == nil {
				parts = append(parts, part)
			}
		}
	}
	if !isNeeded {
		return nil
	}
	unusual := map[int][]key{}
	scanned, err := l.scan(ctx, b.service, filter.And(parts...), maxUnusualKeys, func(k key, currency string) {
		decimals := b.currencies.Decimals(currency)
		unusual[decimals] = append(unusual[decimals], k)
	})
	if !scanned.More {
		l.unusual = unusual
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
			"add conditions on its key, ask in SQL, or %s", maxUnusualKeys, l.Table, compareAsStored(f)))
		return filter.Filter{}
	}
	usual := []filter.Filter{amountColumn{f, ddic.UsualDecimals}.filter(op, amounts)}
	var others []filter.Filter
	for _, decimals := range slices.Sorted(maps.Keys(l.unusual)) {
		hasCurrency := l.columns.oneOf(l.unusual[decimals])
		usual = append(usual, filter.Not(hasCurrency))
		others = append(others, filter.And(hasCurrency, amountColumn{f, decimals}.filter(op, amounts)))
	}
	return filter.Or(append(others, filter.And(usual...))...)
}

func compareAsStored(f *ddic.Field) string {
	return "write " + f.Name + AsStored + " to compare the stored number, which is 1500.00 for 150000 JPY"
}
