package discovery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/rfcmcp/rfc-mcp/discovery/internal/index"
	"github.com/rfcmcp/rfc-mcp/guard"
	"github.com/rfcmcp/rfc-mcp/internal/errtext"
	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/fault"
)

// Query asks for remote-enabled functions.
type Query struct {
	// Pattern is a name, with or without *, or plain words.
	Pattern string
	// Group, if set, is the name or pattern of a function group.
	Group string
	Limit int
}

// Match is a function that a search found.
type Match struct {
	Name    string       `json:"name"`
	Group   string       `json:"group"`
	Text    string       `json:"short_text"`
	Allowed guard.Access `json:"allowed"`
	Status  Status       `json:"status,omitempty"`
}

// Matches is the answer to a search, best first.
type Matches struct {
	Functions []Match `json:"functions"`
	More      bool    `json:"more"`
	Hint      string  `json:"hint,omitempty"`
}

// First returns the result with only the first n functions.
func (m *Matches) First(n int) *Matches {
	return &Matches{Functions: m.Functions[:n], More: m.More || n < len(m.Functions), Hint: m.Hint}
}

const (
	longestRequest = 500
	// maxMatches is more than any system has functions. It keeps sums with a limit from overflowing.
	maxMatches = 1 << 24
)

// Search finds functions. For a name or a pattern, the result is never older than the TTL.
// If SAP cannot be reached, the catalogue answers instead, and the hint says so.
func (c *Catalog) Search(ctx context.Context, q Query) (*Matches, error) {
	problems := &rfc.InvalidError{}
	if strings.TrimSpace(q.Pattern) == "" || len(q.Pattern) > longestRequest {
		problems.Add("pattern", fmt.Sprintf("must be a name, a pattern or a few words, of at most %d bytes", longestRequest))
	}
	if len(q.Group) > longestRequest {
		problems.Add("group", fmt.Sprintf("must be the name or pattern of a function group, of at most %d bytes", longestRequest))
	}
	if err := problems.Err(); err != nil {
		return nil, err
	}
	// The search asks for one more than the limit, to learn whether there are more.
	limit := min(max(q.Limit, 1), maxMatches)
	s := &search{Catalog: c, query: c.query(ctx, asPattern(cmp.Or(strings.TrimSpace(q.Group), "*")), limit+1)}
	// A name that was copied from code or prose may have quotes and punctuation around it.
	text := strings.TrimSpace(q.Pattern)
	text = cmp.Or(strings.Trim(text, "\"'`“”‘’.,;:?!() "), text)
	var found []index.Function
	err := c.config.Gate.Do(ctx, guard.Lookup("catalog"), func(ctx context.Context) (err error) {
		if found, err = s.run(ctx, text); errors.Is(err, index.ErrEmpty) {
			found, err = s.run(ctx, text)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	shown := found[:min(len(found), limit)]
	allowed := s.accessOf(ctx, shown)
	m := &Matches{Functions: []Match{}, More: len(shown) < len(found), Hint: s.hint}
	for i, f := range shown {
		m.Functions = append(m.Functions, Match{f.Name, f.Group, f.Text, allowed[i], Status(f.Status)})
	}
	return m, nil
}

func (c *Catalog) query(ctx context.Context, group string, limit int) index.Query {
	return index.Query{Group: group, Limit: limit, Allowed: func(name string) bool { return c.config.Gate.Access(ctx, name) != guard.AccessNone }}
}

// asPattern puts a pattern in SAP's form. People who know SQL write % for *.
func asPattern(s string) string {
	s = strings.ReplaceAll(rfc.Name(s), "%", "*")
	for strings.Contains(s, "**") {
		s = strings.ReplaceAll(s, "**", "*")
	}
	return s
}

// search holds the state of one search.
type search struct {
	*Catalog
	query index.Query
	hint  string
	// isLive is set if SAP was asked for the names, which the catalogue may then lack.
	isLive bool
}

func (s *search) run(ctx context.Context, text string) ([]index.Function, error) {
	found, err := s.byText(ctx, text)
	if err != nil {
		return nil, err
	}
	first, err := s.byTransaction(ctx, text)
	if found = withoutRepeats(append(first, found...)); len(found) == 0 && s.hint == "" {
		s.hint = `Nothing matches. Try the business object and a verb in other words, or a wider pattern such as "*ORDER*".`
	}
	return found, err
}

func (s *search) byText(ctx context.Context, text string) (found []index.Function, err error) {
	switch name := asPattern(text); {
	case strings.ContainsFunc(text, unicode.IsSpace):
		found, err = s.byWords(ctx, text)
	case strings.Contains(name, "*"):
		found, err = s.byPattern(ctx, name)
	case strings.ContainsAny(name, "_/"):
		found, err = s.byPattern(ctx, "*"+name+"*")
		if err == nil && len(found) == 0 {
			return s.byMisspelledName(ctx, name)
		}
	default:
		found, err = s.byOneWord(ctx, name)
	}
	return found, err
}

func (s *search) byWords(ctx context.Context, text string) (_ []index.Function, err error) {
	if s.hint, err = s.prepare(ctx); err != nil {
		return nil, err
	}
	s.query.Text = text
	return s.index().Rank(ctx, s.query)
}

// byOneWord searches for a word both by its meaning and as a part of a name.
func (s *search) byOneWord(ctx context.Context, word string) ([]index.Function, error) {
	ranked, err := s.byWords(ctx, word)
	if err != nil {
		return nil, err
	}
	named, err := s.byPattern(ctx, "*"+word+"*")
	if len(named) > 0 && named[0].Name == word {
		ranked = slices.Insert(ranked, 0, named[0])
	}
	return withoutRepeats(append(ranked, named...)), err
}

func (s *search) byPattern(ctx context.Context, pattern string) ([]index.Function, error) {
	if rfc.Units(strings.ReplaceAll(pattern, "*", "")) > longestName {
		return nil, nil
	}
	s.query.Text = pattern
	// If the catalogue cannot be opened, SAP is asked.
	state, _ := s.index().State(ctx)
	if s.isCurrent(state, s.config.TTL) {
		return s.index().Named(ctx, s.query)
	}
	found, err := s.liveMatches(ctx, pattern, s.query.Group, state.Complete)
	if err != nil && state.Complete && ctx.Err() == nil && !fault.Is(err, fault.LogonFailed) {
		s.hint = "SAP did not answer the search (" + errtext.Clip(fault.Of(err).Message) + "), so this is the catalogue of " + state.AsOf.Format(time.DateOnly) + "."
		return s.index().Named(ctx, s.query)
	}
	s.isLive = true
	return index.Best(s.query, found), err
}

// errNone keeps an empty result out of the cache, because the user may be about to create
// the function.
var errNone = errors.New("no function")

// liveMatches asks SAP for the names that match, and adds what the catalogue knows about them.
func (c *Catalog) liveMatches(ctx context.Context, pattern, group string, catalogued bool) ([]index.Function, error) {
	found, err := c.namesCache.Get(ctx, pattern+" "+group, func(ctx context.Context) ([]index.Function, error) {
		found, err := c.ask(ctx, pattern, group, "")
		if err != nil || len(found) == 0 {
			return nil, cmp.Or(err, errNone)
		}
		known := map[string]index.Function{}
		if catalogued {
			stored, _ := c.index().Matching(ctx, pattern, group) // The names alone are still useful.
			for _, f := range stored {
				known[f.Name] = f
			}
		}
		for i, f := range found {
			found[i] = known[f.Name]
			found[i].Name, found[i].Group, found[i].Text = f.Name, f.Group, cmp.Or(f.Text, found[i].Text)
		}
		return index.ByMerit(ctx, found)
	})
	if errors.Is(err, errNone) {
		return nil, nil
	}
	return found, err
}
