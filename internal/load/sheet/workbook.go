package sheet

import (
	"bytes"
	"encoding/xml"
	"path"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/rfcmcp/rfc-mcp/internal/errtext"
	"github.com/rfcmcp/rfc-mcp/rfc/fault"
)

// ExampleName is the name of the sheet in a template that shows how to fill it in.
// It has the same headings as the first sheet, and is never loaded.
const ExampleName = "Example"

// workbook is what the sheets of a file share.
type workbook struct {
	*archive
	// tabs are the sheets that are not hidden.
	tabs []tab
	// texts holds all shared strings, and textEnds the end of each.
	texts    strings.Builder
	textEnds []uint32
	// formats has the number format of each style.
	formats []format
	// from1904 is set if dates count from 1904, as on old Macs.
	from1904 bool
	// isUncalculated is set by programs that write formulas but cannot calculate them.
	isUncalculated bool
}

type tab struct{ name, part string }

func readWorkbook(data []byte, isHeading func(string) bool) (*Sheet, error) {
	a, err := openArchive(data)
	if err != nil {
		return nil, err
	}
	w := &workbook{archive: a}
	if err := w.readShared(); err != nil {
		return nil, err
	}
	chosen, err := w.chooseTab(isHeading)
	if err != nil {
		return nil, err
	}
	reader := &tabReader{workbook: w}
	if err := reader.read(chosen); err != nil {
		return nil, err
	}
	s, err := reader.sheet(isHeading)
	if err != nil {
		return nil, err
	}
	s.HiddenColumns = reader.hiddenColumns
	return s, reader.fillMerged(s.Rows)
}

// readShared reads the list of sheets, the shared strings and the styles.
func (w *workbook) readShared() error {
	const main = "xl/workbook.xml"
	if !w.has(main) {
		return unreadable("is a zip archive, but not an .xlsx workbook")
	}
	// parts has each part by its id, and by the last word of its type.
	parts := map[string]string{}
	err := w.scanElements("xl/_rels/workbook.xml.rels", func(e xml.StartElement) {
		target, isAbsolute := strings.CutPrefix(attribute(e, "Target"), "/")
		if !isAbsolute {
			target = path.Join("xl", target)
		}
		parts[attribute(e, "Id")], parts[path.Base(attribute(e, "Type"))] = target, target
	})
	if err != nil {
		return err
	}
	err = w.scanElements(main, func(e xml.StartElement) {
		switch e.Name.Local {
		case "sheet":
			if state := attribute(e, "state"); state == "" || state == "visible" {
				w.tabs = append(w.tabs, tab{attribute(e, "name"), parts[attribute(e, "id")]})
			}
		case "workbookPr":
			w.from1904 = w.from1904 || isSet(e, "date1904")
		case "calcPr":
			w.isUncalculated = isSet(e, "fullCalcOnLoad")
		}
	})
	if err == nil && w.has(parts["sharedStrings"]) {
		err = w.readTexts(parts["sharedStrings"])
	}
	if err == nil && w.has(parts["styles"]) {
		err = w.readFormats(parts["styles"])
	}
	return err
}

// chooseTab returns the one sheet that has known headings, or else the first.
func (w *workbook) chooseTab(isHeading func(string) bool) (tab, error) {
	if len(w.tabs) == 0 {
		return tab{}, unreadable("has no visible sheet")
	}
	if len(w.tabs) == 1 {
		return w.tabs[0], nil
	}
	var found []tab
	unpacked := w.unpacked
	for _, t := range w.tabs {
		top := &tabReader{workbook: w, onlyTop: true}
		if err := top.read(t); err != nil {
			return tab{}, err
		}
		if at, known := top.findHeadings(isHeading); known > 0 && t.name != ExampleName && 2*known > cellCount(top.rows[at]) {
			found = append(found, t)
		}
	}
	w.unpacked = unpacked // The chosen sheet must not count twice.
	switch len(found) {
	case 0:
		return w.tabs[0], nil
	case 1:
		return found[0], nil
	default:
		return tab{}, fault.New(fault.InvalidArgument, "the sheets %q and %q both have headings of this function",
			errtext.Clip(found[0].name), errtext.Clip(found[1].name)).WithHint("Hide or delete the sheets that are not to be loaded.")
	}
}

func (w *workbook) readTexts(part string) error {
	var text richText
	return w.scan(part, func(token xml.Token) error {
		text.take(token)
		if end, ok := token.(xml.EndElement); ok && end.Name.Local == "si" {
			w.texts.WriteString(text.finish())
			w.textEnds = append(w.textEnds, uint32(w.texts.Len()))
		}
		const bytesPerEntry = 4
		if w.texts.Len()+len(text.text)+bytesPerEntry*len(w.textEnds) > maxText {
			return tooLarge("has more than %d MiB of text", maxText>>20)
		}
		return nil
	})
}

func (w *workbook) sharedText(index string) (text string, found bool) {
	i, err := strconv.Atoi(index)
	if err != nil || i < 0 || i >= len(w.textEnds) {
		return "", false
	}
	var start uint32
	if i > 0 {
		start = w.textEnds[i-1]
	}
	return w.texts.String()[start:w.textEnds[i]], true
}

// richText joins the runs of a string. It leaves out the reading aids that Japanese
// versions of Excel store beside them.
type richText struct {
	text []byte
	// runStart is where the current run starts in text. Each run has its own escapes.
	runStart             int
	inText, inReadingAid bool
}

func (r *richText) take(token xml.Token) {
	switch token := token.(type) {
	case xml.StartElement:
		r.inText = token.Name.Local == "t"
		r.inReadingAid = r.inReadingAid || token.Name.Local == "rPh"
	case xml.EndElement:
		if run := r.text[r.runStart:]; bytes.Contains(run, []byte("_x")) {
			r.text = append(r.text[:r.runStart], unescape(string(run))...)
		}
		r.inText, r.runStart = false, len(r.text)
		r.inReadingAid = r.inReadingAid && token.Name.Local != "rPh"
	case xml.CharData:
		if r.inText && !r.inReadingAid {
			r.text = append(r.text, token...)
		}
	}
}

// finish returns the text, and starts the next one.
func (r *richText) finish() string {
	text := tidy(string(r.text))
	r.text, r.runStart = r.text[:0], 0
	return text
}

// escaped is how a workbook spells characters that XML cannot hold. Each escape is one
// unit of UTF-16, so some programs write an emoji or a rare Kanji as two.
var escaped = regexp.MustCompile(`(_x[0-9A-Fa-f]{4}_)+`)

func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escaped.ReplaceAllStringFunc(text, func(escapes string) string {
		var units []uint16
		for ; escapes != ""; escapes = escapes[len("_x0000_"):] {
			unit, _ := strconv.ParseUint(escapes[2:6], 16, 16)
			units = append(units, uint16(unit))
		}
		return string(utf16.Decode(units))
	})
}

// tidy gives a text as it comes from a CSV file, where a line end is \n.
func tidy(text string) string { return strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")) }
