package value

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rfcmcp/rfc-mcp/rfc"
)

// rowElement is the name of a table's rows in XML.
const rowElement = "item"

// MaxRequest is the most bytes that a request may have.
const MaxRequest = 256 << 20

// ErrRequestTooLong is the error past [MaxRequest].
var ErrRequestTooLong = fmt.Errorf("the request is longer than the limit of %d MiB", MaxRequest>>20)

// elementName spells an ABAP name with the characters that XML allows.
func elementName(name string) string {
	var element strings.Builder
	for i, r := range name {
		isLetter := r == '_' || r > 0xff || (r >= 'A' && r <= 'Z') || (r >= 'a' && r <= 'z')
		isDigit := r >= '0' && r <= '9'
		switch {
		case isLetter, isDigit && i > 0:
			element.WriteRune(r)
		case r == '/':
			element.WriteString("_-")
		default:
			fmt.Fprintf(&element, "_--%02X", r)
		}
	}
	return element.String()
}

// AppendXML adds a deep structure or a table as one element. It writes every field, in order.
func AppendXML(b []byte, s *Slot, v rfc.Value) (_ []byte, err error) {
	b = appendTag(b, "<", s.element)
	switch {
	case !s.Kind.Nested():
		b, err = appendXMLScalar(b, s, v.Text)
	case s.Kind == rfc.KindTable:
		b, err = appendXMLRows(b, s.Row, v.Table, v.Table.Len(), rowElement)
	case v.Table.Len() > 1:
		err = errManyRows
	default:
		b, err = appendXMLRows(b, s.Row, v.Table, 1, "")
	}
	if err != nil {
		return b, fieldError(s, err)
	}
	return appendTag(b, "</", s.element), nil
}

// appendTag adds nothing for an empty name. The field of a table of scalars has none.
func appendTag(b []byte, start, name string) []byte {
	if name == "" {
		return b
	}
	return append(append(append(b, start...), name...), '>')
}

// appendXMLRows adds count rows. If t has no rows, they are initial.
func appendXMLRows(b []byte, l *Layout, t *rfc.Table, count int, element string) (_ []byte, err error) {
	var positions []int
	if t.Len() > 0 {
		if positions, err = l.positionsOf(t.Columns); err != nil {
			return b, err
		}
	}
	columnOfSlot := slices.Repeat([]int{-1}, len(l.Slots))
	for column, position := range positions {
		columnOfSlot[position] = column
	}
	start, tagsOfRow := len(b), l.tagBytes()
	for row := range count {
		// Even an empty row has all its tags, so a small input can make a huge request.
		if len(b)+(count-row)*tagsOfRow > MaxRequest {
			return b, ErrRequestTooLong
		}
		const sample = 64
		if row == sample {
			// If the other rows are like the first ones, this is the only allocation.
			perRow := (len(b) - start) / sample
			b = slices.Grow(b, min((perRow+perRow/8)*(count-sample), maxTextAhead))
		}
		b = appendTag(b, "<", element)
		for position, column := range columnOfSlot {
			var v rfc.Value
			if column >= 0 {
				v = t.Cell(row, column)
			}
			if b, err = AppendXML(b, &l.Slots[position], v); err != nil {
				return b, err
			}
		}
		b = appendTag(b, "</", element)
	}
	return b, nil
}

// tagBytes is the length of the tags of a row's own fields.
func (l *Layout) tagBytes() (length int) {
	for i := range l.Slots {
		if name := l.Slots[i].element; name != "" {
			length += len("<></>") + 2*len(name)
		}
	}
	return length
}

func appendXMLScalar(b []byte, s *Slot, text string) ([]byte, error) {
	switch s.Kind {
	case rfc.KindXString:
		return base64.StdEncoding.AppendEncode(b, []byte(text)), nil
	case rfc.KindString:
		return appendEscaped(b, text)
	case rfc.KindChar:
		if rfc.Units(text) > s.Length {
			return b, errTooLong
		}
		return appendEscaped(b, text)
	}

	// Going through the image checks the value as for a flat field, and gives it one spelling.
	var imageRoom, textRoom [64]byte
	image := slices.Grow(imageRoom[:0], s.Size)[:s.Size]
	if err := putScalar(image, s, text); err != nil {
		return b, err
	}
	switch s.Kind {
	case rfc.KindRaw:
		return base64.StdEncoding.AppendEncode(b, image), nil
	case rfc.KindUTCLong:
		return strconv.AppendUint(b, binary.LittleEndian.Uint64(image), 10), nil
	}
	plain, err := appendScalar(textRoom[:0], s, image)
	if err != nil {
		return b, err
	}
	switch s.Kind {
	case rfc.KindDate:
		return appendSeparated(b, string(plain), '-')
	case rfc.KindTime:
		return appendSeparated(b, string(plain), ':')
	default:
		return appendEscaped(b, string(plain))
	}
}

// appendSeparated writes a date as 2027-01-31, or a time as 13:05:00. A blank one stays empty.
func appendSeparated(b []byte, digits string, separator byte) ([]byte, error) {
	if strings.Trim(digits, " ") == "" {
		return b, nil
	}
	if !rfc.AllDigits(digits) {
		return b, errInvalid
	}
	n := len(digits)
	return append(append(b, digits[:n-4]...), separator, digits[n-4], digits[n-3], separator, digits[n-2], digits[n-1]), nil
}

// appendEscaped escapes as SAP does: with decimal references, but not tabs and line feeds.
func appendEscaped(b []byte, text string) ([]byte, error) {
	for i := range len(text) {
		c := text[i]
		isControl := c < ' ' && c != '\t' && c != '\n'
		if isControl || c == '&' || c == '<' || c == '>' {
			b = append(strconv.AppendInt(append(b, "&#"...), int64(c), 10), ';')
		} else {
			b = append(b, c)
		}
	}
	return b, checkText(text)
}
