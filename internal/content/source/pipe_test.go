package source

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
)

func shrinkPipes(t *testing.T) {
	page, head, ahead, memory := pipePageBytes, pipeHeadBytes, pipeAheadBytes, pipeMemoryPages
	pipePageBytes, pipeHeadBytes, pipeAheadBytes, pipeMemoryPages = 16, 32, 64, 16
	t.Cleanup(func() { pipePageBytes, pipeHeadBytes, pipeAheadBytes, pipeMemoryPages = page, head, ahead, memory })
}

func openPipe(t *testing.T, r io.Reader) *Text {
	t.Helper()
	piped, err := FromPipe(r, "standard input", Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = piped.Close() })
	return piped
}

// drain reads a piped text to its end, releasing all that it has read.
func drain(t *testing.T, piped *Text) ([]byte, error) {
	t.Helper()
	var got []byte
	for {
		offset := int64(len(got))
		available, ended, err := piped.Await(t.Context(), offset)
		if err != nil {
			return got, err
		}
		more := make([]byte, available-offset+1)
		if n, err := piped.ReadAt(more, offset); n != len(more)-1 || !errors.Is(err, io.EOF) {
			t.Fatalf("read %d of %d available bytes: %v", n, len(more)-1, err)
		}
		got = append(got, more[:len(more)-1]...)
		piped.Release(available)
		if ended {
			return got, nil
		}
		if got[len(got)-1] != '\n' {
			if _, _, err := piped.Await(t.Context(), available); err != nil {
				return got, err
			}
			t.Fatalf("the available text ends inside a line, at %d", available)
		}
	}
}

func TestPipeGivesItsTextInBoundedSpace(t *testing.T) {
	shrinkPipes(t)
	random := rand.New(rand.NewPCG(1, 2))
	var want []byte
	for range 1000 {
		length := random.IntN(30)
		if random.IntN(50) == 0 {
			length = 1000 // more than memory holds
		}
		for range length {
			want = append(want, byte('a'+random.IntN(26)))
		}
		want = append(want, '\n')
	}
	want = append(want, "no line end"...)
	piped := openPipe(t, bytes.NewReader(want))
	if got, err := drain(t, piped); err != nil || !bytes.Equal(got, want) {
		t.Fatalf("got %d bytes of %d: %v", len(got), len(want), err)
	}
	if size, known := piped.Size(); !known || size != int64(len(want)) {
		t.Errorf("size = %d, %t", size, known)
	}
	if slots := piped.pipe.backlog.slots; slots == 0 || slots*pipePageBytes > 2500 {
		t.Errorf("the temporary file has %d pages, for lines of at most 1000 bytes", slots)
	}
	head := make([]byte, pipeHeadBytes)
	if _, err := piped.ReadAt(head, 0); err != nil || !bytes.HasPrefix(want, head) {
		t.Errorf("head = %q, %v", head, err)
	}
	if _, err := piped.ReadAt(head, 1000); fault.HintOf(err) != fault.ReadFailed {
		t.Errorf("a read of released text gave %v", err)
	}
}

func TestPipeShowsALineAsSoonAsItEnds(t *testing.T) {
	r, w := io.Pipe()
	defer w.Close()
	piped := openPipe(t, r)
	go func() { _, _ = io.WriteString(w, "one\ntw") }()
	if available, ended, err := piped.AwaitSample(t.Context(), 1<<20, time.Millisecond); available != 4 || ended || err != nil {
		t.Fatalf("AwaitSample = %d, %t, %v", available, ended, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := piped.Await(ctx, 4); !errors.Is(err, context.Canceled) {
		t.Fatalf("a cancelled wait gave %v", err)
	}
	go func() { _, _ = io.WriteString(w, "o\n") }()
	if available, ended, err := piped.Await(t.Context(), 4); available != 8 || ended || err != nil {
		t.Fatalf("Await = %d, %t, %v", available, ended, err)
	}
}

func TestPipeReportsDamageAndFailureAfterItsText(t *testing.T) {
	var stored bytes.Buffer
	w := gzip.NewWriter(&stored)
	_, _ = io.WriteString(w, "one\ntwo\n")
	_ = w.Flush()
	cut := openPipe(t, &stored)
	if got, err := drain(t, cut); string(got) != "one\ntwo\n" || err != nil || fault.HintOf(cut.Damage()) != fault.CorruptArchive {
		t.Errorf("a cut gzip gave %q, %v, damage %v", got, err, cut.Damage())
	}
	failing := openPipe(t, io.MultiReader(strings.NewReader("one\ntw"), iotest.ErrReader(errors.New("broken"))))
	if got, err := drain(t, failing); string(got) != "one\ntw" || fault.HintOf(err) != fault.ReadFailed {
		t.Errorf("a failing input gave %q, %v", got, err)
	}
}
