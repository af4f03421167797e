// Package hints rewords hints for the command line.
//
// The services write their hints for an agent, so those name MCP tools and their
// arguments. A person at a terminal has commands and flags instead:
//
//	hints.Wording{}.Text(`Call it with mode="write".`) // Call it with --write.
//
// Only hints and errors are reworded, and never SAP's data.
package hints

import (
	"reflect"
	"regexp"
	"strings"

	"github.com/rfcmcp/rfc-mcp/internal/config"
	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/fault"
)

// Wording rewords the hints of one command.
type Wording struct {
	// Function is the function module that the command is about, if there is one.
	Function string
	// Flags are added to each command that a hint names.
	Flags config.CommandFlags
}

// Text rewords one hint. Rewording it again changes nothing.
func (w Wording) Text(hint string) string {
	reworded := hint
	for _, p := range phrases() {
		if strings.Contains(reworded, p.key) {
			reworded = regexp.MustCompile(p.pattern).ReplaceAllString(reworded, p.replacement)
		}
	}
	// People copy these commands, so only a name that is harmless in a shell is filled in.
	if name := rfc.Name(w.Function); reworded != hint && regexp.MustCompile(`^[\w/]{1,30}$`).MatchString(name) {
		reworded = strings.ReplaceAll(reworded, describeFunction, "rfc-mcp describe "+name)
	}
	return w.Flags.AddTo(reworded)
}

// Error returns err with its message and its hint reworded.
func (w Wording) Error(err error) error {
	if err == nil {
		return nil
	}
	e := fault.Of(err)
	e.Message, e.Hint = w.Text(e.Message), w.Text(e.Hint)
	return e
}

// Result rewords the fields Hint and Hints of a result in place, at any depth of its JSON.
func (w Wording) Result(result any) { w.walk(reflect.ValueOf(result), false) }

func (w Wording) walk(v reflect.Value, isHint bool) {
	switch v.Kind() {
	case reflect.String:
		if isHint && v.CanSet() {
			v.SetString(w.Text(v.String()))
		}
	case reflect.Pointer, reflect.Interface:
		w.walk(v.Elem(), isHint)
	case reflect.Slice:
		if item := v.Type().Elem().Kind(); isHint || item == reflect.Struct || item == reflect.Pointer {
			for i := range v.Len() {
				w.walk(v.Index(i), isHint)
			}
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if tag := field.Tag.Get("json"); field.Anonymous || (tag != "" && tag != "-") {
				w.walk(value, field.Name == "Hint" || field.Name == "Hints")
			}
		}
	default:
	}
}
