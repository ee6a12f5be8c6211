package output

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/rapidread/rapidread/internal/cli/terminal"
	"github.com/rapidread/rapidread/internal/engine/api"
)

// jsonLines writes the messages of ripgrep's --json, so that programs which read those can read these.
// Lines are encoded by hand, since reflection would take several times as long as finding them.
type jsonLines struct {
	out    *Buffer
	cutter cutter

	path           []byte // encoded
	lines, matches int64  // in this file
	allMatches     int64
	countedLines   bool // files came without their lines, so their matches are unknown
}

// JSON returns a Printer of one JSON object to a line. find may be nil if no line has a match to show.
func JSON(out *Buffer, find Finder) Printer {
	j := &jsonLines{out: out}
	j.cutter = cutter{find: find, show: j.show}
	return j
}

func (j *jsonLines) Begin(path string) {
	j.path, j.lines, j.matches = appendData(j.path[:0], []byte(path), ""), 0, 0
	j.addf(`{"type":"begin","data":{"path":%s}}`, j.path)
}

func (j *jsonLines) Line(line api.Line) { j.cutter.add(line) }

func (j *jsonLines) show(p piece) {
	b := j.out.bytes
	if p.Context {
		b = append(b, `{"type":"context","data":{"path":`...)
	} else {
		b = append(b, `{"type":"match","data":{"path":`...)
	}
	b = append(append(b, j.path...), `,"lines":`...)
	b = append(appendData(b, p.Text, p.lineBreak()), `,"line_number":`...)
	b = append(strconv.AppendInt(b, p.Number, 10), `,"absolute_offset":`...)
	b = append(strconv.AppendInt(b, p.Offset+p.at, 10), `,"submatches":[`...)
	for i, span := range p.spans {
		if i > 0 {
			b = append(b, ',')
		}
		b = append(appendData(append(b, `{"match":`...), p.Text[span[0]:span[1]], ""), `,"start":`...)
		b = append(strconv.AppendInt(b, int64(span[0]), 10), `,"end":`...)
		b = append(strconv.AppendInt(b, int64(span[1]), 10), '}')
	}
	if b = append(b, ']'); p.Partial {
		b = append(b, `,"partial":true`...)
	} else if !p.Context {
		j.lines++
	}
	j.matches += int64(len(p.spans))
	j.out.bytes = b
	j.out.add("}}\n")
	j.out.settle()
}

// lineBreak returns what follows the piece.
func (p piece) lineBreak() string {
	switch {
	case p.Partial:
		return ""
	case p.CRLF:
		return "\r\n"
	}
	return "\n"
}

func (j *jsonLines) End() {
	j.cutter.abandon()
	j.allMatches += j.matches
	j.addf(`{"type":"end","data":{"path":%s,"binary_offset":null,"stats":{"matched_lines":%d,"matches":%d}}}`, j.path, j.lines, j.matches)
}

func (j *jsonLines) File(path string, count int64) {
	j.countedLines = true
	j.addf(`{"type":"file","data":{"path":%s,"matched_lines":%d}}`, appendData(nil, []byte(path), ""), count)
}

func (j *jsonLines) Finish(totals Totals) {
	matches := &j.allMatches
	if j.countedLines {
		matches = nil
	}
	stats, _ := json.Marshal(struct { // numbers and strings always encode
		Matches *int64 `json:"matches,omitempty"`
		Totals
	}{matches, totals})
	j.addf(`{"type":"summary","data":{"elapsed_total":{"secs":%d,"nanos":%d,"human":"%.6fs"},"stats":%s}}`,
		totals.Elapsed/time.Second, totals.Elapsed%time.Second, totals.Elapsed.Seconds(), stats)
}

func (j *jsonLines) addf(format string, args ...any) {
	j.out.bytes = append(fmt.Appendf(j.out.bytes, format, args...), '\n')
	j.out.settle()
}

// appendData appends {"text":...}, or {"bytes":...} in base64 for what is not UTF-8.
func appendData(dst, data []byte, lineBreak string) []byte {
	if !utf8.Valid(data) {
		data = append(slices.Clip(data), lineBreak...)
		return append(base64.StdEncoding.AppendEncode(append(dst, `{"bytes":"`...), data), `"}`...)
	}
	dst = appendString(append(dst, `{"text":"`...), data)
	return append(appendString(dst, []byte(lineBreak)), `"}`...)
}

// appendString escapes valid UTF-8 for JSON, along with the controls that only a terminal minds.
func appendString(dst, text []byte) []byte {
	plain := 0
	for i := 0; i < len(text); {
		c := text[i]
		if ' ' <= c && c < 0x7f && c != '"' && c != '\\' {
			i++
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		if i += size; size > 1 && !terminal.Obeys(r) {
			continue
		}
		switch dst = append(dst, text[plain:i-size]...); c {
		case '"', '\\':
			dst = append(dst, '\\', c)
		case '\n':
			dst = append(dst, `\n`...)
		case '\r':
			dst = append(dst, `\r`...)
		case '\t':
			dst = append(dst, `\t`...)
		default:
			dst = fmt.Appendf(dst, `\u%04x`, r)
		}
		plain = i
	}
	return append(dst, text[plain:]...)
}
