package edit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rfcmcp/rfc-mcp/internal/abapdev/source"
	"github.com/rfcmcp/rfc-mcp/internal/adt/repo"
	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/fault"
)

// applyEdits makes the edits in turn. where names the text in an error.
func (c *Change) applyEdits(text, where string) (string, error) {
	if strings.TrimSpace(c.Tag) == "" && wereInserted(text, c.Edits) {
		return "", fault.New(fault.Conflict, "%s already has the text that these edits insert", where).
			WithHint("Nothing was changed. The same edit was probably sent before. To insert the text a second time, read the source and pass its version_tag.")
	}
	// For fewer edits, it is quicker to look at every line than to build an index.
	const manyEdits = 100
	b := newBuffer(text, len(c.Edits) >= manyEdits)
	for i, e := range c.Edits {
		if old := repo.WithLF(e.Old); !b.replaceOnly(old, repo.WithLF(e.New)) {
			return "", mismatch(b.String(), old, fmt.Sprintf("edits[%d].old", i), where)
		}
	}
	return b.String(), nil
}

// wereInserted reports whether all edits only add text, and have been made already. A client
// may send a request again after a timeout. Any other edit then fails, because its old text is gone.
func wereInserted(text string, edits []Replacement) bool {
	const undone = 100 // Each step reads the whole text.
	addsCode := false
	// A later edit may have split what an earlier one added, so they are undone from the last.
	for i, e := range slices.Backward(edits) {
		old, longer := repo.WithLF(e.Old), repo.WithLF(e.New)
		if !strings.Contains(longer, old) {
			return false
		}
		addsCode = addsCode || strings.TrimSpace(longer) != strings.TrimSpace(old)
		if i >= len(edits)-undone {
			before, after, found := strings.Cut(text, longer)
			if !found {
				return false
			}
			text = before + old + after
		}
	}
	return addsCode
}

// mismatch returns the error for old, which is not in text exactly once.
func mismatch(text, old, path, where string) error {
	at := strings.Index(text, old)
	if at < 0 {
		missing := rfc.Invalid(path, "is not in %s%s", where, similarLine(text, old))
		missing.Hint = "Nothing was changed. Read the source again and copy the text exactly, with its blanks and letter case."
		return missing
	}
	again := at + 1 + strings.Index(text[at+1:], old)
	twice := rfc.Invalid(path, "is in %s more than once, first on its lines %d and %d", where, lineAt(text, at), lineAt(text, again))
	twice.Hint = "Nothing was changed. Add a line before or after, so that it matches once."
	return twice
}

func lineAt(text string, offset int) int { return strings.Count(text[:offset], "\n") + 1 }

// similarLine returns a remark on a line that differs from the first line of old only in
// blanks or letter case. It returns "" if there is none.
func similarLine(text, old string) string {
	squeeze := func(s string) string { return strings.ToUpper(strings.Join(strings.Fields(s), "")) }
	first, _, _ := strings.Cut(strings.TrimSpace(old), "\n")
	wanted := squeeze(first)
	for number, line := range source.NumberedLines(text) {
		if wanted != "" && strings.Contains(squeeze(line), wanted) {
			return fmt.Sprintf("; its line %d comes close: %q", number, strings.TrimSuffix(line, "\n"))
		}
	}
	return ""
}
