package terminal

import (
	"os"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"
)

func TestEscape(t *testing.T) {
	for text, want := range map[string]string{
		"plain\ttext, ä 界 \ufffd": "plain\ttext, ä 界 \ufffd",
		"\x1b]0;title\a":          `\x1b]0;title\x07`,
		"a\rb\nc\x00\x7f":         `a\x0db\x0ac\x00\x7f`,
		"\u009b2J \x9b2J":         `\u009b2J \x9b2J`,
		"gpj.\u202eexe":           `gpj.\u202eexe`,
		"cut \xe7\x95":            `cut \xe7\x95`,
	} {
		if got := Escape(text); got != want {
			t.Errorf("Escape(%q) = %q, want %q", text, got, want)
		}
	}
}

func FuzzEscape(f *testing.F) {
	f.Add("\x1b[31mred\xff\u0085")
	f.Fuzz(func(t *testing.T, text string) {
		got := Escape(text)
		obeyed := func(r rune) bool { return unicode.IsControl(r) && r != '\t' }
		if !utf8.ValidString(got) || strings.ContainsFunc(got, obeyed) || Escape(got) != got {
			t.Errorf("Escape(%q) = %q", text, got)
		}
	})
}

func TestFigures(t *testing.T) {
	got := strings.Join([]string{
		Count(1, "file"), Count(78597, "file"), Size(512), Size(4 << 30),
		Elapsed(1234567), Elapsed(123456789), Elapsed(61234 * time.Millisecond),
	}, "|")
	if want := "1 file|78,597 files|512 B|4.0 GiB|1.23ms|123ms|1m1.2s"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestPipe(t *testing.T) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	r.Close()
	out := Open(w)
	if out.Interactive || out.WantsColor() {
		t.Errorf("a pipe was taken for a terminal: %+v", out)
	}
	if _, err := out.Write([]byte("x")); !ReaderLeft(err) {
		t.Errorf("writing to a closed pipe: %v", err)
	}
}
