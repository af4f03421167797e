package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxJSONBytes limits a JSON file that a command reads.
const maxJSONBytes = 256 << 20

// ReadJSONFile is [ReadJSON] for a file.
func ReadJSONFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > maxJSONBytes {
		return "", errTooLarge(path)
	}
	return ReadJSON(path, file)
}

// ReadJSON reads JSON that a person has written, in UTF-8 or with a byte order mark.
// name says in an error where it comes from.
func ReadJSON(name string, r io.Reader) (string, error) {
	var text strings.Builder
	_, err := io.Copy(&text, io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxJSONBytes+1))
	switch {
	case err != nil:
		return "", err
	case text.Len() > maxJSONBytes:
		return "", errTooLarge(name)
	case strings.TrimSpace(text.String()) == "":
		return "", Usagef("%s is empty; it must hold JSON, at least {}", name)
	}
	return text.String(), CheckJSON(name, text.String())
}

func errTooLarge(name string) error {
	return Usagef("%s is over the limit of %d MiB", name, maxJSONBytes>>20)
}

// CheckJSON returns a [UsageError] if text is not JSON. It names the line, the column and
// the likely slip. A name that is there twice passes, because its reader has better words for that.
func CheckJSON(name, text string) error {
	err := json.Unmarshal([]byte(text), new(jsontext.Value), jsontext.AllowDuplicateNames(true))
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	if !isSyntax {
		return err
	}
	offset := min(int(syntax.ByteOffset), len(text))
	// The parser notices a comma too many only at the bracket, which may be lines further down.
	if untilComma, isComma := strings.CutSuffix(strings.TrimRight(text[:offset], jsonBlanks), ","); isComma && closesBracket(text[offset:]) {
		offset = len(untilComma)
	}
	before, after := text[:offset], text[offset:]
	line := 1 + strings.Count(before, "\n")
	column := 1 + utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])
	return Usagef("%s, line %d, column %d: %s", name, line, column, explainSyntax(syntax.Err, before, after))
}

const jsonBlanks = " \t\r\n"

func closesBracket(text string) bool {
	return strings.IndexAny(strings.TrimLeft(text, jsonBlanks), "}]") == 0
}

// explainSyntax says what is wrong at the place between before and after.
func explainSyntax(err error, before, after string) string {
	next, size := utf8.DecodeRuneInString(after)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return "the JSON ends too early; a closing bracket or quote is missing"
	case next == ',' && closesBracket(after[1:]):
		return "JSON allows no comma before a closing bracket"
	case next == utf8.RuneError && size == 1:
		return "this is not UTF-8; save the file in that encoding"
	case strings.ContainsRune("'‘’“”„", next):
		return `JSON needs straight double quotes (")`
	case next == '/', next == '#':
		return "JSON allows no comments"
	case next == '\\':
		return `a backslash must be written as \\`
	case next >= '0' && next <= '9' && strings.HasSuffix(before, "0"):
		return "a number with leading zeros must stand in quotes"
	default:
		return fmt.Sprintf("this is not JSON: %v", err)
	}
}
