// Package message writes the requests of classic RFC and reads their replies: the
// logon, calls and the reset.
//
// It speaks the plain dialect, in which tables travel whole. A reply is either understood
// in full or is an error. What ABAP itself reports is an [*rfc.Error].
package message

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/driver"
	"github.com/rfcmcp/rfc-mcp/rfc/native/internal/field"
	"github.com/rfcmcp/rfc-mcp/rfc/native/internal/value"
)

const (
	// release is the one that we claim. Servers choose the features of the protocol by it.
	release      = "754"
	xmlChunkSize = 16 << 10
)

// Function is the interface of a function, with the layout of each parameter.
type Function struct {
	*rfc.Function
	// Slots has one entry for each parameter, in the same order.
	Slots []value.Slot
}

// Add appends a parameter. The slot gives it its name and type.
func (f *Function) Add(s value.Slot, p rfc.Parameter) {
	p.Field = s.Field
	f.Parameters, f.Slots = append(f.Parameters, p), append(f.Slots, s)
}

// form is the way in which a parameter travels.
type form int

const (
	asValue form = iota
	asRows
	asXML
)

func (f *Function) formOf(index int) form {
	s := &f.Slots[index]
	switch {
	case s.Row == nil:
		return asValue
	case s.Row.Deep:
		return asXML
	case s.Kind == rfc.KindStructure:
		return asValue
	case f.Parameters[index].Direction == rfc.Tables:
		return asRows
	default:
		return asXML
	}
}

// AppendCall adds the request for a call. After an error nothing may be sent.
func AppendCall(b []byte, f *Function, call *driver.Call) ([]byte, error) {
	w := callWriter{message: b}
	w.add(field.Call, nil)
	w.addText(field.CallerRelease, release)
	w.addText(field.Function, f.Name)
	w.add(field.Parameters, nil)
	for i := range f.Slots {
		if call.Active[i] && !f.Slots[i].IsKnown() {
			return b, fmt.Errorf("%s has a type that the native driver does not know", f.Slots[i].Name)
		}
		if slices.ContainsFunc(call.Out, func(o driver.Output) bool { return o.Index == i }) {
			w.addText(field.Wanted, f.Slots[i].Name)
		}
	}
	for _, current := range [...]form{asValue, asRows, asXML} {
		for i := range f.Slots {
			v, isGiven := call.In[f.Slots[i].Name]
			// SAP's SDK also sends a CHANGING parameter that is only asked for, as its initial value.
			isSent := isGiven || (call.Active[i] && f.Parameters[i].Direction == rfc.Changing)
			if !isSent || f.formOf(i) != current {
				continue
			}
			if err := w.addParameter(&f.Slots[i], current, v); err != nil {
				return b, err
			}
		}
	}
	w.add(field.End, nil)
	if len(w.message) > value.MaxRequest {
		return b, value.ErrRequestTooLong
	}
	return w.message, nil
}

type callWriter struct {
	message []byte
	// room holds a value while it is being made.
	room []byte
}

func (w *callWriter) add(tag field.Tag, data []byte) { w.message = field.Append(w.message, tag, data) }

func (w *callWriter) addText(tag field.Tag, text string) {
	w.room = value.AppendUTF16(w.room[:0], text)
	w.add(tag, w.room)
}

func (w *callWriter) addParameter(s *value.Slot, how form, v rfc.Value) (err error) {
	switch how {
	case asXML:
		return w.addXML(s, v)
	case asRows:
		err = w.addRows(s, v.Table)
	default:
		w.addText(field.Name, s.Name)
		w.room, err = value.Append(w.room[:0], s, v)
		w.add(field.Value, w.room)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", s.Name, err)
	}
	return nil
}

func (w *callWriter) addRows(s *value.Slot, t *rfc.Table) error {
	const framing = 10
	size := t.Len() * (s.Row.Size + framing)
	if len(w.message)+size > value.MaxRequest {
		return value.ErrRequestTooLong
	}
	w.addText(field.TableName, s.Name)
	w.room = binary.BigEndian.AppendUint32(w.room[:0], uint32(s.Row.Size))
	w.add(field.TableSize, binary.BigEndian.AppendUint32(w.room, uint32(t.Len())))
	w.message = slices.Grow(w.message, size)
	return value.EachRow(s.Row, t, func(image []byte) { w.add(field.ShortRow, image) })
}

func (w *callWriter) addXML(s *value.Slot, v rfc.Value) (err error) {
	if w.room, err = value.AppendXML(w.room[:0], s, v); err != nil {
		return err
	}
	w.message = slices.Grow(w.message, len(w.room)+len(w.room)/1000) // with the chunks' tags
	w.add(field.XMLMark, nil)
	for chunk := range slices.Chunk(w.room, xmlChunkSize) {
		w.add(field.XML, chunk)
	}
	w.add(field.XMLMark, nil)
	return nil
}
