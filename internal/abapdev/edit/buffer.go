package edit

import (
	"container/list"
	"strings"
)

// buffer is a text in which a replacement costs about as much as the lines that it changes.
type buffer struct {
	// lines holds strings without their line ends. A line that was replaced has the value nil.
	lines list.List
	// index is nil if every line is searched.
	index lineIndex
}

func newBuffer(text string, indexed bool) *buffer {
	b := &buffer{}
	if indexed {
		b.index = lineIndex{}
	}
	for line := range strings.SplitSeq(text, "\n") {
		b.index.add(b.lines.PushBack(line))
	}
	return b
}

func textOf(line *list.Element) string {
	text, _ := line.Value.(string)
	return text
}

func (b *buffer) String() string {
	lines := make([]string, 0, b.lines.Len())
	for line := b.lines.Front(); line != nil; line = line.Next() {
		lines = append(lines, textOf(line))
	}
	return strings.Join(lines, "\n")
}

// replaceOnly replaces old and returns true, if old occurs exactly once.
func (b *buffer) replaceOnly(old, text string) bool {
	parts := strings.Split(old, "\n")
	var first *list.Element
	var offset, matches int
	b.forEachStart(parts, func(line *list.Element) {
		if at, count := matchAt(line, parts); count > 0 {
			first, offset, matches = line, at, matches+count
		}
	})
	if matches != 1 {
		return false
	}
	var matched []string
	line := first
	for range parts[1:] {
		matched = append(matched, textOf(line))
		line = line.Next()
		b.remove(line.Prev())
	}
	whole := strings.Join(append(matched, textOf(line)), "\n")
	for changed := range strings.SplitSeq(whole[:offset]+text+whole[offset+len(old):], "\n") {
		b.index.add(b.lines.InsertBefore(changed, line))
	}
	b.remove(line)
	return true
}

func (b *buffer) remove(line *list.Element) {
	b.lines.Remove(line)
	line.Value = nil
}

// forEachStart visits the lines on which a text with these lines may start.
func (b *buffer) forEachStart(parts []string, visit func(*list.Element)) {
	candidates, part, isIndexed := b.index.candidates(parts)
	if !isIndexed {
		for line := b.lines.Front(); line != nil; line = line.Next() {
			visit(line)
		}
		return
	}
	for _, line := range candidates {
		for back := 0; back < part && line != nil; back++ {
			line = line.Prev()
		}
		if line != nil && line.Value != nil {
			visit(line)
		}
	}
}

// matchAt returns where on a line the text with these lines starts, and how often. It counts up to two.
func matchAt(line *list.Element, parts []string) (offset, count int) {
	text, last := textOf(line), len(parts)-1
	if last == 0 {
		offset = strings.Index(text, parts[0])
		switch {
		case offset < 0:
			return 0, 0
		case strings.Contains(text[offset+1:], parts[0]):
			return offset, 2
		default:
			return offset, 1
		}
	}
	if !strings.HasSuffix(text, parts[0]) {
		return 0, 0
	}
	for n := 1; n <= last; n++ {
		if line = line.Next(); line == nil || !strings.HasPrefix(textOf(line), parts[n]) {
			return 0, 0
		}
		if n < last && textOf(line) != parts[n] {
			return 0, 0
		}
	}
	return len(text) - len(parts[0]), 1
}
