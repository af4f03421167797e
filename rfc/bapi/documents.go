package bapi

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/rfcmcp/rfc-mcp/rfc"
)

// Documents returns the numbers of the documents that a successful write has created
// or changed, as SAP spells them. A number may occur more than once. No number is
// taken from a field for which isSecret is true; isSecret may be nil.
//
// An interface does not say which value is the document's number, so this goes by names.
// It takes the first of these places that has a number:
//
//  1. the exported scalars, such as SALESDOCUMENT;
//  2. for a change, the first imported scalar that is a number;
//  3. the key of an exported structure, such as GOODSMVT_HEADRET-MAT_DOC;
//  4. the extra fields of the messages, such as DETAIL_RETURN-ORDER_NUMBER;
//  5. the keys of the tables that SAP has filled;
//  6. for a change, the keys of the first structure or table that was sent;
//  7. the numbers in the text of a success message.
//
// The inputs of a function that creates are never taken. They name other things, such
// as the customer. A cancellation names both its new document and the cancelled one.
func Documents(req *rfc.Request, out rfc.Params, messages Messages, isSecret func(field string) bool) []string {
	name := req.Function.Name
	if OnlyTests(name) {
		return nil
	}
	s := documentSearch{request: req, out: out, messages: messages, isSecret: isSecret}
	if known, found := documentFacts().find(name); found {
		return s.atPlaces(strings.Split(known.values[0], ","))
	}
	switch words := splitName(name); {
	case containsAny(name, "CANCEL", "REVERS", "STORNO"):
		created := firstFound(s.exportedScalars, s.exportedKey, s.filledTables)
		return append(created, firstFound(s.importedScalar, s.importedKeys)...)
	case containsAny(name, "CREATE") || creatingWords.matchesAny(words):
		return firstFound(s.exportedScalars, s.exportedKey, s.messageFields, s.filledTables, s.messageTexts)
	default:
		return firstFound(s.exportedScalars, s.importedScalar, s.exportedKey, s.messageFields, s.filledTables, s.importedKeys, s.messageTexts)
	}
}

// MayListDocuments reports whether [Documents] could take a number from an output table.
func MayListDocuments(f *rfc.Function, table *rfc.Parameter) bool {
	if known, found := documentFacts().find(f.Name); found {
		return slices.ContainsFunc(strings.Split(known.values[0], ","), func(place string) bool {
			parameter, _, _ := strings.Cut(place, ".")
			return parameter == table.Name
		})
	}
	return keyField(f.Name, table) != ""
}

func firstFound(places ...func() []string) []string {
	for _, place := range places {
		if numbers := place(); len(numbers) > 0 {
			return numbers
		}
	}
	return nil
}

// documentSearch is one call in which to look for numbers.
type documentSearch struct {
	request  *rfc.Request
	out      rfc.Params
	messages Messages
	isSecret func(field string) bool
}

// add appends the value of a field, if it is a number.
func (s documentSearch) add(numbers []string, field, value string) []string {
	value = strings.TrimSpace(value)
	if !isDocumentNumber(value) || (s.isSecret != nil && s.isSecret(field)) {
		return numbers
	}
	return append(numbers, value)
}

func (s documentSearch) column(table *rfc.Table, field string) (numbers []string) {
	if field == "" {
		return nil
	}
	for row := range table.Len() {
		numbers = s.add(numbers, field, table.Row(row).Text(field))
	}
	return numbers
}

func (s documentSearch) atPlaces(places []string) (numbers []string) {
	for _, place := range places {
		parameter, field, _ := strings.Cut(place, ".")
		value, wasSent := s.request.In[parameter]
		if returned, found := s.out[parameter]; found || !wasSent {
			value = returned
		}
		numbers = s.add(numbers, parameter, value.Text)
		numbers = append(numbers, s.column(value.Table, field)...)
	}
	return numbers
}

// The accounting BAPIs export a reference to the document in place of its number.
const objectType, objectKey = "OBJ_TYPE", "OBJ_KEY"

func (s documentSearch) exportedScalars() (numbers []string) {
	// The reference to an accounting document is its number, company code and year.
	// People know only the number, so that is added on its own.
	const numberLength = 10
	if key := s.out[objectKey].Text; strings.HasPrefix(s.out[objectType].Text, "BKPF") && len(key) > numberLength {
		numbers = s.add(numbers, objectKey, key[:numberLength])
	}
	for _, p := range s.request.Function.Parameters {
		if p.Direction.Out() && holdsNumber(s.request.Function.Name, &p.Field) {
			numbers = s.add(numbers, p.Name, s.out[p.Name].Text)
		}
	}
	return numbers
}

// importedScalar prefers a required parameter, because a change must be told what to change.
func (s documentSearch) importedScalar() []string {
	var required, optional []string
	for _, p := range s.request.Function.Parameters {
		switch {
		case !holdsNumber(s.request.Function.Name, &p.Field):
		case p.Required():
			required = s.add(required, p.Name, s.request.In[p.Name].Text)
		default:
			optional = s.add(optional, p.Name, s.request.In[p.Name].Text)
		}
	}
	all := append(required, optional...)
	return all[:min(len(all), 1)]
}

func (s documentSearch) exportedKey() []string {
	return s.firstKeys(s.out, func(p *rfc.Parameter) bool { return p.Kind == rfc.KindStructure })
}

func (s documentSearch) filledTables() []string {
	return s.firstKeys(s.out, func(p *rfc.Parameter) bool { return p.Kind == rfc.KindTable && s.request.In[p.Name].Table.Len() == 0 })
}

func (s documentSearch) importedKeys() []string {
	return s.firstKeys(s.request.In, func(p *rfc.Parameter) bool { return p.Kind.Nested() })
}

// firstKeys returns the keys of the first structure or table that has any.
func (s documentSearch) firstKeys(values rfc.Params, isWanted func(*rfc.Parameter) bool) []string {
	f := s.request.Function
	for i := range f.Parameters {
		p := &f.Parameters[i]
		if table := values[p.Name].Table; table.Len() > 0 && isWanted(p) {
			if numbers := s.column(table, keyField(f.Name, p)); len(numbers) > 0 {
				return numbers
			}
		}
	}
	return nil
}

func (s documentSearch) messageFields() (numbers []string) {
	for _, m := range s.messages {
		for _, field := range slices.Sorted(maps.Keys(m.Details)) {
			if namesNumber(s.request.Function.Name, field) {
				numbers = s.add(numbers, field, m.Details[field])
			}
		}
	}
	return numbers
}

// numberInText has too many digits for a year, a plant or a company code. An amount or
// a date does not match, because it has a separator inside.
var numberInText = regexp.MustCompile(`^[0-9]{5,20}$`)

func (s documentSearch) messageTexts() (numbers []string) {
	for _, m := range s.messages {
		if m.Type != "S" {
			continue
		}
		for _, word := range slices.Concat(strings.Fields(m.Text), m.Variables) {
			if word = strings.Trim(word, `.,:;()'"`); numberInText.MatchString(word) {
				numbers = s.add(numbers, "", word)
			}
		}
	}
	return numbers
}
