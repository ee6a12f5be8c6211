package lines

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func naiveLines(text []byte, floor int64, maxBytes int) (all []Line) {
	at := floor
	for whole := range bytes.Lines(text[floor:]) {
		body, terminated := bytes.CutSuffix(whole, []byte("\n"))
		if terminated {
			body = bytes.TrimSuffix(body, []byte("\r"))
		}
		l := Line{Number: int64(len(all) + 1), Start: at, End: at + int64(len(body)), Next: at + int64(len(whole)), TextStart: at}
		if len(body) > maxBytes {
			body = WholeChars(body[:maxBytes])
		}
		l.Text = append([]byte{}, body...)
		all, at = append(all, l), l.Next
	}
	return all
}

func collect(t *testing.T, seq iter.Seq2[Line, error]) (all []Line) {
	t.Helper()
	for l, err := range seq {
		if err != nil {
			t.Fatal(err)
		}
		l.Text = append([]byte{}, l.Text...)
		all = append(all, l)
	}
	return all
}

// randomText favours lengths that put a line's end beside the end of a read.
func randomText(r *rand.Rand) (text []byte) {
	for range r.IntN(12) {
		length := []int{0, 1, r.IntN(80), firstRead - 3 + r.IntN(5), r.IntN(3 * firstRead), r.IntN(3 * lastRead)}[r.IntN(6)]
		filler := []string{"x", "界", "a\r", "\xE4"}[r.IntN(4)]
		text = append(text, strings.Repeat(filler, length/len(filler))...)
		text = append(text, []string{"\n", "\n", "\r\n", "\r", ""}[r.IntN(5)]...)
	}
	return text
}

func TestBothDirectionsAgreeWithANaiveSplit(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 1))
		text := randomText(r)
		floor := int64(min(r.IntN(2)*3, len(text)))
		maxBytes := []int{1, 7, 2000, firstRead, 2 * lastRead}[r.IntN(5)]
		want := naiveLines(text, floor, maxBytes)

		if got := collect(t, Forward(bytes.NewReader(text), Position{floor, 1}, maxBytes)); !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d: Forward gives other lines (%d, want %d)", seed, len(got), len(want))
		}
		got := collect(t, Backward(bytes.NewReader(text), floor, Position{int64(len(text)), int64(len(want) + 1)}, maxBytes))
		if slices.Reverse(got); !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d: Backward gives other lines (%d, want %d)", seed, len(got), len(want))
		}
	}
}

// endless is one line that never ends. It cancels a context after a while.
type endless struct{ cancel func() }

func (e endless) ReadAt(p []byte, off int64) (int, error) {
	if clear(p); off > 1<<20 {
		e.cancel()
	}
	return len(p), nil
}

func TestAnEndlessLineCanBeGivenUp(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var last error
	for _, last = range Forward(WithContext(ctx, endless{cancel}), Position{0, 1}, 10) {
		continue
	}
	if !errors.Is(last, context.Canceled) {
		t.Fatalf("got %v", last)
	}
}

func TestBackwardReportsATextThatShrank(t *testing.T) {
	var last error
	for _, last = range Backward(strings.NewReader("a\n"), 0, Position{10, 3}, 10) {
		continue
	}
	if !errors.Is(last, io.ErrUnexpectedEOF) {
		t.Fatalf("got %v", last)
	}
}

func TestWindowAndMarker(t *testing.T) {
	const text = "x\n界界界needle界界界\n"
	line := Line{Number: 2, Start: 2, End: 26, Next: 27}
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
		window, err := Window(strings.NewReader(text), line, c.from, c.to, c.maxBytes)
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
		if valid := AppendValid(nil, b); !utf8.Valid(valid) || string(valid) != string([]rune(string(b))) {
			t.Errorf("AppendValid(%q) = %q", b, valid)
		}
	})
}
