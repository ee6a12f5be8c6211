package code

import "bytes"

// findHeadings finds the headings of a Markdown text, outside code blocks, comments and front matter.
// Each extends to the next of its own or a higher level.
func (o *Outline) findHeadings() {
	text, open := o.text, sections{outline: o}
	var fence []byte   // that opened the code block which the scan is in
	var paragraph Span // the line before, if a line of "=" or "-" would make it a heading
	afterText := false
	var end int
	for at := o.start() + afterFrontMatter(text[o.start():]); at < len(text); at = end + 1 {
		end = lineEnd(text, at)
		start := skipBlanks(text, at)
		line := bytes.TrimRight(text[start:end], " \t\r")
		whole, before, follows := Span{int32(start), int32(start + len(line))}, paragraph, afterText
		paragraph, afterText = Span{}, false
		if len(line) == 0 {
			continue
		}
		marks := line[:len(line)-len(bytes.TrimLeft(line, string(line[:1])))]
		rest := line[len(marks):]
		switch {
		case fence != nil:
			if bytes.HasPrefix(marks, fence) && len(rest) == 0 {
				fence = nil
			}
		case hasPrefix(line, "~~~"), hasPrefix(line, "```") && !bytes.Contains(rest, []byte("`")):
			fence = marks
		case column(text[at:start]) > 3:
		case hasPrefix(line, "<!--"):
			end = lineEnd(text, after(text, start, "-->"))
		case line[0] == '#' && len(marks) <= 6 && (len(rest) == 0 || rest[0] == ' ' || rest[0] == '\t'):
			open.begin(len(marks), headingName(text, Span{whole.Start + int32(len(marks)), whole.End}), whole)
		case len(rest) == 0 && line[0] == '=' && !before.empty():
			open.begin(1, before, before)
		case len(rest) == 0 && line[0] == '-' && !before.empty():
			open.begin(2, before, before)
		default:
			afterText = true
			if !follows && bytes.IndexByte([]byte("-*+>|<"), line[0]) < 0 {
				paragraph = whole
			}
		}
	}
	open.end(1, len(text))
}

func afterFrontMatter(text []byte) int {
	if !hasPrefix(text, "---\n") && !hasPrefix(text, "---\r\n") {
		return 0
	}
	if i := bytes.Index(text, []byte("\n---")); i >= 0 {
		return lineEnd(text, i+1)
	}
	return 0
}

// headingName trims the spaces around a name, and the marks that may close it: "## Name ##".
func headingName(text []byte, name Span) Span {
	inner := bytes.TrimRight(text[name.Start:name.End], "#")
	if trimmed := bytes.TrimRight(inner, " \t"); len(trimmed) < len(inner) {
		name.End = name.Start + int32(len(trimmed))
	}
	name.Start = min(int32(skipBlanks(text, int(name.Start))), name.End)
	return name
}

// sections holds the headings whose ends are still to come.
type sections struct {
	outline *Outline
	open    []section
}

type section struct{ level, index int }

func (s *sections) begin(level int, name, line Span) {
	o := s.outline
	s.end(level, int(line.Start))
	d := Declaration{Kind: Heading, Name: name, Extent: line, Signature: line}
	if len(s.open) > 0 {
		d.Parent = o.Declarations[s.open[len(s.open)-1].index].Name
	}
	if name.empty() {
		return
	}
	o.add(d)
	if !o.Partial {
		s.open = append(s.open, section{level, len(o.Declarations) - 1})
	}
}

// end ends the sections of a level and below it with the last text before an offset.
func (s *sections) end(level, before int) {
	for len(s.open) > 0 && s.open[len(s.open)-1].level >= level {
		d := &s.outline.Declarations[s.open[len(s.open)-1].index]
		d.Extent.End = int32(len(bytes.TrimRight(s.outline.text[:before], " \t\r\n")))
		s.open = s.open[:len(s.open)-1]
	}
}
