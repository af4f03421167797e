package ddic

import (
	"context"
	"strings"

	"github.com/rfcmcp/rfc-mcp/rfc"
)

// Timestamps says when a function and some types were last changed. Two values are equal
// if none of them has changed in between. The empty value means that SAP has not told.
type Timestamps string

// Timestamps reads them in one short round trip, with the function that SAP's own
// connectors use to find stale metadata. The result is empty unless each name has a time.
func (d *Dictionary) Timestamps(ctx context.Context, function string, types []string) (Timestamps, error) {
	const ofFunctions, ofTypes = "FUNCTION_TIMESTAMPS", "DDIC_TIMESTAMPS"
	args := rfc.Args{ofFunctions: rowsOf("FUNCNAME", []string{function}), ofTypes: rowsOf("TYPENAME", types)}
	out, err := d.sap.Invoke(ctx, "RFC_METADATA_GET_TIMESTAMP", args, ofFunctions, ofTypes)
	if err != nil {
		return "", err
	}
	times := make([]string, 1, 1+len(types))
	for row := range out[ofFunctions].Table.Rows() {
		if row.Text("FUNCNAME") == function {
			times[0] = row.Text("UDAT") + row.Text("UTIME")
		}
	}
	byType := make(map[string]string, len(types))
	for row := range out[ofTypes].Table.Rows() {
		byType[row.Text("TYPENAME")] = row.Text("TIMESTAMP")
	}
	for _, name := range types {
		times = append(times, byType[name])
	}
	for _, time := range times {
		if isInitial := strings.Trim(time, "0-: ") == ""; isInitial {
			return "", nil
		}
	}
	return Timestamps(strings.Join(times, " ")), nil
}
