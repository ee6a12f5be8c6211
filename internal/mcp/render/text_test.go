package render

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rapidread/rapidread/internal/content/lines"
)

func TestWindowAndMarker(t *testing.T) {
	const text = "x\n界界界needle界界界\n"
	line := lines.Line{Number: 2, Start: 2, End: 26, Next: 27}
	for _, c := range []struct {
		from, to int64
		maxBytes int
		want     string
	}{
		{11, 17, 24, "2|界界界needle界界界"},
		{11, 17, 14, "2|…界needle界… [clipped: line is 24 bytes; rr.read_bytes offset=20 for the rest, offset=2 for its start]"},
		{2, 5, 7, "2|界界… [clipped: line is 24 bytes; rr.read_bytes offset=8 for the rest]"},
		{23, 26, 7, "2|…界界 [clipped: line is 24 bytes; rr.read_bytes offset=2 for its start]"},
		{11, 17, 3, "2|…nee… [clipped: line is 24 bytes; rr.read_bytes offset=14 for the rest, offset=2 for its start]"},
	} {
		window, err := lines.Window(strings.NewReader(text), line, c.from, c.to, c.maxBytes)
		if got := string(AppendRow(nil, window)); err != nil || got != c.want {
			t.Errorf("%d bytes around %d: %q, %v; want %q", c.maxBytes, c.from, got, err, c.want)
		}
	}
}

func FuzzJSONLen(f *testing.F) {
	for _, seed := range []string{"", "plain <&>", "\"\\\b\f\n\r\t\x00\x1f\x7f", "界\u2028\u2029\uFFFD", "\xE4\xF0\x9F"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, b []byte) {
		var encoded bytes.Buffer
		encoder := json.NewEncoder(&encoded)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(string(b)); err != nil {
			t.Fatal(err)
		}
		if got, want := JSONLen(b), encoded.Len()-len("\"\"\n"); got != want {
			t.Errorf("JSONLen(%q) = %d, want %d", b, got, want)
		}
		if valid := lines.AppendValid(nil, b); !utf8.Valid(valid) || string(valid) != string([]rune(string(b))) {
			t.Errorf("AppendValid(%q) = %q", b, valid)
		}
	})
}
