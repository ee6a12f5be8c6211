package plain

import (
	"bytes"
	"regexp"
	"strings"
	"testing"
)

var plainTexts = map[string]string{
	"\x1b[31mdisk\x1b[0m full":                       "disk full",
	"di\x1b[0m\x1b[1msk \x1b[1mfull":                 "di\x1b[0m\x1b[1msk full",
	`{"m":"\u003cinit\u003e \"a\"\tb\nc \/ \\n"}`:    "{\"m\":\"<init> \"a\"\tb c / \\n\"}",
	`{"m":"\u0041\u00e9 \ud83d\ude00 \ud83d \x \u"}`: `{"m":"\u0041é 😀 \ud83d \x \u"}`,
	`{"m":"\\u003c"}`:                                `{"m":"\u003c"}`,
	`    "textPayload": "a\u003cb",`:                 `    "textPayload": "a<b",`,
	`    "a\u003cb",`:                                `    "a<b",`,
	`[{"m":"\u003c"}]`:                               `[{"m":"<"}]`,
	`web-1  | {"m":"\u003c"}`:                        `web-1  | {"m":"<"}`,
	`{"log":"\u001b[31mdisk\u001b[0m full\n"}`:       `{"log":"disk full "}`,
	`{"log":"{\"m\":\"\\u003c\"}\n"}`:                `{"log":"{"m":"<"} "}`,
	`INFO opened C:\new\table`:                       `INFO opened C:\new\table`,
	`"C:\new","b"`:                                   `"C:\new","b"`,
}

func TestPlainText(t *testing.T) {
	for stored, want := range plainTexts {
		if got := string(Append([]byte("x"), []byte(stored), false)); got != "x"+want {
			t.Errorf("%q = %q, want %q", stored, got[1:], want)
		}
		if want == stored {
			want = ""
		} else {
			want += "\n"
		}
		if got := string(AppendText(nil, []byte("same\n"+stored+"\r\nsame"))); got != want {
			t.Errorf("AppendText(%q) = %q, want %q", stored, got, want)
		}
	}
	if got := string(Append(nil, []byte("{\"a\": \"\\n\"} \x1b[0m"), true)); got != `{"a": "\n"} ` {
		t.Errorf("source code = %q", got)
	}
}

func TestColourCodesAreRemoved(t *testing.T) {
	for coloured, want := range map[string]string{
		"\x1b[1;31mERROR\x1b[0m x":           "ERROR x",
		"\x1b[38:5:196mred\x1b(B\x1b[m":      "red",
		"\x1b[?25l\x1b[2Kline":               "line",
		"\x1b]8;;http://a/\x1b\\a\x1b]8;;\a": "a",
		"cut \x1b[3":                         "cut ",
		"lone \x1b":                          "lone ",
		"\x1b] never closed":                 "] never closed",
	} {
		if got := string(AppendUncoloured(nil, []byte(coloured))); got != want {
			t.Errorf("%q = %q, want %q", coloured, got, want)
		}
	}
}

const dockerTail = `","stream":"stdout","time":"2026-03-01T14:05:02.123456789Z"}`

var frames = []struct {
	line, text string
	partial    bool
}{
	{"2026-03-01T14:05:02.000000000Z stdout F a b", "a b", false},
	{"2026-03-01T14:05:02+01:00 stderr P a ", "a ", true},
	{"2026-03-01T14:05:02Z stdout F", "", false},
	{`{"log":"a\r\n` + dockerTail, "a", false},
	{`{"log":"a` + dockerTail, "a", true},
	{`{"log":"a\\n` + dockerTail, `a\\n`, true},
	{`{"log": "a\"\n", "stream": "stderr", "time": "2026-03-01T14:05:02Z"}`, `a\"`, false},
}

func TestFrames(t *testing.T) {
	whole := strings.Repeat(`{"log":"whole\n`+dockerTail+"\n", 40)
	for _, c := range frames {
		f, ok := ParseFrame([]byte(c.line))
		if !ok || c.line[f.From:f.To] != c.text || f.Partial != c.partial || f.Stderr != strings.Contains(c.line, "stderr") {
			t.Errorf("%s = %+v, %t", c.line, f, ok)
		}
		want := -1
		if c.partial {
			want = len(whole)
		}
		for _, end := range []string{"\n", "\r\n"} {
			if got := IndexPiece([]byte(whole + c.line + end + whole)); got != want {
				t.Errorf("IndexPiece around %s = %d, want %d", c.line, got, want)
			}
		}
	}
}

func TestNeedlessEscapes(t *testing.T) {
	for text, want := range map[string]bool{
		`"\u0041"`: true, `\u001b\u002D`: true, `\\u0039`: true, `\u212A`: true, `\u003c \u00e9 \u \n u0041 \u004`: false,
	} {
		if HasNeedlessEscape([]byte(text)) != want {
			t.Errorf("%s: want %t", text, want)
		}
	}
}

var alnumRun = regexp.MustCompile(`[A-Za-z0-9]+`)

func FuzzPlain(f *testing.F) {
	for stored := range plainTexts {
		f.Add([]byte(stored))
	}
	for _, c := range frames {
		f.Add([]byte(c.line))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		line, _, _ := bytes.Cut(text, []byte("\n"))
		got := Append(nil, line, false)
		if bytes.IndexByte(got, '\n') >= 0 || !MayDiffer(line) && !bytes.Equal(got, line) {
			t.Fatalf("%q = %q", line, got)
		}
		for _, run := range alnumRun.FindAll(got, -1) {
			if !bytes.Contains(line, run) {
				t.Fatalf("%q = %q, with the new run %q", line, got, run)
			}
		}
		if frame, ok := ParseFrame(line); ok && (frame.From > frame.To || frame.To > len(line)) {
			t.Fatalf("%q = %+v", line, frame)
		}
		want, at := -1, 0
		for line := range bytes.Lines(text) {
			if frame, ok := ParseFrame(bytes.TrimRight(line, "\r\n")); ok && frame.Partial && want < 0 {
				want = at
			}
			at += len(line)
		}
		if got := IndexPiece(text); got != want {
			t.Fatalf("the first piece of %q is at %d, not %d", text, want, got)
		}
	})
}
