// Package sapscript turns SAP's documentation into plain text: one line for each
// paragraph, "## " before a heading and "- " before an item of a list.
package sapscript

import (
	"regexp"
	"strings"
	"sync"
)

// Line is a row of TLINE. Format names the paragraph that starts with it.
type Line struct{ Format, Text string }

// Reader gets a document by its class and name. One that is not there has no lines.
type Reader func(id, object string) ([]Line, error)

// Text renders a document, with the documents that it includes.
func Text(read Reader, id, object string) (string, error) {
	r := renderer{read: read, included: map[string]bool{}}
	if err := r.include(id, object); err != nil {
		return "", err
	}
	var lines []string
	for _, p := range r.paragraphs {
		text := strings.Join(strings.Fields(clean(p.Text)), " ")
		if text == "" {
			continue
		}
		// SAP's templates keep all their headings. One with nothing below it is dropped.
		if last := len(lines) - 1; p.Format == heading && last >= 0 && strings.HasPrefix(lines[last], heading) {
			lines = lines[:last]
		}
		lines = append(lines, p.Format+text)
	}
	if last := len(lines) - 1; last >= 0 && strings.HasPrefix(lines[last], heading) {
		lines = lines[:last]
	}
	return strings.Join(lines, "\n"), nil
}

const (
	heading, item = "## ", "- "
	mostDocuments = 12
)

type renderer struct {
	read     Reader
	included map[string]bool
	// paragraphs are the output so far. Their Format is the prefix to print, such as "##
	// ".
	paragraphs []Line
}

func (r *renderer) include(id, object string) error {
	if r.included[id+object] {
		return nil
	}
	r.included[id+object] = true
	if len(r.included) > mostDocuments {
		r.paragraphs = append(r.paragraphs, Line{Text: "(The text " + object + " is left out here.)"})
		return nil
	}
	lines, err := r.read(id, object)
	for i := 0; i < len(lines) && err == nil; i++ {
		format, text, last := strings.TrimSpace(lines[i].Format), lines[i].Text, len(r.paragraphs)-1
		switch {
		case format == "/*": // a comment
		case format == "/:": // a command
			if m := includePattern().FindStringSubmatch(text); m != nil {
				err = r.include(strings.ToUpper(m[3]), strings.ToUpper(m[1]+m[2]))
			}
		case format == "" && last >= 0:
			r.paragraphs[last].Text += " " + text
		case (format == "=" || format == "(") && last >= 0:
			r.paragraphs[last].Text += text
		case strings.HasPrefix(format, "U"):
			r.paragraphs = append(r.paragraphs, Line{heading, text})
		case strings.HasPrefix(format, "B") || strings.HasPrefix(format, "N"):
			r.paragraphs = append(r.paragraphs, Line{item, text})
		default:
			r.paragraphs = append(r.paragraphs, Line{Text: text})
		}
	}
	return err
}

var (
	// includePattern takes long to compile, so that is not done when the program starts.
	includePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^\s*INCLUDE\s+(?:'([^']{1,60})'|(\S{1,60}))\s+OBJECT\s+'?DOKU'?\s+ID\s+'?(\w\w)\b`)
	})
	// markupPattern matches literal text between <(> and <)>, tags, symbols and tabs.
	markupPattern = regexp.MustCompile(`<\(>.*?<\)>|</>|<[A-Za-z][A-Za-z0-9]?(?::[^>]*)?>|<\d+>|&[A-Z][A-Z_]+&|,,`)
)

func clean(text string) string {
	return markupPattern.ReplaceAllStringFunc(text, func(markup string) string {
		switch {
		case strings.HasPrefix(markup, "<(>"):
			return markup[len("<(>") : len(markup)-len("<)>")]
		case markup[0] == '&':
			words := strings.ReplaceAll(strings.Trim(markup, "&"), "_", " ")
			return words[:1] + strings.ToLower(words[1:])
		case markup == ",,":
			return " "
		default:
			return ""
		}
	})
}
