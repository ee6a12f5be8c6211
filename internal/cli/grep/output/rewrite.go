package output

import (
	"bytes"
	"fmt"

	"github.com/rivo/uniseg"
)

// A Replacer appends what is to be shown in place of a match.
type Replacer func(dst, match []byte) []byte

// replaced returns the piece with each match replaced, and the replacements as its matches.
func (p piece) replaced(replace Replacer) piece {
	var text []byte
	spans, from := make([][2]int, len(p.spans)), 0
	for i, span := range p.spans {
		text = append(text, p.Text[from:span[0]]...)
		spans[i][0] = len(text)
		text = replace(text, p.Text[span[0]:span[1]])
		spans[i][1], from = len(text), span[1]
	}
	p.Text, p.spans = append(text, p.Text[from:]...), spans
	return p
}

// slice returns the part [from, to) of a piece, with what lies there of its matches.
func (p piece) slice(from, to int) piece {
	part := p
	part.Text, part.spans = p.Text[from:to], nil
	for _, span := range p.spans {
		if start, end := max(span[0], from), min(span[1], to); start < end {
			part.spans = append(part.spans, [2]int{start - from, end - from})
		}
	}
	return part
}

// eachLine gives show the lines of a multiline match one by one.
func (p piece) eachLine(show func(piece)) {
	for from, number := 0, p.Number; ; number++ {
		length := bytes.IndexByte(p.Text[from:], '\n')
		if length < 0 {
			last := p.slice(from, len(p.Text))
			last.Number = number
			if from > 0 {
				last.Offset, last.at = p.Offset+p.at+int64(from), 0
			}
			show(last)
			return
		}
		text := bytes.TrimSuffix(p.Text[from:from+length], []byte{'\r'})
		line := p.slice(from, from+len(text))
		line.Number, line.Partial, line.CRLF = number, false, len(text) < length
		if from > 0 {
			line.Offset, line.at = p.Offset+p.at+int64(from), 0
		}
		show(line)
		from += length + 1
	}
}

// indentation returns the length of the white space that a line starts with.
func (p piece) indentation() int {
	if p.at > 0 {
		return 0
	}
	return len(p.Text) - len(bytes.TrimLeft(p.Text, " \t\v\f\r"))
}

// addOmission stands for a line over MaxColumns, in ripgrep's words.
func (t *text) addOmission(p piece) {
	switch counted := (t.Color || t.Columns || t.Stats || t.Replace != nil) && !p.Context; {
	case t.Preview:
		end, rest, state := 0, p.Text, -1
		for range t.MaxColumns {
			_, rest, _, state = uniseg.FirstGraphemeCluster(rest, state)
			end = len(p.Text) - len(rest)
		}
		t.addMarked(p, 0, end)
		later := 0
		for _, span := range p.spans {
			if span[0] >= end {
				later++
			}
		}
		if counted {
			t.out.add(fmt.Sprintf(" [... %d more match%s]", later, map[bool]string{true: "es"}[later != 1]))
		} else {
			t.out.add(" [... omitted end of long line]")
		}
	case counted:
		t.out.add(fmt.Sprintf("[Omitted long line with %d matches]", len(p.spans)))
	case p.Context:
		t.out.add("[Omitted long context line]")
	default:
		t.out.add("[Omitted long matching line]")
	}
}
