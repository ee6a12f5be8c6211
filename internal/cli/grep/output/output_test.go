package output

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rapidread/rapidread/internal/engine/api"
)

func finder(pattern string) Finder {
	re := regexp.MustCompile(pattern)
	return func(text []byte) (spans [][2]int) {
		for _, at := range re.FindAllIndex(text, -1) {
			spans = append(spans, [2]int(at))
		}
		return spans
	}
}

func shrink(t *testing.T) {
	oldPiece, oldAhead := pieceBytes, lookAhead
	pieceBytes, lookAhead = 40, 16
	t.Cleanup(func() { pieceBytes, lookAhead = oldPiece, oldAhead })
}

func printed(write func(*Buffer)) string {
	var got strings.Builder
	out := NewBuffer(&got, false)
	write(out)
	out.Flush()
	return got.String()
}

func twoFiles(p Printer) {
	p.Begin("a\x1b\n.log")
	p.Line(api.Line{Number: 1, Text: []byte("one"), Context: true})
	p.Line(api.Line{Number: 2, Offset: 4, Text: []byte("x hit hit\a")})
	p.Line(api.Line{Number: 9, Offset: 50, Text: []byte("hit")})
	p.End()
	p.Begin("b")
	p.Line(api.Line{Number: 1, Text: []byte("界界界 hit 界界界")})
	p.End()
}

func TestLayouts(t *testing.T) {
	for _, c := range []struct {
		layout Layout
		want   string
	}{
		{Layout{}, "one\nx hit hit\a\nhit\n界界界 hit 界界界\n"},
		{Layout{Numbers: true, Separators: true}, "1-one\n2:x hit hit\a\n--\n9:hit\n--\n1:界界界 hit 界界界\n"},
		{
			Layout{Paths: true, Heading: true, Numbers: true, Separators: true, Escape: true},
			`a\x1b\x0a.log` + "\n1-one\n" + `2:x hit hit\x07` + "\n--\n9:hit\n\nb\n1:界界界 hit 界界界\n",
		},
		{Layout{EachMatch: true, OnlyMatching: true, Columns: true, Offsets: true}, "0-one\n3:6:hit\n7:10:hit\n1:50:hit\n11:10:hit\n"},
		{Layout{MaxColumns: 9}, "one\nx hit hit[...]\nhit\n[...] hit [...]\n"},
		{Layout{Paths: true, Null: true, Counts: true, CountMatches: true}, "a\x1b\n.log\x003\nb\x001\n"},
	} {
		if got := printed(func(out *Buffer) { twoFiles(Text(out, c.layout, finder("hit"))) }); got != c.want {
			t.Errorf("%+v:\ngot  %q\nwant %q", c.layout, got, c.want)
		}
	}
}

func TestColor(t *testing.T) {
	got := printed(func(out *Buffer) {
		twoFiles(Text(out, Layout{Paths: true, Numbers: true, Color: true}, finder("hit")))
	})
	if want := "\x1b[35mb\x1b[0m:\x1b[32m1\x1b[0m:界界界 \x1b[1;31mhit\x1b[0m 界界界\n"; !strings.HasSuffix(got, want) {
		t.Errorf("got %q, want it to end in %q", got, want)
	}
}

func TestPiecesHoldTheWholeLinesMatches(t *testing.T) {
	shrink(t)
	random := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		var line []byte
		for range random.IntN(80) {
			line = append(line, []string{"a", "ab", " ", "界", "12"}[random.IntN(5)]...)
		}
		find := finder([]string{"ab", "^a", ".$", `\bab\b`, "..", `\d{3}`, "界 ?a"}[random.IntN(7)])
		var text []byte
		var spans [][2]int
		ends := 0
		c := cutter{find: find, show: func(p piece) {
			if !utf8.Valid(p.Text) || p.at != int64(len(text)) || len(p.Text) > pieceBytes {
				t.Fatalf("in %q: piece %q at %d", line, p.Text, p.at)
			}
			for _, span := range p.spans {
				spans = append(spans, [2]int{span[0] + len(text), span[1] + len(text)})
			}
			if text = append(text, p.Text...); !p.Partial {
				ends++
			}
		}}
		rest := line
		for n := random.IntN(90); n < len(rest); n = random.IntN(90) {
			c.add(api.Line{Text: rest[:n], Partial: true})
			rest = rest[n:]
		}
		c.add(api.Line{Text: rest})
		if want := find(line); string(text) != string(line) || !slices.Equal(spans, want) || ends != 1 {
			t.Fatalf("%q came as %q, ending %d times\ngot  %v\nwant %v", line, text, ends, spans, want)
		}
	}
}

func TestWindowOnALongLine(t *testing.T) {
	shrink(t)
	got := printed(func(out *Buffer) {
		p := Text(out, Layout{MaxColumns: 5, Columns: true}, finder("hit"))
		p.Begin("a")
		p.Line(api.Line{Number: 1, Text: []byte(strings.Repeat("x", 100) + "hit" + strings.Repeat("y", 100) + "hit")})
		p.End()
	})
	if want := "101:[...]xhity[...]\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestUnfinishedLineIsEnded(t *testing.T) {
	got := printed(func(out *Buffer) {
		p := Text(out, Layout{Paths: true}, nil)
		for _, path := range []string{"a", "b"} {
			p.Begin(path)
			p.Line(api.Line{Number: 1, Text: []byte("cut"), Partial: true})
			p.End()
		}
	})
	if want := "a:cut\nb:cut\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzJSONKeepsEveryByte(f *testing.F) {
	for _, seed := range []string{"", "a\"b\\\t\x00\x7f\u009b\u00a0界", "bad \xff\xc2"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		got := printed(func(out *Buffer) {
			p := JSON(out, finder("a"))
			p.Begin(line)
			p.Line(api.Line{Number: 7, Text: []byte(line)})
			p.End()
			p.Finish(Totals{})
		})
		type data struct {
			Text  string
			Bytes []byte
		}
		var seen []string
		for row := range strings.Lines(got) {
			var message struct {
				Type string
				Data struct{ Path, Lines data }
			}
			if err := json.Unmarshal([]byte(row), &message); err != nil || strings.ContainsAny(row, "\x7f\u009b") {
				t.Fatalf("%q: %v", row, err)
			}
			path, text := message.Data.Path, message.Data.Lines
			seen = append(seen, fmt.Sprintf("%s|%s%s|%s%s", message.Type, path.Text, path.Bytes, text.Text, text.Bytes))
		}
		want := []string{"begin|" + line + "|", "match|" + line + "|" + line + "\n", "end|" + line + "|", "summary||"}
		if !slices.Equal(seen, want) {
			t.Errorf("got %q, want %q", seen, want)
		}
	})
}

func TestJSONSpellsOutWhatATerminalObeys(t *testing.T) {
	const text, want = "é\"\\\t\x1b\x7f\u009b…\u202e\u2069界", `é\"\\\t\u001b\u007f\u009b…\u202e\u2069界`
	if got := string(appendString(nil, []byte(text))); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
