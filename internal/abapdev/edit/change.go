package edit

import (
	"fmt"
	"strings"

	"github.com/rfcmcp/rfc-mcp/internal/abap"
	"github.com/rfcmcp/rfc-mcp/internal/abapdev/source"
	"github.com/rfcmcp/rfc-mcp/internal/adt/repo"
	"github.com/rfcmcp/rfc-mcp/internal/errtext"
	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/fault"
)

// Replacement replaces text that occurs exactly once.
type Replacement struct {
	Old string `json:"old" required:"true"`
	New string `json:"new" required:"true"`
}

// Change says how a source is to change. It has either Source or Edits. If Method is
// set, they apply to that method only.
type Change struct {
	Edits  []Replacement `json:"edits" doc:"Each old text must occur exactly once"`
	Source string        `json:"source" doc:"New text of the method, or of the whole source (needs version_tag)"`
	Method string        `json:"method"`
	// Tag is the [source.Tag] of the text that the caller has seen.
	Tag            string `json:"version_tag"`
	DropParameters bool   `json:"change_interface" doc:"Allow removing a function module's parameters"`
	Shorten        bool   `json:"shorten" doc:"Allow removing many lines at the start or end"`
	// Remote, if set, says whether a function module is to be remote-enabled. It needs neither Source nor Edits.
	Remote *bool `json:"remote_enabled"`
	// IsNewObject marks a change to an object that has just been created. A caller cannot set it.
	IsNewObject bool `json:"-"`
}

// maxLine is the longest line of ABAP that SAP stores.
const maxLine = 255

// maxEdits is the number of edits that one change may have.
const maxEdits = 20_000

// Check finds what is wrong with the change before any source is read.
func (c *Change) Check(o repo.Object) error {
	problems := &rfc.InvalidError{}
	switch {
	case !o.Type.Writable():
		problems.Add("object_type", "objects of type "+o.Type.Name+" can only be read")
	case c.Remote != nil && o.Type != repo.FunctionModule:
		problems.Add("remote_enabled", "is only for a function_module")
	case c.keepsSource():
	case len(c.Edits) > maxEdits:
		return rfc.Invalid("edits", "has more than %d entries; send the whole source instead", maxEdits)
	case (strings.TrimSpace(c.Source) == "") == (len(c.Edits) == 0):
		problems.Add("source", "give either source or edits")
	case len(c.Source) > abap.MaxSourceBytes:
		problems.Add("source", fmt.Sprintf("is larger than %d MiB", abap.MaxSourceBytes>>20))
	case c.Method != "" && !o.IsCode():
		problems.Add("method", o.String()+" has no methods")
	case c.replacesAll() && c.Tag == "" && !c.IsNewObject && o.Include != "testclasses" && !o.IsTexts(): // Those may not exist yet.
		return needsTag()
	}
	for i, e := range c.Edits {
		if e.Old == "" {
			problems.Add(fmt.Sprintf("edits[%d].old", i), "is empty; to insert, give a line next to the place and repeat it in new")
		}
	}
	return problems.Err()
}

// keepsSource reports whether the change only says if a function module is remote-enabled.
func (c *Change) keepsSource() bool { return c.Remote != nil && c.Source == "" && c.replacesAll() }

// replacesAll reports whether the change replaces the whole source.
func (c *Change) replacesAll() bool { return len(c.Edits) == 0 && c.Method == "" }

func needsTag() error {
	e := rfc.Invalid("version_tag", "is required to replace a whole source, so that no one else's change is lost")
	e.Hint = "Nothing was changed. read_abap_source gives the version_tag; edits and method need none."
	return e
}

// Apply returns current as changed.
func (c *Change) Apply(o repo.Object, current string) (string, error) {
	tag := strings.ToLower(strings.TrimSpace(c.Tag))
	if tag != "" && tag != source.Tag(current) {
		return "", fault.New(fault.Conflict, "%s has changed since version_tag %s was read", o, errtext.Clip(c.Tag)).
			WithHint("Nothing was changed. Read the source again and make the change to that text.")
	}
	if c.keepsSource() {
		return current, nil
	}
	if tag == "" && c.replacesAll() && !c.IsNewObject && hasContent(o, current) {
		return "", needsTag()
	}
	text, err := repo.NormalizeSource(c.Source), error(nil)
	switch {
	case c.Method != "":
		text, err = c.applyToMethod(current)
	case len(c.Edits) > 0:
		text, err = c.applyEdits(current, "the source")
	case !c.Shorten && !c.IsNewObject:
		err = keepsBothEnds(current, text)
	}
	if at := strings.IndexFunc(text, isUnstorable); err == nil && at >= 0 && !strings.ContainsFunc(current, isUnstorable) {
		err = rfc.Invalid("source", "line %d would hold a control character, or a carriage return without a line feed", lineAt(text, at))
	}
	if err != nil || !o.IsCode() {
		return repo.NormalizeSource(text), err
	}
	for number, line := range source.NumberedLines(text) {
		if len(line) > maxLine && rfc.Units(strings.TrimRight(line, " \n")) > maxLine {
			return "", rfc.Invalid("source", "line %d would be longer than ABAP's %d characters", number, maxLine)
		}
	}
	if o.Type == repo.FunctionModule && c.replacesAll() && !c.DropParameters {
		err = keepsInterface(current, text)
	}
	return repo.NormalizeSource(text), err
}

// hasContent reports whether a whole source would replace anything. SAP lists the keys of
// selection texts and headings even if they have no text.
func hasContent(o repo.Object, text string) bool {
	for line := range strings.Lines(text) {
		if key, isBlank := strings.CutSuffix(line, " =\n"); o.IsTexts() && isBlank && !strings.Contains(key, " ") {
			continue
		}
		if strings.TrimSpace(line) != "" {
			return true
		}
	}
	return false
}

// isUnstorable reports whether a character would be dropped or replaced on its way to SAP.
func isUnstorable(r rune) bool { return r < ' ' && r != '\n' && r != '\t' }

// applyToMethod changes one method. The new source is either the whole method, from
// METHOD to ENDMETHOD, or only its body.
func (c *Change) applyToMethod(current string) (string, error) {
	m, err := source.FindMethod(current, c.Method)
	if err != nil {
		return "", err
	}
	if m.Implementation.IsZero() {
		return "", rfc.Invalid("method", "%s has no implementation here; add one with edits, without method", m.Name)
	}
	start, end := m.Implementation.Start, m.Implementation.End
	lineStart := strings.LastIndexByte(current[:start], '\n') + 1
	indent := ""
	if strings.TrimSpace(current[lineStart:start]) == "" {
		start, indent = lineStart, current[lineStart:start]
	}
	if len(c.Edits) > 0 {
		if strings.HasPrefix(current[end:], "\n") {
			end++
		}
		text, err := c.applyEdits(current[start:end], "method "+m.Name)
		return current[:start] + text + current[end:], err
	}
	text := strings.TrimLeft(strings.TrimRight(repo.WithLF(c.Source), " \t\n"), "\n")
	statements := abap.Parse(text).Statements
	hasMethodStatement := len(statements) > 1 && statements[0].Keyword() == "METHOD" && statements[len(statements)-1].Keyword() == "ENDMETHOD"
	if hasMethodStatement {
		if name := statements[0].At(1); name != m.Name && !strings.HasSuffix(m.Name, "~"+name) {
			return "", rfc.Invalid("source", "implements %s, not %s", name, m.Name)
		}
		statements = statements[1 : len(statements)-1]
	}
	for i := range statements {
		if word := statements[i].Keyword(); word == "METHOD" || word == "ENDMETHOD" || word == "ENDCLASS" {
			return "", rfc.Invalid("source", "with method, give that one method, from METHOD to ENDMETHOD, or only its body; line %d has %s", statements[i].Line, word)
		}
	}
	if !hasMethodStatement {
		return current[:m.Body.Start] + "\n" + text + "\n" + indent + current[m.Body.End:], nil
	}
	if strings.EqualFold(text[:min(len(text), len("METHOD"))], "METHOD") {
		text = indent + text
	}
	return current[:start] + text + current[end:], nil
}
