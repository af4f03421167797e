package load

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rfcmcp/rfc-mcp/internal/call/extension"
	"github.com/rfcmcp/rfc-mcp/internal/errtext"
	"github.com/rfcmcp/rfc-mcp/internal/load/sheet"
	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/bapi"
	"github.com/rfcmcp/rfc-mcp/rfc/ddic"
)

// These headings are not fields.
const (
	headingRef = "REF"
	// A result file adds the next four.
	headingStatus   = "LOAD_STATUS"
	headingDocument = "LOAD_DOCUMENT"
	headingMessage  = "LOAD_MESSAGE"
	headingKey      = "LOAD_KEY"
	// notePrefix starts the heading of a column that is only for people.
	notePrefix = "#"
)

var resultHeadings = []string{headingStatus, headingDocument, headingMessage, headingKey}

// column is a column that holds a field.
type column struct {
	// name is the heading in SAP's spelling, and path is its parts.
	name string
	path []string
	// table is the part of name that names a table, or "" if the field is in none.
	table string
	field *rfc.Field
	// reference names the field in the dictionary. It is empty for a scalar parameter.
	reference ddic.Reference
	// entry is empty if the dictionary does not know the field.
	entry ddic.Field
	// isCustom marks a field of a table such as EXTENSIONIN, whose type each row names.
	// byStructure has the column as it is in the rows of each structure that has the field.
	isCustom    bool
	byStructure map[string]*column
	// isKeyword marks a field whose values are names in ABAP code, and so in upper case.
	isKeyword bool
}

// normalHeading accepts any letter case, and ABAP's hyphen in place of the dot.
func normalHeading(heading string) string { return strings.ReplaceAll(rfc.Name(heading), "-", ".") }

// findColumn follows a heading through the inputs of f.
func findColumn(f *rfc.Function, heading string) (*column, error) {
	c := &column{name: normalHeading(heading)}
	c.path = strings.Split(c.name, ".")
	parameter := f.Parameter(c.path[0])
	if parameter == nil || !parameter.Direction.In() {
		return nil, unknownParameter(f, c.path[0])
	}
	c.field = &parameter.Field
	// The structure of a custom field is named in each row, so package call checks those.
	if extension.Is(parameter) && len(c.path) == 2 && parameter.Type.Field(c.path[1]) == nil {
		c.table, c.field, c.isCustom = parameter.Name, &rfc.Field{Name: c.path[1], Kind: rfc.KindString}, true
	}
	for i := 1; c.field.Kind.Nested(); i++ {
		if c.field.Kind == rfc.KindTable {
			if c.table != "" {
				return nil, errors.New("is in a table within a table, which a sheet cannot hold")
			}
			c.table = strings.Join(c.path[:i], ".")
		}
		if i == len(c.path) {
			c.path = append(c.path, "") // The one field of a table of plain values has no name.
		}
		parent := c.field.Type
		if c.field = parent.Field(c.path[i]); c.field == nil && c.path[i] == "" {
			return nil, fmt.Errorf("has fields, so name one, as in %s.%s", c.name, parent.Fields[0].Name)
		} else if c.field == nil {
			return nil, errors.New(errtext.Unknown("field", c.path[i], rfc.FieldNames(parent.Fields)))
		}
		c.reference = ddic.Reference{Type: parent.Name, Field: c.field.Name}
	}
	if c.field.Name != c.path[len(c.path)-1] {
		return nil, fmt.Errorf("%s has no fields", c.field.Name)
	}
	c.isKeyword = isKeyword(f, parameter, c.field.Name)
	return c, nil
}

// isKeyword reports whether a field names a structure of custom fields, or a step in a table
// of methods. A function may pass over such a row in lower case, and still report success.
func isKeyword(f *rfc.Function, parameter *rfc.Parameter, field string) bool {
	if extension.Is(parameter) {
		return field == structureField
	}
	plan := bapi.SavePlanOf(f.Name)
	hasUpperCaseMethods := plan.Methods == parameter.Name && plan.Method == strings.ToUpper(plan.Method)
	return hasUpperCaseMethods && (field == "METHOD" || field == "OBJECTTYPE")
}

// unknownParameter also helps those who have written a field without its parameter.
func unknownParameter(f *rfc.Function, name string) error {
	for _, p := range f.Parameters {
		if p.Direction.In() && p.Kind.Nested() && p.Type.Field(name) != nil {
			return fmt.Errorf("no such parameter; did you mean %s.%s?", p.Name, name)
		}
	}
	return errors.New(errtext.Unknown("parameter", name, append(f.ParameterNames(rfc.Direction.In), headingRef)))
}

// isHeadingOf returns the test by which the row of headings is found.
func isHeadingOf(f *rfc.Function) func(string) bool {
	return func(text string) bool {
		name, _, _ := strings.Cut(normalHeading(text), ".")
		return name == headingRef || f.Parameter(name) != nil
	}
}

// describe reads what the dictionary knows about the column's field.
func (c *column) describe(ctx context.Context, dictionary *ddic.Dictionary, function string) error {
	if c.reference.Type == "" && len(c.path) == 1 {
		signature, err := dictionary.Signature(ctx, function)
		if err != nil {
			return err
		}
		c.reference = signature[c.name]
	}
	if c.reference.Type == "" {
		return nil
	}
	described, err := dictionary.Type(ctx, c.reference.Type)
	if err == nil && described.Field(c.reference.Field) != nil {
		c.entry = *described.Field(c.reference.Field)
	}
	return err
}

func (c *column) isNumeric() bool { return c.field.Kind.Numeric() }

// hasNoThousandths reports whether nobody would write the field's values with three decimals.
// A few currencies have them, but 150,000 is far more likely to be yen than dinars.
func (c *column) hasNoThousandths() bool {
	// BAPIs take amounts in many types, with 2, 4, 8 or 9 decimals.
	const ofQuantities, ofRates = 3, 5
	kind, decimals := c.field.Kind, c.field.Decimals
	return kind >= rfc.KindInt1 || (kind == rfc.KindPacked && decimals != ofQuantities && decimals != ofRates)
}

// layout says what each column of a sheet is for.
type layout struct {
	// fields has the columns that hold fields, and headings the heading of every column.
	fields   map[int]*column
	headings map[int]string
	// ref and key are the places of REF and LOAD_KEY, or -1.
	ref, key int
}

// readLayout returns the layout of a sheet, and what keeps the whole sheet from loading.
func readLayout(f *rfc.Function, s *sheet.Sheet) (l layout, problems []Problem) {
	l = layout{fields: map[int]*column{}, headings: map[int]string{}, ref: -1, key: -1}
	places := map[string]int{}
	for cell := range s.Headings.Cells() {
		name := normalHeading(cell.Text)
		l.headings[cell.Column] = name
		refuse := func(reason string) {
			message := fmt.Sprintf("the heading in %s: %s", sheet.Address(cell.Column, s.Headings.Number), reason)
			problems = append(problems, Problem{Row: s.Headings.Number, Column: errtext.Clip(cell.Text), Message: message})
		}
		switch first, isRepeated := places[name]; {
		case strings.HasPrefix(name, notePrefix):
		case isRepeated:
			refuse("column " + sheet.ColumnName(first) + " has the same heading")
		case name == headingRef:
			l.ref = cell.Column
		case name == headingKey:
			l.key = cell.Column
		case slices.Contains(resultHeadings, name):
		default:
			if c, err := findColumn(f, cell.Text); err != nil {
				refuse(err.Error())
			} else {
				l.fields[cell.Column] = c
			}
		}
		places[name] = cell.Column
	}
	return l, append(problems, l.unseenValues(s)...)
}

// unseenValues finds values that the person may not know of, or that belong to no field.
func (l layout) unseenValues(s *sheet.Sheet) (problems []Problem) {
	reported := map[int]bool{}
	for _, row := range s.Rows {
		if row.Hidden {
			const reason = "row %d is hidden or filtered out; show it to load it, or delete it"
			problems = append(problems, Problem{Ref: row.Cell(l.ref).Text, Row: row.Number, Message: fmt.Sprintf(reason, row.Number)})
		}
		for cell := range row.Cells() {
			var reason string
			switch heading, hasHeading := l.headings[cell.Column]; {
			case reported[cell.Column]:
				continue
			case !hasHeading:
				reason = "has a value, but its column has no heading"
			case s.HiddenColumns[cell.Column] && l.fields[cell.Column] != nil:
				reason = "has a value for " + heading + ", but its column is hidden; show it to load it, or delete it"
			default:
				continue
			}
			reported[cell.Column] = true
			message := sheet.Address(cell.Column, row.Number) + " " + reason
			problems = append(problems, Problem{Row: row.Number, Column: l.headings[cell.Column], Message: message})
		}
	}
	return problems
}
