// Package ddic reads the ABAP Dictionary. The interface of a function gives only the type
// and length of each field. The dictionary adds the rest, such as the field's text, its
// conversion exit, its check table and its currency.
//
// # Describing a field
//
// A [Dictionary] asks SAP through a [Source], and keeps the answers in a [Cache]:
//
//	dictionary := ddic.New(gate.Lookups(), ddic.NewCache(time.Hour))
//	mara, err := dictionary.Type(ctx, "MARA")
//	...
//	if field := mara.Field("MATNR"); field != nil {
//		fmt.Println(field.Text, field.Exit)
//	}
//
// For a scalar parameter of a function, use [Dictionary.Scalar].
//
// # Amounts
//
// A field of type CURR has a fixed number of decimals, usually two, whatever its currency
// is. So SAP stores 150000 yen as 1500.00. [Dictionary.Amounts] finds such fields and
// their currencies in a function's interface. [RealAmount] and [StoredAmount] convert the
// values:
//
//	ddic.RealAmount("1500.00", 0) // "150000", because the yen has no decimals
//
// # Changed interfaces
//
// The SDK caches interfaces, so it does not notice when one changes in SAP.
// [Dictionary.Interfaces] reads them again without any cache.
package ddic

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/rfcmcp/rfc-mcp/internal/state/cache"
	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/readtable/filter"
)

// Field is the dictionary's description of a field or data element.
type Field struct {
	Name string
	// DataType is the dictionary type, such as CHAR, CURR or RSTR. IntType is the
	// one-letter code of the ABAP type.
	DataType, IntType string
	// Length counts characters, digits or bytes.
	Length, Decimals int
	Element, Domain  string
	// Exit names the conversion exit. SAP does not run conversion exits for an RFC call.
	Exit       string
	CheckTable string
	// RefTable and RefField name the currency or unit that goes with the field.
	RefTable, RefField string
	Text               string
	Key, Lowercase     bool
	HasFixedValues     bool
}

// Type is a table, view, structure, table type or data element.
type Type struct {
	Name string
	// Class is SAP's DDOBJTYPE: TRANSP, VIEW, INTTAB, TTYP, DTEL and so on. It
	// is empty if the dictionary does not know the name.
	Class string
	// Row names the row type of a table type, if the dictionary defines it.
	Row string
	// Fields lists the fields. A data element has one field, whose name is "". A table
	// type has the fields of its row type.
	Fields []Field
}

// Field finds a field by its upper-case name, or returns nil.
func (t *Type) Field(name string) *Field {
	for i := range t.Fields {
		if t.Fields[i].Name == name {
			return &t.Fields[i]
		}
	}
	return nil
}

// Elements returns the data element of each field, by the field's name.
func (t *Type) Elements() map[string]string {
	elements := make(map[string]string, len(t.Fields))
	for i := range t.Fields {
		elements[t.Fields[i].Name] = t.Fields[i].Element
	}
	return elements
}

// Source is how a [Dictionary] reaches SAP. The gate's Lookups method returns one.
type Source interface {
	rfc.Invoker
	// Rows reads text columns of one of the dictionary's own tables. It returns one
	// string per column for each row, in no particular order. The columns may
	// together be 512 characters wide.
	Rows(ctx context.Context, table string, columns []string, where filter.Filter) ([][]string, error)
}

// Cache holds what one user has read from the dictionary of one system.
type Cache struct {
	types      *cache.Cache[*Type]
	signatures *cache.Cache[Signature]
	amounts    *cache.Cache[functionAmounts]
	// common is the cache that this one was made from by [Cache.ForAnotherUser], or nil.
	common *Cache
	ttl    time.Duration
}

// NewCache returns a cache that keeps each description for ttl.
func NewCache(ttl time.Duration) *Cache {
	// A field takes about 300 bytes.
	const maxFields, maxFunctions = 100_000, 2_000
	return &Cache{
		types:      cache.NewWeighted(ttl, maxFields, func(t *Type) int { return 1 + len(t.Fields) }),
		signatures: cache.New[Signature](ttl, maxFunctions),
		amounts:    cache.New[functionAmounts](ttl, maxFunctions),
		ttl:        ttl,
	}
}

// ForAnotherUser returns an empty cache, whose user has to read each type from SAP
// themselves. Users who get the same answer share its memory, and nothing else.
func (c *Cache) ForAnotherUser() *Cache {
	own := NewCache(c.ttl)
	own.common = c
	return own
}

// commonCopy returns the equal type that another user has read, or else t.
func (c *Cache) commonCopy(t *Type) *Type {
	if c.common == nil {
		return t
	}
	known, found := c.common.types.Peek(t.Name)
	if found && known.Class == t.Class && known.Row == t.Row && slices.Equal(known.Fields, t.Fields) {
		t = known
	}
	c.common.types.Set(t.Name, t)
	return t
}

// Dictionary reads the dictionary of one system, as one user.
type Dictionary struct {
	sap   Source
	cache *Cache
}

// New returns a dictionary that asks sap for anything that is not in the cache.
func New(sap Source, cache *Cache) *Dictionary { return &Dictionary{sap: sap, cache: cache} }

// Rows reads one of the dictionary's own tables, as [Source] describes. The rows are not cached.
func (d *Dictionary) Rows(ctx context.Context, table string, columns []string, where filter.Filter) ([][]string, error) {
	return d.sap.Rows(ctx, table, columns, where)
}

// Forget drops what is cached about a type.
func (d *Dictionary) Forget(name string) { d.cache.types.Forget(name) }

// ForgetTypes drops what is cached about all types.
func (d *Dictionary) ForgetTypes() { d.cache.types.Clear() }

// Type describes the named type. An unknown name is not an error, because a function may
// use a type that is declared in a program. The result then has no Class and no fields.
func (d *Dictionary) Type(ctx context.Context, name string) (*Type, error) {
	return d.cache.types.Get(ctx, name, func(ctx context.Context) (*Type, error) {
		t, err := d.read(ctx, name)
		if err != nil {
			return nil, err
		}
		return d.cache.commonCopy(t), nil
	})
}

func (d *Dictionary) read(ctx context.Context, name string) (*Type, error) {
	args := rfc.Args{"TABNAME": name, "ALL_TYPES": "X"}
	out, err := d.sap.Invoke(ctx, "DDIF_FIELDINFO_GET", args, "DDOBJTYPE", "X030L_WA", "DFIES_WA", "DFIES_TAB")
	if _, tooLong := errors.AsType[*rfc.InvalidError](err); tooLong || rfc.HasKey(err, "NOT_FOUND") {
		return &Type{Name: name}, nil
	}
	if err != nil {
		return nil, err
	}
	t, own := &Type{Name: name, Class: out["DDOBJTYPE"].Text}, readField(out["DFIES_WA"].Struct())
	if t.Class == "TTYP" {
		t.Row = cmp.Or(out["X030L_WA"].Struct().Text("REFNAME"), own.Element)
	}
	switch {
	case t.Row != "" && t.Row != name:
		// SAP does not always list the fields of a table type, so read its row type.
		row, err := d.read(ctx, t.Row)
		if err != nil {
			return nil, err
		}
		t.Fields = row.Fields
	case t.Class == "DTEL":
		own.Name = ""
		t.Fields = []Field{own}
	default:
		for row := range out["DFIES_TAB"].Table.Rows() {
			// SAP also lists the fields of nested structures, with a longer path. Skip those.
			if path := row.Text("LFIELDNAME"); path == "" || path == row.Text("FIELDNAME") {
				t.Fields = append(t.Fields, readField(row))
			}
		}
	}
	return t, nil
}

// integerTypes has the ABAP type of each integer. SAP may give their INTTYPE as X, which
// otherwise means bytes.
var integerTypes = map[string]string{"INT1": "b", "INT2": "s", "PREC": "s", "INT4": "I", "INT8": "8"}

func readField(row rfc.Row) Field {
	return Field{
		Name: row.Text("FIELDNAME"), DataType: row.Text("DATATYPE"), IntType: cmp.Or(integerTypes[row.Text("DATATYPE")], row.Text("INTTYPE")),
		Length: intColumn(row, "LENG"), Decimals: intColumn(row, "DECIMALS"), Element: row.Text("ROLLNAME"), Domain: row.Text("DOMNAME"),
		Exit: row.Text("CONVEXIT"), CheckTable: row.Text("CHECKTABLE"),
		RefTable: row.Text("REFTABLE"), RefField: row.Text("REFFIELD"), Text: row.Text("FIELDTEXT"),
		Key: row.Text("KEYFLAG") != "", Lowercase: row.Text("LOWERCASE") != "", HasFixedValues: row.Text("VALEXI") != "",
	}
}
