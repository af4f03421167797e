// Package monitor reads what a system has recorded at run time: short dumps,
// feeds and traces. It also runs a class and asks for traces.
package monitor

import (
	"context"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/rfcmcp/rfc-mcp/internal/adt"
	"github.com/rfcmcp/rfc-mcp/internal/adt/repo"
	"github.com/rfcmcp/rfc-mcp/rfc"
)

// The id of a dump is padded with dozens of blanks, and a model may miscount them when it
// copies the id. So we write 18 blanks as %20{18}. An address never has a plain brace.
var (
	blankRun     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:%20){4,99}`) })
	countedBlank = regexp.MustCompile(`%20\{\d\d?\}`)
)

const encodedBlank = "%20"

// lastSegment returns the id at the end of an address. The id stays encoded.
func lastSegment(uri string) string {
	return blankRun().ReplaceAllStringFunc(path.Base(uri), func(run string) string {
		return fmt.Sprintf("%s{%d}", encodedBlank, len(run)/len(encodedBlank))
	})
}

// segment checks an id that [lastSegment] gave out, and returns it as it is in an address.
func segment(id string) (string, error) {
	const maxLength = 500
	if len(id) > maxLength {
		return "", rfc.Invalid("id", "must be an id from the list")
	}
	id = countedBlank.ReplaceAllStringFunc(id, func(counted string) string {
		count, _ := strconv.Atoi(strings.Trim(counted[len(encodedBlank):], "{}")) // The pattern admits only digits.
		return strings.Repeat(encodedBlank, count)
	})
	plain, err := url.PathUnescape(id)
	if err != nil || strings.Trim(plain, ". ") == "" || strings.ContainsAny(id, "/?#{}") {
		return "", rfc.Invalid("id", "must be an id from the list")
	}
	return strings.ReplaceAll(id, " ", encodedBlank), nil
}

// Analysis is one dump.
type Analysis struct {
	// Text has the chapters that explain the error.
	Text      string `xml:"-" json:"text"`
	Error     string `xml:"error,attr" json:"error_name"`
	Exception string `xml:"exception,attr" json:"exception,omitempty"`
	Program   string `xml:"terminatedProgram,attr" json:"program"`
	User      string `xml:"author,attr" json:"user"`
	At        string `xml:"datetime,attr" json:"at"`
	// URI is the failing line's address.
	URI string `xml:"-" json:"-"`
	// Withheld names the chapters that are not in Text.
	Withheld []string `xml:"-" json:"withheld,omitempty"`
}

// shownChapters lists the chapters that are shown: short text, what happened, error
// analysis, how to correct it, place, source, call stack and exception chain.
// The others hold the contents of variables, or say nothing about the error.
const shownChapters = " kap0 kap1 kap3 kap4 kap7 kap8 kap11 kap28 "

// ReadDump reads one dump. It leaves out the values of the program's variables, because
// they may hold table content that the table rules have not checked.
func ReadDump(ctx context.Context, d adt.Doer, id string) (*Analysis, error) {
	id, err := segment(id)
	if err != nil {
		return nil, err
	}
	doc, err := adt.Fetch[struct {
		Analysis
		Links []struct {
			Relation string `xml:"relation,attr"`
			URI      string `xml:"uri,attr"`
		} `xml:"links>link"`
		Chapters []struct {
			Name  string `xml:"name,attr"`
			Title string `xml:"title,attr"`
		} `xml:"chapters>chapter"`
	}](ctx, d, adt.Get("runtime/dump/"+id, adt.Vendor("runtime.dump.v1")), "dump")
	if adt.NotFound(err) {
		if analysis, err := readFromFeed(ctx, d, id); analysis != nil || err != nil {
			return analysis, err
		}
	}
	if err != nil {
		return nil, err
	}
	a, shown := &doc.Analysis, map[string]bool{}
	for _, l := range doc.Links {
		if strings.HasSuffix(l.Relation, "/termination") {
			a.URI = adt.Resolve(adt.Root, l.URI)
		}
	}
	for _, c := range doc.Chapters {
		shown[c.Title] = strings.Contains(shownChapters, " "+c.Name+" ")
		if !shown[c.Title] {
			a.Withheld = append(a.Withheld, c.Title)
		}
	}
	resp, err := d.Do(ctx, adt.Get("runtime/dump/"+id+"/formatted", "text/plain"))
	if err != nil {
		return nil, err
	}
	a.Text = chapters(repo.WithLF(resp.Body), shown)
	return a, nil
}

// chapters keeps the chapters that are shown, without their frames. A chapter
// is a box that begins with its title and ends at an empty line or at another
// chapter's title.
func chapters(text string, shown map[string]bool) string {
	var b strings.Builder
	inside, atBoxStart := false, true
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, " \n")
		content := strings.TrimRight(strings.TrimSuffix(strings.TrimPrefix(line, "|"), "|"), " ")
		show, isTitle := shown[content]
		switch {
		case line == "":
			inside, atBoxStart = false, true
			continue
		case strings.Trim(content, "-") == "":
			continue
		case isTitle && (atBoxStart || !show):
			inside = show
			content = "## " + content
		}
		atBoxStart = false
		if inside {
			b.WriteString(strings.TrimPrefix(content, "    ") + "\n")
		}
	}
	return b.String()
}
