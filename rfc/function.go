package rfc

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// Name puts the name of a function, parameter, field or table in SAP's form.
func Name(s string) string { return strings.ToUpper(strings.TrimSpace(s)) }

// Kind is the ABAP type of a field.
type Kind uint8

// The kinds. [Value] says how each is held.
const (
	KindChar Kind = iota
	KindNumc
	KindDate
	KindTime
	KindPacked
	KindDecFloat16
	KindDecFloat34
	KindFloat
	KindInt1
	KindInt2
	KindInt4
	KindInt8
	KindRaw
	KindString
	KindXString
	KindUTCLong
	KindStructure
	KindTable
	// KindOther is a type that can be read as text but not sent.
	KindOther
)

var kindNames = [...]string{
	"CHAR", "NUMC", "DATS", "TIMS", "DEC", "DECFLOAT16", "DECFLOAT34", "FLTP",
	"INT1", "INT2", "INT4", "INT8", "RAW", "STRING", "XSTRING", "UTCLONG",
	"STRUCTURE", "TABLE", "OTHER",
}

func (k Kind) String() string { return kindNames[k] }

// Nested reports whether values of this kind have fields.
func (k Kind) Nested() bool { return k == KindStructure || k == KindTable }

// Numeric reports whether values of this kind are numbers. NUMC is text.
func (k Kind) Numeric() bool { return k >= KindPacked && k <= KindInt8 }

// Field is a named, typed slot: a structure's component or a parameter.
type Field struct {
	Name string
	Kind Kind
	// Length counts UTF-16 units for CHAR and NUMC, bytes for RAW, and digits
	// for packed numbers (two per byte, less one for the sign). It is 8 for a
	// date, 6 for a time and 0 for every other kind.
	Length   int
	Decimals int
	// Type is the layout of a structure or of a table's row.
	Type *Type
}

// TypeName describes the field as in "CHAR(10)", "DEC(13,2)" or "BAPIRET2".
func (f *Field) TypeName() string {
	switch f.Kind {
	case KindChar, KindNumc, KindRaw:
		return f.Kind.String() + "(" + strconv.Itoa(f.Length) + ")"
	case KindPacked:
		return "DEC(" + strconv.Itoa(f.Length) + "," + strconv.Itoa(f.Decimals) + ")"
	case KindStructure, KindTable:
		return f.Type.Name
	default:
		return f.Kind.String()
	}
}

// Initial is the text of a scalar field that nobody has set.
func (f *Field) Initial() string {
	switch f.Kind {
	case KindNumc:
		return strings.Repeat("0", f.Length)
	case KindDate:
		return initialDate
	case KindTime:
		return initialTime
	case KindPacked:
		if f.Decimals > 0 {
			return "0." + strings.Repeat("0", f.Decimals)
		}
		return "0"
	case KindDecFloat16, KindDecFloat34, KindFloat, KindInt1, KindInt2, KindInt4, KindInt8:
		return "0"
	case KindRaw:
		return strings.Repeat("\x00", f.Length)
	case KindUTCLong:
		return initialUTCLong
	default:
		return ""
	}
}

// Type is the layout of a structure. The row of a table of scalars has one
// field, whose name is empty.
type Type struct {
	Name   string
	Fields []Field
}

// Field finds a field by its upper-case name, or returns nil.
func (t *Type) Field(name string) *Field {
	if i := fieldIndex(t.Fields, name); i >= 0 {
		return &t.Fields[i]
	}
	return nil
}

// FieldsByName is for a caller that looks up most of the fields.
func (t *Type) FieldsByName() map[string]*Field {
	fields := make(map[string]*Field, len(t.Fields))
	for i := range t.Fields {
		fields[t.Fields[i].Name] = &t.Fields[i]
	}
	return fields
}

// FieldNames lists the names of fields, in order.
func FieldNames(fields []Field) []string {
	names := make([]string, len(fields))
	for i := range fields {
		names[i] = fields[i].Name
	}
	return names
}

func fieldIndex(fields []Field, name string) int {
	for i := range fields {
		if fields[i].Name == name {
			return i
		}
	}
	return -1
}

func isScalarRow(fields []Field) bool { return len(fields) == 1 && fields[0].Name == "" }

// Direction says which way a parameter travels, seen from the ABAP function.
type Direction uint8

// The directions. A table may also be an import, export or changing parameter.
const (
	Import Direction = iota
	Export
	Changing
	Tables
)

func (d Direction) String() string { return [...]string{"import", "export", "changing", "tables"}[d] }

// In reports whether the caller may send the parameter.
func (d Direction) In() bool { return d != Export }

// Out reports whether SAP sends the parameter back.
func (d Direction) Out() bool { return d != Import }

// Parameter is one parameter of a function.
type Parameter struct {
	Field
	Direction Direction
	Optional  bool
	// Default is ABAP text, such as SPACE, 'X' or SY-LANGU.
	Default string
	Text    string
}

// Required reports whether a call must give the parameter. A mandatory TABLES
// parameter is not required: it is as often a result as an input.
func (p *Parameter) Required() bool {
	return !p.Optional && (p.Direction == Import || p.Direction == Changing)
}

// Exception is a classic exception that a function declares.
type Exception struct {
	Name string
	Text string
}

// Function is the interface of a function module. It is shared between
// goroutines and never changed once a driver has returned it.
type Function struct {
	Name       string
	Parameters []Parameter
	Exceptions []Exception
	// AsOf is when the oldest part of this description was read from SAP.
	AsOf time.Time
}

// Parameter finds a parameter by its upper-case name, or returns nil.
func (f *Function) Parameter(name string) *Parameter {
	for i := range f.Parameters {
		if f.Parameters[i].Name == name {
			return &f.Parameters[i]
		}
	}
	return nil
}

// ParameterNames lists the parameters whose direction satisfies keep.
func (f *Function) ParameterNames(keep func(Direction) bool) []string {
	names := make([]string, 0, len(f.Parameters))
	for i := range f.Parameters {
		if keep(f.Parameters[i].Direction) {
			names = append(names, f.Parameters[i].Name)
		}
	}
	return slices.Clip(names)
}
