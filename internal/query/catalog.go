package query

import (
	"context"

	"github.com/rfcmcp/rfc-mcp/guard"
	"github.com/rfcmcp/rfc-mcp/internal/adt/preview"
	"github.com/rfcmcp/rfc-mcp/internal/query/plan"
	"github.com/rfcmcp/rfc-mcp/internal/table"
	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/ddic"
	"github.com/rfcmcp/rfc-mcp/rfc/fault"
)

// catalog describes the tables of one statement.
type catalog struct {
	service *Service
	tables  map[string]*plan.Table
	links   map[linkKey]*table.CurrencyLink
}

// linkKey is what all amounts of a table with the same currency share.
type linkKey struct{ table, refTable, refField, dataType string }

func newCatalog(s *Service) *catalog {
	return &catalog{s, map[string]*plan.Table{}, map[linkKey]*table.CurrencyLink{}}
}

func (c *catalog) Currencies(ctx context.Context) (ddic.Currencies, error) {
	return c.service.config.Tables.Currencies(ctx)
}

func (c *catalog) CurrencyLink(ctx context.Context, t *plan.Table, amount *ddic.Field) (*table.CurrencyLink, error) {
	key := linkKey{t.Name, amount.RefTable, amount.RefField, amount.DataType}
	if link, isKnown := c.links[key]; isKnown {
		return link, nil
	}
	link, err := c.service.config.Tables.FindCurrencyLink(ctx, t.Type, amount)
	c.links[key] = link
	return link, err
}

// CheckColumn asks only where a column may be secret, so that its denial comes before any
// other error and any read. The gate checks all columns again when it sends each request.
func (c *catalog) CheckColumn(ctx context.Context, name, column string) error {
	if t := c.tables[name]; t != nil && len(t.Secrets.Hashes)+len(t.Secrets.Accounts) == 0 && !guard.IsHashField(column) {
		return nil
	}
	return c.service.config.Gate.Check(ctx, guard.ReadTable(name, []string{column}))
}

func (c *catalog) Table(ctx context.Context, name string) (*plan.Table, error) {
	if t := c.tables[name]; t != nil {
		return t, nil
	}
	config, t := c.service.config, &plan.Table{}
	var err error
	if t.Type, err = config.Tables.Layout(ctx, name); fault.Is(err, fault.NotFound) {
		if layout := c.layoutFromPreview(ctx, name); layout != nil {
			t.Type, t.OnlyInADT, err = layout, true, nil
		}
	}
	if err != nil {
		return nil, err
	}
	if t.Secrets, err = config.Gate.SecretColumns(ctx, name); err != nil {
		return nil, err
	}
	c.tables[name] = t
	return t, nil
}

// layoutFromPreview describes a CDS entity, for which the dictionary lists no columns.
// It returns nil if the data preview cannot read it either.
func (c *catalog) layoutFromPreview(ctx context.Context, name string) *ddic.Type {
	// The gate has refused the name by now, unless it is a plain one.
	all := &preview.Query{Tables: []string{name}, Columns: []string{"*"}, Statement: "SELECT * FROM " + name}
	result, _, err := c.service.config.Preview(ctx, all, 1)
	if err != nil || len(result.Columns) == 0 {
		return nil
	}
	layout := &ddic.Type{Name: name}
	for _, column := range result.Columns {
		f := ddic.Field{Name: rfc.Name(column.Metadata.Name), IntType: column.Metadata.Type, Lowercase: true}
		// The preview tells no lengths and decimals. So each column gets a type that holds any.
		switch f.IntType {
		case "D":
			f.Length = len("YYYYMMDD")
		case "T":
			f.Length = len("HHMMSS")
		case "P", "a", "e":
			f.IntType = "e"
		case "I", "b", "s", "8", "F":
		default:
			const longestText = 1333
			f.IntType, f.Length = "C", longestText
		}
		layout.Fields = append(layout.Fields, f)
	}
	return layout
}
