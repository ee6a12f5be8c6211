package lines

import (
	"bytes"
	"context"
	"errors"
	"io"
	"iter"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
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
