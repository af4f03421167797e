package table

import (
	"context"
	"slices"

	"github.com/rfcmcp/rfc-mcp/guard"
	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/ddic"
)

// Layout returns the columns of a table that the caller may read, without the secret
// ones. They have their types, keys, currency and unit columns, and conversion exits.
// On a system without RFC they have no labels; [Service.Labels] reads those.
func (s *Service) Layout(ctx context.Context, table string) (*ddic.Type, error) {
	r, err := s.Open(ctx, Query{Table: table, ignoresCurrencies: true})
	if err != nil {
		return nil, err
	}
	layout := *r.layout
	layout.Fields = slices.DeleteFunc(slices.Clone(layout.Fields), func(f ddic.Field) bool { return r.secrets.Has(f.Name) })
	return &layout, nil
}

// Labels returns the label of each column of a table, by its name. A column has none if
// SAP will not tell. Callers must not change the map.
func (s *Service) Labels(ctx context.Context, table string) (map[string]string, error) {
	table = rfc.Name(table)
	if err := s.config.Gate.Check(ctx, guard.Table(table)); err != nil {
		return nil, err
	}
	return s.labels.Get(ctx, table, func(ctx context.Context) (map[string]string, error) {
		layout, _, err := s.source.describe(ctx, table)
		if err != nil {
			return nil, err
		}
		if s.config.Preview != nil {
			return s.readLabels(ctx, layout)
		}
		labels := make(map[string]string, len(layout.Fields))
		for _, f := range layout.Fields {
			labels[f.Name] = f.Text
		}
		return labels, nil
	})
}

// Fields returns the dictionary's description of each of [Reader.Columns].
func (r *Reader) Fields() []ddic.Field {
	fields := make([]ddic.Field, len(r.shown))
	for i, c := range r.shown {
		fields[i] = *c.ddic
	}
	return fields
}

// HasColumn reports whether the dictionary has a column. Like [Service.KeyColumns] it is a
// look-up for the program's own use, so the policy need not allow the table.
func (s *Service) HasColumn(ctx context.Context, table, column string) bool {
	layout, _, err := s.source.describe(ctx, table)
	return err == nil && layout.Field(column) != nil
}

// KeyColumns returns the primary key of a table, with the client. It is empty if SAP does not tell.
func (s *Service) KeyColumns(ctx context.Context, table string) []ddic.Field {
	layout, _, err := s.source.describe(ctx, table)
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(layout.Fields), func(f ddic.Field) bool { return !f.Key })
}
