package tables_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rfcmcp/rfc-mcp/internal/sandbox"
	"github.com/rfcmcp/rfc-mcp/internal/table"
	"github.com/rfcmcp/rfc-mcp/rfc/fault"
)

// swapDigitsAndLetters exchanges 0 to 9 with a to j.
func swapDigitsAndLetters(text string) string {
	return strings.Map(func(c rune) rune {
		switch {
		case c >= '0' && c <= '9':
			return c - '0' + 'a'
		case c >= 'a' && c <= 'j':
			return c - 'a' + '0'
		default:
			return c
		}
	}, text)
}

func reads(name string) func(*sandbox.Call) bool {
	return func(c *sandbox.Call) bool { return c.Text("QUERY_TABLE") == name }
}

// addTableWithLettersFirst creates ZCODES as if its database sorted letters before digits.
// The keys are stored swapped, and swapped again in filters and answers.
func (s system) addTableWithLettersFirst(keys []string) {
	s.sap.Table(sandbox.Table{Name: "ZCODES", Fields: "CODE CHAR6 key", Data: swapDigitsAndLetters(strings.Join(keys, "\n"))})
	swap := func(parameter, field string) func(*sandbox.Call) error {
		return func(c *sandbox.Call) error {
			rows := c.Rows(parameter)
			c.Clear(parameter)
			for _, row := range rows {
				c.Append(parameter, sandbox.Record{field: swapDigitsAndLetters(row[field])})
			}
			return nil
		}
	}
	s.sap.Inject(sandbox.Fault{
		Function: "RFC_READ_TABLE", Times: -1, Match: reads("ZCODES"), Before: swap("OPTIONS", "TEXT"), After: swap("DATA", "WA"),
	})
}

func TestAllRowsComeOnceIfTheDatabaseOrdersKeysOtherwise(t *testing.T) {
	on(t, overRFC, 5, func(s system) {
		var want []string
		for i := range 30 {
			want = append(want, fmt.Sprintf("%02d", i), fmt.Sprintf("a%d", i), fmt.Sprintf("1b%d", i))
		}
		s.addTableWithLettersFirst(want)
		lines, summary := s.read(table.Query{Table: "ZCODES"}, table.All)
		if s.wantLines(slices.Sorted(slices.Values(lines)), slices.Sorted(slices.Values(want))); summary.More {
			s.Errorf("the summary is %+v", summary)
		}
	})
}

// readPages follows cursors until the last page or an error. Like an agent's call, it may use only part of a page.
func (s system) readPages(name string, size, used int) (keys []string, isRefused bool) {
	for q := (table.Query{Table: name}); ; {
		reader := s.open(q)
		rows, err := reader.Page(s.ctx, size)
		if err != nil {
			return keys, fault.Of(err).Code == fault.Conflict
		}
		var last table.Row
		for _, last = range rows[:min(len(rows), used)] {
			keys = append(keys, last.Cells[0].String)
		}
		summary := reader.Summary(last)
		if q.Cursor = summary.NextCursor; q.Cursor == "" {
			return keys, summary.More
		}
	}
}

func TestACursorLosesNoRowIfTheDatabaseOrdersKeysOtherwise(t *testing.T) {
	on(t, overRFC, 50, func(s system) {
		// The keys that end in a letter come first in the database, and last for us.
		want := []string{"10", "11", "1a", "20", "21", "22", "2a", "2b", "30", "31", "32", "33", "3a"}
		s.addTableWithLettersFirst(want)
		for used := 1; used <= len(want); used++ {
			keys, isRefused := s.readPages("ZCODES", used+used%2, used)
			slices.Sort(keys)
			hasRepeats := len(slices.Compact(slices.Clone(keys))) < len(keys)
			if hasRepeats || (!isRefused && !slices.Equal(keys, want)) {
				s.Errorf("pages of %d rows gave %v", used, keys)
			}
		}
	})
}

func TestKeysInDoubtArePagedIfTheDatabaseOrdersThemAsWeDo(t *testing.T) {
	on(t, overRFC, 50, func(s system) {
		want := []string{"1", "1-A", "10", "1A", "A", "B_1", "a", "É"}
		s.sap.Table(sandbox.Table{Name: "ZCODES", Fields: "CODE CHAR6 key lower", Data: strings.Join(want, "\n")})
		if keys, isRefused := s.readPages("ZCODES", 3, 2); isRefused || !slices.Equal(keys, want) {
			s.Errorf("the pages gave %v", keys)
		}
	})
}

func TestAReaderThatDoesNotSortIsNotPaged(t *testing.T) {
	on(t, []string{newer}, 5, func(s system) {
		s.addNumbers(40, "")
		s.sap.Inject(sandbox.Fault{Function: "RFC_READ_TABLE", Times: -1, Match: reads("ZNUMBERS"), Before: func(c *sandbox.Call) error {
			c.SetText("GET_SORTED", "")
			return nil
		}})
		_, err := s.open(table.Query{Table: "ZNUMBERS"}).Page(s.ctx, 5)
		if err == nil || fault.Of(err).Code != fault.Conflict {
			s.Errorf("the page ended with %v", err)
		}
	})
}
