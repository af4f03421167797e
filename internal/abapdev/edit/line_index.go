package edit

import "container/list"

// runLength is the number of bytes by which lines are indexed.
const runLength = 4

// lineIndex lists the lines of a [buffer] that hold each run of bytes. A text can only be on
// a line that has all of its runs. So an edit looks at the few lines that have its rarest run,
// and not at the whole source. A line stays listed after it was replaced.
//
// A nil index stays empty, and finds nothing.
type lineIndex map[[runLength]byte][]*list.Element

func runAt(text string, i int) (run [runLength]byte) {
	copy(run[:], text[i:])
	return run
}

func (index lineIndex) add(line *list.Element) {
	if index == nil {
		return
	}
	text := textOf(line)
	for i := 0; i+runLength <= len(text); i++ {
		run := runAt(text, i)
		if known := index[run]; len(known) == 0 || known[len(known)-1] != line {
			index[run] = append(known, line)
		}
	}
}

// candidates takes the lines of a text. It returns the lines of the buffer that have the text's
// rarest run, and which part of the text that run is in. It reports false if the index cannot
// help, because it is nil or because every part is shorter than a run.
func (index lineIndex) candidates(parts []string) (lines []*list.Element, part int, ok bool) {
	if index == nil {
		return nil, 0, false
	}
	for n, text := range parts {
		for i := 0; i+runLength <= len(text); i++ {
			if found := index[runAt(text, i)]; !ok || len(found) < len(lines) {
				lines, part, ok = found, n, true
			}
		}
	}
	return lines, part, ok
}
