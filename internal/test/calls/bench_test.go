package calls_test

import (
	"testing"

	"github.com/rfcmcp/rfc-mcp/guard"
	"github.com/rfcmcp/rfc-mcp/internal/render"
	"github.com/rfcmcp/rfc-mcp/internal/sandbox"
	"github.com/rfcmcp/rfc-mcp/internal/test/agent"
	"github.com/rfcmcp/rfc-mcp/rfc"
)

func BenchmarkCallAndRender(b *testing.B) {
	limits := agent.Env{"RESULT_MAX_SERIALIZED_BYTES": "50000000"}
	host := agent.OpenHost(b, agent.Options{SAP: agent.NewSandbox(b, sandbox.Options{}), Env: limits}, false)
	system, ctx := host.Systems[0], guard.WithCaller(b.Context(), guard.Caller{Name: guard.Local})
	for function, parameters := range map[string]string{"STFC_CONNECTION": `{"REQUTEXT":"hi"}`, "Z_DEMO_ROWS": `{"COUNT":10000}`} {
		b.Run(function, func(b *testing.B) {
			for b.Loop() {
				result, err := system.Calls.Call(ctx, input(function, parameters))
				out, err := host.Answers(ctx, system).Call(ctx, result, err, rfc.Compact)
				if err != nil {
					b.Fatal(err)
				}
				render.JSON(out)
			}
		})
	}
}
