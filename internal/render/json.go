package render

import (
	"fmt"
	"reflect"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rfcmcp/rfc-mcp/rfc/fault"
)

// jsonOptions hold for every result. Text from SAP may be invalid UTF-8, and a
// jsontext.Value in a result is written as it is.
var jsonOptions = json.JoinOptions(
	jsontext.AllowInvalidUTF8(true),
	jsontext.AllowDuplicateNames(true),
	jsontext.PreserveRawStrings(true),
	json.Deterministic(true),
)

// Written is valid, compact JSON that we have written ourselves, such as the rows
// of a table. [JSON] copies it without reading it again, so never use this type
// for JSON that comes from outside.
type Written struct{ jsontext.Value }

// View implements [Viewer].
func (w Written) View() any { return viewOfJSON(w.Value) }

// JSON writes a result as compact JSON. It is for our own types, so it panics
// if v has a type that JSON cannot express.
func JSON(v any) []byte {
	doc := encode(v)
	if len(doc.gaps) == 0 {
		return doc.frame
	}
	whole, done := make([]byte, 0, doc.size()), 0
	for _, gap := range doc.gaps {
		whole = append(append(whole, doc.frame[done:gap.at]...), gap.value...)
		done = gap.at + len(placeholder)
	}
	return append(whole, doc.frame[done:]...)
}

// Size returns the length of JSON(v). What is [Written] costs nothing to measure.
func Size(v any) int { return encode(v).size() }

// document is a value as JSON, with a placeholder for each part that is [Written].
// The library would check such a value byte by byte, which takes about as long as
// writing it did.
type document struct {
	frame []byte
	gaps  []gap
}

// gap says where in the frame a value belongs.
type gap struct {
	at    int
	value jsontext.Value
}

const placeholder = "0"

func (d document) size() int {
	size := len(d.frame)
	for _, gap := range d.gaps {
		size += len(gap.value) - len(placeholder)
	}
	return size
}

// encoder notes the gaps of one document at a time.
type encoder struct {
	options json.Options
	gaps    []gap
}

// encoders are used again, because their options remember what they found out about each type.
var encoders = sync.Pool{New: func() any {
	e := &encoder{}
	e.options = json.JoinOptions(jsonOptions, json.WithMarshalers(json.MarshalToFunc(e.leaveGap)))
	return e
}}

func (e *encoder) leaveGap(out *jsontext.Encoder, written *Written) error {
	err := out.WriteValue(jsontext.Value(placeholder))
	e.gaps = append(e.gaps, gap{int(out.OutputOffset()) - len(placeholder), written.Value})
	return err
}

func encode(v any) document {
	e := encoders.Get().(*encoder)
	frame, err := json.Marshal(v, e.options)
	if err != nil {
		panic(fmt.Errorf("render: a result cannot be written as JSON: %w", err))
	}
	doc := document{frame, e.gaps}
	e.gaps = nil
	encoders.Put(e)
	return doc
}

// WithError returns the object that a caller gets for a result and an error:
// the key "error" first, and the result's own keys beside it. The result is a
// struct, a pointer to one, or nil. Without an error, it is returned as it is.
func WithError(result any, err error) any {
	if err == nil {
		return result
	}
	value := reflect.ValueOf(result)
	for value.Kind() == reflect.Pointer || value.Kind() == reflect.Interface {
		value = value.Elem()
	}
	if !value.IsValid() {
		value = reflect.ValueOf(struct{}{})
	}
	// The library embeds only fields of a concrete type, so the type is made here.
	both := reflect.New(reflect.StructOf([]reflect.StructField{
		{Name: "Error", Type: reflect.TypeFor[*fault.Error](), Tag: `json:"error"`},
		{Name: "ApprovalID", Type: reflect.TypeFor[string](), Tag: `json:"approval_id,omitempty"`},
		{Name: "ApprovalURL", Type: reflect.TypeFor[string](), Tag: `json:"approval_url,omitempty"`},
		{Name: "Result", Type: value.Type(), Tag: `json:",embed"`},
	}))
	failure := fault.Of(err)
	both.Elem().Field(0).Set(reflect.ValueOf(failure))
	both.Elem().Field(1).SetString(failure.ApprovalID)
	both.Elem().Field(2).SetString(failure.ApprovalURL)
	both.Elem().Field(3).Set(value)
	return both.Interface()
}

// ShortError returns err as a caller sees it. Its hint has passed through reword, unless that
// is nil. Its message takes at most half of the bytes that a result may have, and less if
// the hint needs the room.
func ShortError(err error, maxBytes int, reword func(hint string) string) error {
	const cutMark, shortestMessage = "… (cut to the byte limit)", 100
	if err == nil {
		return nil
	}
	failure := fault.Of(err)
	if reword != nil {
		failure.Hint = reword(failure.Hint)
	}
	message := failure.Message
	failure.Message = cutMark
	room := max(maxBytes-Size(WithError(nil, failure)), shortestMessage)
	if most := min(maxBytes/2, room); len(message) > most+len(cutMark) {
		message = strings.ToValidUTF8(message[:most], "") + cutMark
	}
	failure.Message = message
	return failure
}
