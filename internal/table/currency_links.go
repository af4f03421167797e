package table

import (
	"context"
	"slices"
	"strings"

	"github.com/rfcmcp/rfc-mcp/guard"
	"github.com/rfcmcp/rfc-mcp/rfc/ddic"
	"github.com/rfcmcp/rfc-mcp/rfc/readtable"
	"github.com/rfcmcp/rfc-mcp/rfc/readtable/filter"
)

// CurrencyLink leads from a row to the currency of its amount in another table. For
// example, BSEG-DMBTR is in T001-WAERS, of the row that has the same BUKRS.
type CurrencyLink struct {
	Table, Currency string
	// Keys is the whole key of Table, without the client. Both tables have these columns.
	Keys []string
}

// FindCurrencyLink returns nil unless a row of layout determines the amount's currency in
// another table, and both the policy and SAP let the caller read it there.
func (s *Service) FindCurrencyLink(ctx context.Context, layout *ddic.Type, amount *ddic.Field) (*CurrencyLink, error) {
	isElsewhere := amount.DataType == "CURR" && amount.RefTable != "" && amount.RefTable != layout.Name
	if !isElsewhere || !s.config.Gate.AllowsTable(ctx, amount.RefTable) {
		return nil, nil
	}
	other, _, err := s.source.describe(ctx, amount.RefTable)
	if err != nil {
		return nil, unlessRefused(err)
	}
	link := &CurrencyLink{Table: other.Name, Currency: amount.RefField, Keys: sharedKey(layout, other)}
	if link.Keys == nil || other.Field(link.Currency) == nil {
		return nil, nil
	}
	secrets, err := s.config.Gate.SecretColumns(ctx, link.Table)
	if err != nil || slices.ContainsFunc(link.Keys, secrets.Has) {
		return nil, err
	}
	isReadable, err := s.readable.Get(ctx, link.Table, func(ctx context.Context) (bool, error) {
		_, err := s.source.read(ctx, readtable.Query{Table: link.Table, Columns: []string{link.Currency}, Limit: 1}, nil)
		return err == nil, unlessRefused(err)
	})
	if !isReadable {
		return nil, err
	}
	return link, nil
}

func unlessRefused(err error) error {
	if guard.RefusedBySAP(err) {
		return nil
	}
	return err
}

// sharedKey returns the key of other, or nil unless layout has all its columns. The name
// alone does not tell: VBELN is an order in one table and an invoice in another.
func sharedKey(layout, other *ddic.Type) (names []string) {
	for _, key := range other.Fields {
		if !key.Key || IsClient(other, &key) {
			continue
		}
		own := layout.Field(key.Name)
		if own == nil || own.IntType != key.IntType || own.Length != key.Length {
			return nil
		}
		hasSameElement := own.Element != "" && own.Element == key.Element
		if !hasSameElement && own.CheckTable != other.Name {
			return nil
		}
		names = append(names, key.Name)
	}
	return names
}

// linkedCurrencies are the currencies that one reader has looked up through a link.
type linkedCurrencies struct {
	*CurrencyLink
	// columns are the reader's own columns that hold the link's keys.
	columns keyColumns
	// isShown is set if an amount in this currency is among the results.
	isShown bool
	// compared are the amounts in this currency that a condition compares with a number other than zero.
	compared []*column
	// found has the currency of each key. It is not valid if the other table lacks the key.
	found map[string]Cell
	// unusual has the keys whose currency does not have two decimals, by their decimals.
	// It is nil if no condition needs them, or if there are too many for a filter.
	unusual map[int][]key
	// all has every key that the read may refer to, if hasAll is set. They are in found too.
	all    []key
	hasAll bool
}

func (k key) id() string { return strings.Join(k, "\xFF") }

// scan reads the keys and currencies of the other table's rows.
func (l *linkedCurrencies) scan(ctx context.Context, s *Service, where filter.Filter, limit int, take func(k key, currency string)) (Scanned, error) {
	q := Scan{Table: l.Table, Columns: append(slices.Clip(l.Keys), l.Currency), Where: where, Limit: limit, OneSession: true}
	return s.Scan(ctx, q, func(stored []string) error {
		take(slices.Clone(stored[:len(l.Keys)]), stored[len(l.Keys)])
		return nil
	})
}

// lookUp finds the currencies of the records.
func (l *linkedCurrencies) lookUp(ctx context.Context, s *Service, records []record) error {
	const mostKept = 10_000
	if l.hasAll {
		return nil
	}
	if l.found == nil || len(l.found) > mostKept {
		l.found = map[string]Cell{}
	}
	var missing []key
	for _, rec := range records {
		k := l.columns.of(rec)
		if _, isKnown := l.found[k.id()]; !isKnown && l.columns.canFilterBy(k) {
			l.found[k.id()], missing = Cell{}, append(missing, k)
		}
	}
	for keys := range slices.Chunk(missing, MaxValues/len(l.Keys)) {
		_, err := l.scan(ctx, s, l.columns.near(keys), All, func(k key, currency string) {
			l.found[k.id()] = Cell{String: currency, Valid: true}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// currencyOf returns a cell that is not valid if the other table lacks the record's key.
func (l *linkedCurrencies) currencyOf(rec record) Cell { return l.found[l.columns.of(rec).id()] }

// near keeps the rows that have one of the keys, and those that mix the keys' values.
// That is a far shorter filter than an exact one.
func (keys keyColumns) near(list []key) filter.Filter {
	var parts []filter.Filter
	for i, c := range keys {
		var values []string
		for _, k := range list {
			values = append(values, literalOf(&c.Field, k[i]))
		}
		slices.Sort(values)
		parts = append(parts, filter.In(c.Name, slices.Compact(values)...))
	}
	return filter.And(parts...)
}

// oneOf keeps exactly the rows that have one of the keys.
func (keys keyColumns) oneOf(list []key) filter.Filter {
	if len(keys) == 1 {
		return keys.near(list)
	}
	var parts []filter.Filter
	for _, k := range list {
		parts = append(parts, keys.near([]key{k}))
	}
	return filter.Or(parts...)
}
