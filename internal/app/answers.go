package app

import (
	"context"

	"github.com/rfcmcp/rfc-mcp/internal/render"
	"github.com/rfcmcp/rfc-mcp/internal/render/answer"
)

// Answers returns what renders the results of a system's calls, within the host's limits.
func (h *Host) Answers(ctx context.Context, s *System) *answer.Renderer {
	return &answer.Renderer{
		System: s.Name + " " + s.OwnUser(), Gate: s.Gate, Held: h.held,
		Limits: render.Limits{Rows: h.Settings.MaxRows, Bytes: h.Settings.MaxBytes},
		Reword: h.CommandFlags(ctx).AddTo,
	}
}
