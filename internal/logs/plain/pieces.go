package plain

import (
	"bytes"

	"github.com/rapidread/rapidread/internal/base/scan"
)

// Container runtimes store each line that a program writes in a frame, and cut a long one in pieces:
//
//	2026-03-01T14:05:02.000000000Z stdout P a piece; the last one has F for P
//	{"log":"a piece; the last one ends with \n","stream":"stdout","time":"2026-03-01T14:05:02Z"}

const (
	dockerOpening = `{"log":"`
	dockerStream  = `","stream":"`
	spacedStream  = `", "stream": "` // as a tool that has read the JSON may write it again

	dockerTailBytes = len(dockerStream + `stdout","time":"2026-03-01T14:05:02.123456789Z"}`)
)

// A Frame is a line as CRI or Docker's json-file driver stores it.
type Frame struct {
	// line[From:To] is what the program wrote, without its line end. In Docker's frame it is the
	// inside of a JSON string.
	From, To int
	frameFlags
}

// frameFlags count as one field, and so let the compiler keep a Frame in registers.
type frameFlags struct {
	Docker  bool
	Stderr  bool
	Partial bool // the program's line goes on in the next frame of the same stream
}

// MayBeFrame is a glance that most lines which are no Frame fail.
func MayBeFrame(line []byte) bool {
	return len(line) > 10 && (line[0] == '{' && line[4] == 'g' || line[10] == 'T')
}

// ParseFrame reads a line, given without its terminator, as a Frame.
func ParseFrame(line []byte) (Frame, bool) {
	switch {
	case len(line) < len("2026-03-01T14:05:02Z stdout F"):
		return Frame{}, false
	case line[0] == '{':
		return parseDocker(line)
	case line[10] == 'T':
		return parseCRI(line)
	}
	return Frame{}, false
}

func parseCRI(line []byte) (Frame, bool) {
	const streamBytes = len(" stdout ")
	at := bytes.IndexByte(line, ' ')
	if at < len("2026-03-01T14:05:02Z") || len(line) <= at+streamBytes || line[4] != '-' {
		return Frame{}, false
	}
	stream, tag := line[at:at+streamBytes], line[at+streamBytes]
	f := Frame{at + streamBytes + 1, len(line), frameFlags{Stderr: string(stream) == " stderr ", Partial: tag == 'P'}}
	if !f.Stderr && string(stream) != " stdout " || tag != 'P' && tag != 'F' {
		return Frame{}, false
	}
	if f.From == len(line) {
		return f, true
	}
	f.From++
	return f, line[f.From-1] == ' '
}

func parseDocker(line []byte) (Frame, bool) {
	if string(line[:len(`{"log":`)]) != `{"log":` {
		return Frame{}, false
	}
	f := Frame{From: len(dockerOpening), frameFlags: frameFlags{Docker: true}}
	if line[f.From-1] == ' ' {
		f.From++
	}
	if line[f.From-1] != '"' {
		return Frame{}, false
	}
	// Unless its time has lost more than one trailing zero, the rest of a frame has one length.
	f.To = len(line) - dockerTailBytes
	if f.To >= f.From && line[f.To] != '"' {
		f.To++
	}
	if f.To < f.From || string(line[f.To:f.To+len(dockerStream)]) != dockerStream {
		f.To = f.From - 2 + stringLen(line[f.From-1:])
	}
	stream := line[max(f.To, f.From):]
	switch {
	case hasPrefix(stream, dockerStream):
		stream = stream[len(dockerStream):]
	case hasPrefix(stream, spacedStream):
		stream = stream[len(spacedStream):]
	default:
		return Frame{}, false
	}
	if !hasPrefix(stream, "std") || stream[len(stream)-1] != '}' {
		return Frame{}, false
	}
	f.Stderr = hasPrefix(stream, "stderr")
	text := line[f.From:f.To]
	f.Partial = !endsWithEscape(text, 'n')
	if !f.Partial {
		f.To -= len(`\n`)
		if endsWithEscape(line[f.From:f.To], 'r') {
			f.To -= len(`\r`)
		}
	}
	return f, true
}

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

// endsWithEscape reports whether the inside of a JSON string ends with a backslash escape of letter.
func endsWithEscape(text []byte, letter byte) bool {
	last := len(text) - 1
	if last < 1 || text[last] != letter {
		return false
	}
	slashes := 0
	for slashes < last && text[last-1-slashes] == '\\' {
		slashes++
	}
	return slashes%2 == 1
}

// probesFor finds the places that agree with text at the given offsets, the rarest first.
func probesFor(text string, offsets [scan.Slots]int) *scan.Probes {
	p := new(scan.Probes)
	for slot, offset := range offsets {
		p.Set(slot, offset, 0, text[offset])
	}
	return p
}

var (
	streamName = probesFor("std", [...]int{1, 2, 0, 0})
	criPartial = probesFor("stdout P", [...]int{7, 2, 0, 6})
)

// MayHaveFrames is false if no line of text is a Frame.
func MayHaveFrames(text []byte) bool { return streamName.Index(text) >= 0 }

// HasPieces reports whether any line of text is a partial Frame.
func HasPieces(text []byte) bool { return IndexPiece(text) >= 0 }

// IndexPiece returns where the first line of text that is a partial Frame starts, or -1.
func IndexPiece(text []byte) int {
	if !MayHaveFrames(text) {
		return -1
	}
	hasDocker := bytes.Contains(text, []byte(`{"log":`))
	var newlines scan.Newlines
	for from := 0; ; {
		marker := criPartial
		if hasDocker {
			marker, from = streamName, from+wholeDockerLines(text[from:], &newlines)
		}
		i := marker.Index(text[from:])
		if i < 0 {
			return -1
		}
		start := from + scan.LastNewline(text[from:from+i]) + 1
		from = scan.NextLine(text, from+i)
		if f, ok := ParseFrame(bytes.TrimRight(text[start:from], "\r\n")); ok && f.Partial {
			return start
		}
	}
}

// wholeDockerLines measures the lines at the start of text that are objects which end as Docker's
// frame of a whole line usually does. None of those is a partial Frame.
func wholeDockerLines(text []byte, newlines *scan.Newlines) (done int) {
	const ending = `\n` + dockerStream
	for base, window := 0, 512; base < len(text); base, window = base+window, scan.NewlinesWindow {
		for _, position := range newlines.In(text[base:min(base+window, len(text))]) {
			end := base + int(position)
			at := end - dockerTailBytes
			if at < done+len(`{"log": "x\n`) || text[done] != '{' {
				return done
			}
			if text[at] != '"' {
				at++
			}
			if rest := text[at-len(`x\n`):]; rest[0] == '\\' || string(rest[1:1+len(ending)]) != ending || text[end-1] != '}' {
				return done
			}
			done = end + 1
		}
	}
	return done
}
