package answer_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rfcmcp/rfc-mcp/guard"
	"github.com/rfcmcp/rfc-mcp/internal/call"
	"github.com/rfcmcp/rfc-mcp/internal/render"
	"github.com/rfcmcp/rfc-mcp/internal/render/answer"
	"github.com/rfcmcp/rfc-mcp/internal/render/held"
	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/bapi"
	"github.com/rfcmcp/rfc-mcp/rfc/ddic"
	"github.com/rfcmcp/rfc-mcp/rfc/fault"
)

func randomResult(random *rand.Rand) *call.Result {
	r := &call.Result{Function: "Z_ANY", Status: call.StatusOK, Write: random.IntN(2) == 0, Outputs: []call.Output{}}
	for range random.IntN(3) * random.IntN(20) {
		r.Messages = append(r.Messages, bapi.Message{Type: "W", Text: strings.Repeat("é", random.IntN(100))})
		r.Adjusted = append(r.Adjusted, ddic.Adjustment{Path: "ITEMS[1].NUMBER", From: "1", To: "0000000001"})
	}
	for i := range random.IntN(6) {
		columns := make([]rfc.Field, 1+random.IntN(30))
		for c := range columns {
			columns[c].Name = fmt.Sprint("COLUMN_", c)
		}
		table := rfc.NewTable(columns)
		for range len(columns) * random.IntN(20) {
			table.Add(rfc.Value{Text: strings.Repeat(`"`, random.IntN(5))})
		}
		field := &rfc.Field{Name: fmt.Sprint("TABLE_", i), Kind: rfc.KindTable, Type: &rfc.Type{Fields: columns}}
		r.Outputs = append(r.Outputs, call.Output{Field: field, Value: rfc.Value{Table: table}, Role: call.RoleData})
	}
	return r
}

func TestNoAnswerIsOverItsLimitAndNoOutputIsLost(t *testing.T) {
	ctx := guard.WithCaller(t.Context(), guard.Caller{Name: guard.Local})
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		r := &answer.Renderer{Held: &held.Store{}, Limits: render.Limits{Rows: 1 + random.IntN(100), Bytes: 1500 + random.IntN(8000)}}
		r.Reword = func(hint string) string { return hint + strings.Repeat("-", int(seed%3)*100) }
		check := func(out any, err error) string {
			sent := render.JSON(render.WithError(out, render.ShortError(err, r.Limits.Bytes, r.Reword)))
			if len(sent) > r.Limits.Bytes {
				t.Fatalf("seed %d: %d bytes, over %d: %s", seed, len(sent), r.Limits.Bytes, sent)
			}
			return string(sent)
		}
		failure := []error{nil, nil, fault.New(fault.BAPIError, "%s", strings.Repeat("x", random.IntN(300)))}[random.IntN(3)]
		result := randomResult(random)
		sent := check(r.Call(ctx, result, failure, rfc.Format(random.IntN(2))))
		for _, o := range result.Outputs {
			if strings.Count(sent, `"`+o.Field.Name+`"`) != 1 {
				t.Fatalf("seed %d: %s must be either shown or listed as left out: %s", seed, o.Field.Name, sent)
			}
		}
		batch := &call.BatchResult{Messages: result.Messages}
		for range random.IntN(8) {
			batch.Results = append(batch.Results, randomResult(random))
		}
		check(r.Batch(ctx, batch, failure))
		check(r.Batch(ctx, &call.BatchResult{Earlier: batch}, failure))
		check(r.Call(ctx, &call.Result{Earlier: batch}, failure, rfc.Compact))
		check(r.Outcome(&call.Outcome{Messages: result.Messages, SavedCalls: make([]string, random.IntN(2000))}, failure))
	}
}

func TestATableThatWasNotCopiedIsNotOfferedForPaging(t *testing.T) {
	columns := []rfc.Field{{Name: "ID"}}
	table := rfc.NewTable(columns)
	table.Skipped = 9_000_000
	field := &rfc.Field{Name: "ROWS", Kind: rfc.KindTable, Type: &rfc.Type{Fields: columns}}
	result := &call.Result{Function: "Z_ANY", Outputs: []call.Output{{Field: field, Value: rfc.Value{Table: table}, Role: call.RoleData}}}
	r := &answer.Renderer{Held: &held.Store{}, Limits: render.Limits{Rows: 100, Bytes: 5000}}
	_, err := r.Call(guard.AsLocal(t.Context()), result, nil, rfc.Compact)
	if !fault.Is(err, fault.ResultTooLarge) || !strings.HasPrefix(fault.Of(err).Hint, "ROWS is too large to hold") {
		t.Errorf("got %+v", err)
	}
}

func TestALongerHintLeavesLessRoomForTheMessage(t *testing.T) {
	const limit = 500
	failure := fault.New(fault.Denied, "%s", strings.Repeat("x", limit/2)).WithHint("Run the command.")
	addFlags := func(hint string) string { return hint + strings.Repeat("-", 250) }
	if sent := render.JSON(render.WithError(nil, render.ShortError(failure, limit, addFlags))); len(sent) > limit {
		t.Errorf("%d bytes: %s", len(sent), sent)
	}
}
