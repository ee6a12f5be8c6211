package hook

import (
	"bytes"
	"io"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/rapidread/rapidread/internal/files/osfile"
)

const (
	// Read takes a file whole up to about these sizes.
	wholeBytes = 64 << 10
	wholeLines = 2000

	margin   = 10 // lines on each side of those just seen
	maxLimit = 200

	// maxCountBytes keeps the count of lines before a byte window to a fraction of a second.
	maxCountBytes = 1 << 30
)

// window returns Read's offset and limit around the lines just seen, if the file needs them.
func window(path string, size int64, result gjson.Result) (offset, limit int64, large bool) {
	first, last := linesSeen(path, result)
	if size <= wholeBytes && max(last, result.Get("total_lines").Int()) <= wholeLines {
		return 0, 0, false
	}
	offset = max(first, margin+1) - margin
	return offset, min(max(last, offset)-offset, maxLimit-margin-1) + margin + 1, true
}

// linesSeen returns the first and last line that a result shows, or zeros if it does not say.
func linesSeen(path string, result gjson.Result) (first, last int64) {
	if match := result.Get("matches.0"); match.Exists() {
		line := max(match.Get("line").Int(), match.Get("match_line").Int())
		return line, max(line, match.Get("end_line").Int())
	}
	if start := result.Get("start_line"); start.Exists() {
		return start.Int(), result.Get("end_line").Int()
	}
	if start := result.Get("line_from"); start.Exists() {
		return start.Int(), result.Get("line_to").Int()
	}
	content := result.Get("content").Str
	if offset := result.Get("offset"); offset.Exists() {
		first = lineAt(path, offset.Int())
	} else {
		number, _, _ := strings.Cut(content, "|")
		first, _ = strconv.ParseInt(number, 10, 64) // 0 if there is no row
	}
	return first, first + int64(strings.Count(content, "\n"))
}

// lineAt returns the number of the line that holds a byte, or 0 if that cannot be had quickly.
func lineAt(path string, offset int64) int64 {
	if offset > maxCountBytes {
		return 0
	}
	f, err := osfile.OpenStream(path)
	if err != nil {
		return 0
	}
	defer f.Close()
	before := io.LimitReader(f, offset)
	buf := make([]byte, 128<<10)
	for line := int64(1); ; {
		n, err := before.Read(buf)
		line += int64(bytes.Count(buf[:n], []byte("\n")))
		if err != nil {
			return line
		}
	}
}
