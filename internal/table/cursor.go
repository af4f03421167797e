package table

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/rfcmcp/rfc-mcp/rfc"
)

// cursor says where a read goes on. It needs no state, so it works in any process.
//
// It grants nothing: each request passes the gate, and the key is only ever sent
// as a literal. The checksum only catches a cursor that was mistyped, or that is
// given with another table or filter.
//
// Callers keep cursors, so the encoding must not change. It is the checksum, the
// page size, and each value of the key after its length, all in URL-safe base64.
// The numbers are unsigned varints. If there is a doubt, an empty value and the key
// of the doubt follow.
type cursor struct {
	after key
	doubt *doubt
	// pageSize, if not 0, is how many rows the caller could use of its last page.
	pageSize int
}

// CursorAfter returns the [Query.Cursor] that goes on after a row. It returns ""
// if the row has no key that a filter can carry.
//
// A caller that could use only part of a page passes the number of rows that it
// used, and the next [Reader.Page] then reads few more than that. Others pass 0.
func (r *Reader) CursorAfter(row Row, pageSize int) string {
	after := row.keys.of(row.record)
	if !row.keys.canFilterBy(after) {
		return ""
	}
	return cursor{after, row.doubt, pageSize}.encode(r.cursorScope, row.keys)
}

func (c cursor) encode(scope string, keys keyColumns) string {
	body := binary.AppendUvarint(nil, uint64(c.pageSize))
	values := c.after
	if c.doubt != nil {
		values = slices.Concat(values, key{""}, c.doubt.after)
	}
	for _, value := range values {
		body = binary.AppendUvarint(body, uint64(len(value)))
		body = append(body, value...)
	}
	return base64.RawURLEncoding.EncodeToString(append(checksum(scope, keys, body), body...))
}

func decodeCursor(text, scope string, keys keyColumns) (cursor, error) {
	if text == "" {
		return cursor{}, nil
	}
	invalid := rfc.Invalid("cursor", "is not a next_cursor of this table with this where")
	invalid.Hint = "Repeat table and where exactly as in the call that returned the cursor, or leave the cursor out to start again."
	raw, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil {
		return cursor{}, invalid
	}
	body := bytes.NewBuffer(raw)
	given := body.Next(checksumLength)
	if !bytes.Equal(given, checksum(scope, keys, body.Bytes())) {
		return cursor{}, invalid
	}

	// Anyone can compute a checksum, so the numbers in the body are not trusted.
	const largestPageSize = 1 << 20
	pageSize, err := binary.ReadUvarint(body)
	c := cursor{pageSize: int(min(pageSize, largestPageSize))}
	for err == nil && body.Len() > 0 {
		var length uint64
		length, err = binary.ReadUvarint(body)
		length = min(length, uint64(body.Len()))
		c.after = append(c.after, string(body.Next(int(length))))
	}
	// A doubt follows the key, after one empty value. It has no key if its range is the first.
	switch n := len(keys); len(c.after) {
	case n + 1:
		c.after, c.doubt = c.after[:n], &doubt{}
	case 2*n + 1:
		c.after, c.doubt = c.after[:n], &doubt{after: c.after[n+1:]}
	}
	if err != nil || len(c.after) != len(keys) || !keys.canFilterBy(c.after) {
		return cursor{}, invalid
	}
	if c.doubt != nil && c.doubt.after != nil && !keys.canFilterBy(c.doubt.after) {
		return cursor{}, invalid
	}
	return c, nil
}

const checksumLength = 6

func checksum(scope string, keys keyColumns, body []byte) []byte {
	const version = 1
	hash := sha256.New()
	fmt.Fprintf(hash, "%d %s %q", version, scope, body)
	for _, c := range keys {
		fmt.Fprintf(hash, " %q", c.Name)
	}
	return hash.Sum(nil)[:checksumLength]
}
