package osfile

import (
	"context"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/testutil/must"
)

func openNew(t *testing.T, content string) *File {
	path := filepath.Join(t.TempDir(), "app.log")
	must.OK(t, os.WriteFile(path, []byte(content), 0o600))
	f, err := Open(path)
	must.OK(t, err)
	t.Cleanup(func() { _ = f.Close() })
	return f
}

func TestAFileEndsWhereItDidWhenOpened(t *testing.T) {
	f := openNew(t, "abcd")
	must.OK(t, os.WriteFile(f.Path(), []byte("abcdefgh"), 0o600))
	for off, want := range map[int64]string{0: "abc", 1: "bcd", 2: "cd", 4: "", math.MaxInt64: ""} {
		got := make([]byte, 3)
		if n, err := f.ReadAt(got, off); string(got[:n]) != want || errors.Is(err, io.EOF) != (n < 3) {
			t.Errorf("at %d: got %q, %v", off, got[:n], err)
		}
	}
	if now, err := f.Restat(); err != nil || now.Size != 8 || now.ID != f.Stamp().ID || f.Stamp().Size != 4 {
		t.Errorf("got %+v, %v; it was %+v", now, err, f.Stamp())
	}
}

func TestATruncatedFileHasChanged(t *testing.T) {
	f := openNew(t, "abcd")
	must.OK(t, os.Truncate(f.Path(), 1))
	n, err := f.ReadAt(make([]byte, 4), 0)
	if e, ok := errors.AsType[*fault.Error](err); n != 1 || !ok || e.Hint != fault.FileChanged || e.Change.ExpectedSize != 4 || e.Change.ActualSize != 1 {
		t.Errorf("got %d, %v", n, err)
	}
}

func TestAnIDFollowsARename(t *testing.T) {
	f := openNew(t, "abcd")
	must.OK(t, os.Rename(f.Path(), f.Path()+".1"))
	must.OK(t, os.WriteFile(f.Path(), []byte("abcd"), 0o600))
	for path, want := range map[string]bool{f.Path() + ".1": true, f.Path(): false} {
		other, err := Open(path)
		if must.OK(t, err); (other.Stamp().ID == f.Stamp().ID) != want {
			t.Errorf("%s: got %v beside %v", path, other.Stamp().ID, f.Stamp().ID)
		}
		must.OK(t, other.Close())
	}
}

func TestOnlyRegularFilesOpen(t *testing.T) {
	dir := t.TempDir()
	for path, want := range map[string]fault.Hint{dir: fault.NotFile, filepath.Join(dir, "gone"): fault.Missing} {
		if _, err := Open(path); fault.HintOf(err) != want {
			t.Errorf("%s: got %v, want %s", path, err, want)
		}
	}
}

func TestASecondCloseSparesOtherFiles(t *testing.T) {
	first := openNew(t, "a")
	must.OK(t, first.Close())
	second := openNew(t, "b") // likely with the same descriptor
	if first.Close() == nil {
		t.Error("the second Close succeeds")
	}
	_, err := second.ReadAt(make([]byte, 1), 0)
	must.OK(t, err)
}

func TestAnyWriteChangesASettledStamp(t *testing.T) {
	f := openNew(t, "abcd")
	modified := time.Unix(0, f.Stamp().MtimeNS)
	for range 10 {
		before, err := f.Restat()
		must.OK(t, errors.Join(err, before.Settle(t.Context(), time.Now())))
		must.OK(t, errors.Join(os.WriteFile(f.Path(), []byte("efgh"), 0o600), os.Chtimes(f.Path(), modified, modified)))
		if after, err := f.Restat(); err != nil || after == before {
			t.Fatalf("got %+v, %v", after, err)
		}
	}
}

func TestWhenAStampSettles(t *testing.T) {
	now := time.Now()
	ahead := now.Add(time.Hour).Truncate(time.Second).UnixNano()
	for name, c := range map[string]struct {
		ctime       int64
		seen        time.Time
		least, most time.Duration
	}{
		"old":                       {now.Add(-time.Minute).UnixNano(), now, 0, 0},
		"from a clock that's ahead": {ahead + 1, now.Add(time.Minute), 1, time.Minute + clockTick},
		"ahead, but seen long ago":  {ahead + 1, now.Add(-time.Second), 0, 0},
		"in whole seconds":          {ahead, now.Add(-clockTick), 1, coarseTick},
	} {
		if got := (Stamp{CtimeNS: c.ctime}).Unsettled(c.seen); got < c.least || got > c.most {
			t.Errorf("%s: got %v", name, got)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := (Stamp{CtimeNS: ahead}).Settle(ctx, time.Now()); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
