package answer

import (
	"context"

	"github.com/rfcmcp/rfc-mcp/discovery"
	"github.com/rfcmcp/rfc-mcp/internal/render"
)

// Search returns as many of a catalogue's matches as fit.
func (r *Renderer) Search(ctx context.Context, catalog *discovery.Catalog, q discovery.Query) (*discovery.Matches, error) {
	// No match is smaller than this, so SAP is not asked about more than a result can hold.
	const smallestMatch = 50
	q.Limit = min(q.Limit, r.Limits.Bytes/smallestMatch)
	found, err := catalog.Search(ctx, q)
	if err != nil {
		return nil, err
	}
	if r.Reword != nil {
		found.Hint = r.Reword(found.Hint)
	}
	page, _ := render.Fit(r.Limits.Bytes, len(found.Functions), found.First)
	return page, nil
}

// Describe returns a page of a function's interface.
func (r *Renderer) Describe(ctx context.Context, catalog *discovery.Catalog, ask discovery.Request) (*discovery.Interface, error) {
	description, err := catalog.Describe(ctx, ask, r.Limits.Bytes)
	if err != nil {
		return nil, err
	}
	page, n := render.Fit(r.Limits.Bytes, description.Items, description.First)
	if n == 0 && description.Items > 0 {
		return nil, render.EntryTooLarge(ask.Offset)
	}
	return page, nil
}
