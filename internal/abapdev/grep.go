package abapdev

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/rfcmcp/rfc-mcp/internal/abapdev/access"
	"github.com/rfcmcp/rfc-mcp/internal/abapdev/source"
	"github.com/rfcmcp/rfc-mcp/internal/adt"
	"github.com/rfcmcp/rfc-mcp/internal/adt/repo"
	"github.com/rfcmcp/rfc-mcp/internal/render/progress"
	"github.com/rfcmcp/rfc-mcp/rfc"
)

// grepObjects is how many objects one call of [Service.Grep] searches.
const grepObjects = 100

// GrepQuery is a search through sources.
type GrepQuery struct {
	// Pattern is a regular expression in RE2 syntax. It is matched against each line.
	Pattern       string
	CaseSensitive bool
	// Names is a pattern with * for the objects to search. Without it, the filter's
	// package and its subpackages are searched.
	Names string
	repo.Filter
	// Offset is the number of objects to skip.
	Offset int
}

// maxPatternBytes bounds a pattern, because its regular expression takes 200 times as much memory.
const maxPatternBytes = 10_000

// Match is a line that matches.
type Match struct {
	repo.Place
	Text string `json:"text"`
}

// SearchedObject is what a search found in one object.
type SearchedObject struct {
	Matches []Match
	// Skipped says which sources could not be read, and why.
	Skipped []string
	// HasSource is false for an object that has no text, or is not of the type asked for.
	HasSource bool
}

// Grep searches the sources of up to 100 objects. It reports whether there are more objects to search.
func (s *Service) Grep(ctx context.Context, q GrepQuery) (results []SearchedObject, more bool, err error) {
	q.Names = rfc.Name(q.Names)
	if q.Names == "" && q.Package == "" {
		return nil, false, rfc.Invalid("package", "is required, or else query")
	}
	if len(q.Pattern) > maxPatternBytes {
		return nil, false, rfc.Invalid("pattern", "is longer than %d bytes", maxPatternBytes)
	}
	pattern, err := regexp.Compile(wordIf(!q.CaseSensitive, "(?i)") + q.Pattern)
	if err != nil {
		return nil, false, rfc.Invalid("pattern", "%s", adt.Excerpt(err.Error()))
	}
	results, err = access.Read(ctx, s.system, "grep "+cmp.Or(q.Names, q.Package), func(ctx context.Context, d adt.Doer) (_ []SearchedObject, err error) {
		var refs []adt.Ref
		if q.Names == "" {
			refs, more, err = repo.Walk(ctx, d, q.Package, q.Offset+grepObjects)
		} else {
			refs, more, err = repo.Search(ctx, d, q.Names, q.Filter, q.Offset+grepObjects)
		}
		if err != nil {
			return nil, err
		}
		return q.searchAll(ctx, d, pattern, refs)
	})
	return results, more, err
}

// searchAll searches the objects from the query's offset on, several sources at a time.
func (q GrepQuery) searchAll(ctx context.Context, d adt.Doer, pattern *regexp.Regexp, refs []adt.Ref) ([]SearchedObject, error) {
	// A function module that is listed itself is not searched again as a part of its group.
	listed := map[repo.Object]bool{}
	for _, ref := range refs {
		if o, known := repo.ObjectAt(ref.URI); known {
			listed[o] = true
		}
	}
	refs = refs[min(q.Offset, len(refs)):]
	// Each goroutine writes to its own element, so they need no lock.
	bySource := make([][]SearchedObject, len(refs))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelReads)
	for i, ref := range refs {
		o, known := repo.ObjectAt(ref.URI)
		if !known || !q.includesObject(o) {
			continue
		}
		parts, err := sourcesOf(ctx, d, o)
		bySource[i] = make([]SearchedObject, len(parts)+1)
		group.Go(func() error { return bySource[i][len(parts)].skip(o, err) })
		for j, part := range parts {
			searchedElsewhere := part != o && listed[part]
			if q.includesPart(part) && !searchedElsewhere {
				group.Go(func() error { return bySource[i][j].search(ctx, d, part, pattern) })
			}
		}
		if (i+1)%10 == 0 {
			progress.Report(ctx, float64(i+1), float64(len(refs)), "searching "+ref.Name)
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	results := make([]SearchedObject, len(refs))
	for i, parts := range bySource {
		for _, part := range parts {
			results[i] = SearchedObject{append(results[i].Matches, part.Matches...), append(results[i].Skipped, part.Skipped...), true}
		}
	}
	return results, nil
}

// includesObject reports whether an object is of the query's type, or may have parts of that type.
func (q GrepQuery) includesObject(o repo.Object) bool {
	if o.Type == repo.Package || o.Type == repo.Transaction || o.Type == repo.SearchHelp || o.Type == repo.BAdI {
		return false
	}
	return q.Type == nil || q.Type == o.Type || (q.Type.InGroup && o.Type == repo.FunctionGroup)
}

// includesPart is false for the other parts of a function group, if the query asks for one kind of them.
func (q GrepQuery) includesPart(part repo.Object) bool {
	return q.Type == nil || !q.Type.InGroup || part.Type == q.Type
}

// skip notes that SAP refused to give a source. It returns any other error, because
// a connection that has failed would also fail for the other sources.
func (r *SearchedObject) skip(o repo.Object, err error) error {
	if !adt.IsRefusal(err) {
		return err
	}
	r.Skipped = append(r.Skipped, o.String()+": "+err.Error())
	return nil
}

func (r *SearchedObject) search(ctx context.Context, d adt.Doer, o repo.Object, pattern *regexp.Regexp) error {
	version := repo.Inactive
	if o.Include != "" {
		version = repo.Either // An include that does not exist then costs one request, not two.
	}
	read, err := repo.ReadSource(ctx, d, o, version)
	if adt.NotFound(err) && o.Include != "" {
		return nil
	}
	if err != nil {
		return r.skip(o, err)
	}
	for number, line := range source.NumberedLines(read.Text) {
		if pattern.MatchString(strings.TrimSuffix(line, "\n")) {
			place := repo.Place{Type: o.Type.Name, Name: o.Name, Include: o.Include, Line: number}
			r.Matches = append(r.Matches, Match{place, adt.Excerpt(line)})
		}
	}
	return nil
}

// sourcesOf lists the sources of an object. A class also has its includes, which
// need not all exist. A function group also has its modules and includes.
func sourcesOf(ctx context.Context, d adt.Doer, o repo.Object) ([]repo.Object, error) {
	parts := append([]repo.Object{o}, o.Includes()...)
	if o.Type != repo.FunctionGroup {
		return parts, nil
	}
	children, err := repo.Children(ctx, d, o)
	for _, child := range children {
		if part, known := repo.ObjectAt(child.URI); known && part.Type.InGroup && !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	return parts, err
}
