package ddic

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/rfcmcp/rfc-mcp/rfc"
)

// Interfaces reads the current interfaces of several functions in one round trip. It uses
// no cache. skip names the types that the caller does not need.
//
// If SAP does not describe a function, that function has no parameters in the result. If
// SAP does not describe a structure or a table, its Type is nil. The second result has the
// sorted names of the types that the interfaces depend on, without those in skip.
func (d *Dictionary) Interfaces(ctx context.Context, functions, skip []string) (map[string]*rfc.Function, []string, error) {
	const metadata = "RFC_METADATA_GET"
	own, err := d.sap.Describe(ctx, metadata)
	if err != nil {
		return nil, nil, err
	}
	args := rfc.Args{"DEEP": "X", "FUNCTIONNAMES": rowsOf("FUNCTIONNAME", functions)}
	// Our sources disagree on the name of this table's column, so take it from the
	// interface.
	if known := own.Parameter("KNOWN_DATATYPES"); known != nil && known.Type != nil && len(known.Type.Fields) > 0 {
		args[known.Name] = rowsOf(known.Type.Fields[0].Name, skip)
	}
	out, err := d.sap.Invoke(ctx, metadata, args, "PARAMETERS", "DATATYPESCONT")
	if err != nil {
		return nil, nil, err
	}
	types := readComponents(out["DATATYPESCONT"].Table)
	typeNames := slices.Collect(maps.Keys(types.components))
	found := make(map[string]*rfc.Function, len(functions))
	for _, name := range functions {
		found[name] = &rfc.Function{Name: name}
	}
	for row := range out["PARAMETERS"].Table.Rows() {
		if f := found[row.Text("FUNCNAME")]; f != nil && !isException(row) {
			f.Parameters = append(f.Parameters, types.parameter(row, unicodeWidth))
			// SAP may not describe the type of a scalar parameter, though its length comes from there.
			if name := row.Text("TABNAME"); name != "" && !slices.Contains(skip, name) {
				typeNames = append(typeNames, name)
			}
		}
	}
	slices.Sort(typeNames)
	return found, slices.Compact(typeNames), nil
}

// Interface is like [Dictionary.Interfaces], for one function. It calls only the two
// functions that the SDK itself needs, so it needs no other authorization. Each type costs a
// round trip, so it reads only the types of the wanted parameters.
func (d *Dictionary) Interface(ctx context.Context, function string, wanted map[string]bool) (*rfc.Function, error) {
	out, err := d.sap.Invoke(ctx, "RFC_GET_FUNCTION_INTERFACE", rfc.Args{"FUNCNAME": function, "NONE_UNICODE_LENGTH": "X"}, "PARAMS")
	if err != nil {
		return nil, err
	}
	rows := slices.DeleteFunc(slices.Collect(out["PARAMS"].Table.Rows()), isException)
	var names []string
	for _, row := range rows {
		if wanted[row.Text("PARAMETER")] && parameterField(row, 1).Kind.Nested() {
			names = append(names, row.Text("TABNAME"))
		}
	}
	types := newTypeSet()
	for len(names) > 0 {
		if names, err = d.addTypes(ctx, types, names); err != nil {
			return nil, err
		}
	}
	f := &rfc.Function{Name: function}
	for _, row := range rows {
		f.Parameters = append(f.Parameters, types.parameter(row, 1))
	}
	return f, nil
}

// maxParallelLookups leaves one session of a pool of the default size free for other
// callers.
const maxParallelLookups = 3

// addTypes reads the types that the set lacks, and returns the names of the
// types that are nested in them.
func (d *Dictionary) addTypes(ctx context.Context, set *typeSet, names []string) (nested []string, err error) {
	names = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(name string) bool {
		_, known := set.components[name]
		return known || name == ""
	})
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(maxParallelLookups)
	for _, name := range names {
		group.Go(func() error {
			t, err := d.read(ctx, name)
			if err != nil {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			set.components[name] = nil
			for _, f := range t.Fields {
				c := f.component()
				set.components[name] = append(set.components[name], c)
				if c.Kind.Nested() {
					nested = append(nested, c.typeName)
				}
			}
			return nil
		})
	}
	err = group.Wait()
	return nested, err
}

func rowsOf(column string, values []string) []rfc.Args {
	rows := make([]rfc.Args, len(values))
	for i, value := range values {
		rows[i] = rfc.Args{column: value}
	}
	return rows
}

func isException(parameter rfc.Row) bool { return parameter.Text("PARAMCLASS") == "X" }

// A component is one field of a type. If the field is a structure or a table, typeName
// names its type, and its Type is still nil.
type component struct {
	rfc.Field
	typeName string
}

// A typeSet builds [rfc.Type] values from the components that SAP has listed.
type typeSet struct {
	components map[string][]component
	layouts    map[string]*rfc.Type
}

func newTypeSet() *typeSet {
	return &typeSet{components: map[string][]component{}, layouts: map[string]*rfc.Type{}}
}

// readComponents reads the table DATATYPESCONT of RFC_METADATA_GET.
func readComponents(table *rfc.Table) *typeSet {
	set := newTypeSet()
	for row := range table.Rows() {
		field := rfcField(row.Text("FIELDNAME"), row.Text("INTTYPE"), intColumn(row, "INTLEN_UC"), intColumn(row, "DECIMALS"), unicodeWidth)
		name := row.Text("TYPENAME")
		set.components[name] = append(set.components[name], component{field, row.Text("FIELDTYPE")})
	}
	return set
}

func (f *Field) component() component {
	size := f.Length
	if f.IntType == "P" {
		size = f.Length/2 + 1
	}
	return component{rfcField(f.Name, f.IntType, size, f.Decimals, 1), f.Element}
}

// layout returns the fields of a structure or of a table type's row, or nil.
func (s *typeSet) layout(name string) *rfc.Type {
	if t, made := s.layouts[name]; made {
		return t
	}
	components := s.components[name]
	// A table type is listed as one field without a name, which names its row.
	if len(components) == 1 && components[0].Name == "" && components[0].Kind == rfc.KindStructure {
		components = s.components[components[0].typeName]
	}
	if len(components) == 0 {
		return nil
	}
	t := &rfc.Type{Name: name, Fields: make([]rfc.Field, len(components))}
	s.layouts[name] = t
	for i, c := range components {
		t.Fields[i] = c.Field
		if c.Kind.Nested() {
			t.Fields[i].Type = s.layout(c.typeName)
		}
	}
	return t
}

// parameter converts a row of SAP's structure RFC_FUNINT, which describes one parameter.
func (s *typeSet) parameter(row rfc.Row, charWidth int) rfc.Parameter {
	p := rfc.Parameter{
		Field: parameterField(row, charWidth), Direction: directions[row.Text("PARAMCLASS")],
		Optional: row.Text("OPTIONAL") != "", Default: row.Text("DEFAULT"),
	}
	if !p.Kind.Nested() {
		return p
	}
	owner, field := s.layout(row.Text("TABNAME")), row.Text("FIELDNAME")
	if field == "" {
		p.Type = owner
	} else if owner != nil && owner.Field(field) != nil {
		p.Type = owner.Field(field).Type
	}
	return p
}

func parameterField(row rfc.Row, charWidth int) rfc.Field {
	if row.Text("PARAMCLASS") == "T" {
		return rfc.Field{Name: row.Text("PARAMETER"), Kind: rfc.KindTable}
	}
	return rfcField(row.Text("PARAMETER"), row.Text("EXID"), intColumn(row, "INTLENGTH"), intColumn(row, "DECIMALS"), charWidth)
}

// unicodeWidth is the number of bytes of one character in a Unicode system.
const unicodeWidth = 2

var (
	directions = map[string]rfc.Direction{"I": rfc.Import, "E": rfc.Export, "C": rfc.Changing, "T": rfc.Tables}
	// kinds maps the one-letter codes of ABAP's types to our kinds.
	kinds = map[string]rfc.Kind{
		"C": rfc.KindChar, "N": rfc.KindNumc, "D": rfc.KindDate, "T": rfc.KindTime, "P": rfc.KindPacked,
		"a": rfc.KindDecFloat16, "e": rfc.KindDecFloat34, "F": rfc.KindFloat, "b": rfc.KindInt1, "s": rfc.KindInt2,
		"I": rfc.KindInt4, "8": rfc.KindInt8, "X": rfc.KindRaw, "g": rfc.KindString, "y": rfc.KindXString,
		"p": rfc.KindUTCLong, "u": rfc.KindStructure, "v": rfc.KindStructure, "h": rfc.KindTable,
	}
)

// KindOf returns the kind for the one-letter code of an ABAP type.
func KindOf(intType string) rfc.Kind {
	if kind, known := kinds[intType]; known {
		return kind
	}
	return rfc.KindOther
}

// rfcField builds the same [rfc.Field] that a driver would, from an ABAP type and a size
// in bytes.
func rfcField(name, intType string, size, decimals, charWidth int) rfc.Field {
	kind := KindOf(intType)
	f := rfc.Field{Name: name, Kind: kind}
	switch kind {
	case rfc.KindChar, rfc.KindNumc, rfc.KindDate, rfc.KindTime:
		f.Length = size / charWidth
	case rfc.KindRaw:
		f.Length = size
	case rfc.KindPacked:
		f.Length, f.Decimals = 2*size-1, decimals
	}
	return f
}

// intColumn returns the number in a column. It returns 0 if the column is missing or holds
// no number.
func intColumn(row rfc.Row, column string) int {
	n, _ := strconv.Atoi(strings.TrimSpace(row.Text(column)))
	return n
}
