package read_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/files/workspace"
	"github.com/rapidread/rapidread/internal/read"
	"github.com/rapidread/rapidread/internal/testutil/must"
	"github.com/rapidread/rapidread/pager"
)

func TestAHugeLineTakesLittleMemory(t *testing.T) {
	const hole = 500 << 20
	p, path := newPager(t, pager.Options{}), save(t, "start\n")
	must.OK(t, os.Truncate(path, hole))
	start, err := p.Follow(t.Context(), pager.FollowRequest{Path: path, Query: "error"})
	must.OK(t, err)
	appendTo(t, path, "ERROR\nend\n")

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	page, err := p.ReadLines(t.Context(), pager.LinesRequest{Path: path, StartLine: 2})
	must.OK(t, err)
	tail, err := p.Tail(t.Context(), pager.TailRequest{Path: path, MaxLines: 2})
	must.OK(t, err)
	followed, err := p.Follow(t.Context(), pager.FollowRequest{Cursor: start.Cursor})
	must.OK(t, err)
	runtime.ReadMemStats(&after)

	want := fmt.Sprintf("[clipped: line is %d bytes; rr.read_bytes offset=2006 for the rest]\n3|end", hole-1)
	if !strings.HasSuffix(page.Content, want) || tail.Content != page.Content || !strings.Contains(followed.Content, "ERROR [clipped") {
		t.Errorf("got the lines %q, the tail %q and then %q", page.Content, tail.Content, followed.Content)
	}
	if grown := int64(after.HeapSys) - int64(before.HeapSys); grown > hole/5 {
		t.Errorf("the heap grew by %d bytes", grown)
	}
}

func TestOffsetsBeyondFourGiB(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the file would not be sparse")
	}
	const size = 5 << 30
	path := save(t, "start\n")
	must.OK(t, os.Truncate(path, size))
	appendTo(t, path, "the end\n")
	if got := walkPages(t, pager.BytesRequest{Path: path, Offset: size, MaxBytes: 4}); strings.Join(got, "/") != "the /end\n" {
		t.Errorf("got %q", got)
	}
}

// callEach makes every kind of call, and returns their errors.
func callEach(ctx context.Context, p *pager.Pager, ws *workspace.Workspace, path string) (errs []error) {
	confined := read.Unwrap(p).With(ws, nil)
	note := func(_ any, err error) { errs = append(errs, err) }
	note(confined.Stat(ctx, read.StatRequest{Path: path, IncludeSHA256: true}))
	note(confined.ReadLines(ctx, read.LinesRequest{Path: path}))
	note(confined.Tail(ctx, read.TailRequest{Path: path}))
	note(confined.ReadBytes(ctx, read.BytesRequest{Path: path}))
	note(confined.ReadBytes(ctx, read.BytesRequest{Path: path, Raw: true}))
	note(confined.MakeCursor(ctx, read.BytesRequest{Path: path}))
	note(confined.Follow(ctx, read.FollowRequest{Path: path}))
	if start, err := p.MakeCursor(context.Background(), pager.BytesRequest{Path: path}); err == nil {
		note(confined.ReadNext(ctx, read.NextRequest{Cursor: start.Cursor}))
	}
	if start, err := p.Follow(context.Background(), pager.FollowRequest{Path: path}); err == nil {
		note(confined.Follow(ctx, read.FollowRequest{Cursor: start.Cursor}))
	}
	return errs
}

func TestNoCallOrCursorLeavesTheWorkspace(t *testing.T) {
	outside, root := save(t, "secret\n"), t.TempDir()
	t.Chdir(root)
	ws, err := workspace.New(workspace.Config{Roots: []string{root}})
	must.OK(t, err)
	for _, err := range callEach(t.Context(), newPager(t, pager.Options{}), ws, outside) {
		wantHint(t, err, fault.OutsideWorkspace)
	}
}

func TestEveryCallHeedsItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for i, err := range callEach(ctx, newPager(t, pager.Options{}), nil, save(t, "a\n")) {
		if err != context.Canceled { //nolint:errorlint // it must come as it is
			t.Errorf("call %d: got %v", i, err)
		}
	}
}

func TestNoDescriptorLeaks(t *testing.T) {
	p, plain, archive := newPager(t, pager.Options{}), save(t, "a\xFF\n"), save(t, gzipped([]byte("a\n"))[:15])
	before, err := os.ReadDir("/proc/self/fd")
	if err != nil || runtime.GOOS != "linux" {
		t.Skip("descriptors cannot be counted here")
	}
	start, err := p.MakeCursor(t.Context(), pager.BytesRequest{Path: plain})
	must.OK(t, err)
	appendTo(t, plain, "b\n")
	_, err = p.ReadNext(t.Context(), pager.NextRequest{Cursor: start.Cursor})
	wantHint(t, err, fault.FileChanged)
	for _, path := range []string{plain, archive, filepath.Dir(plain)} {
		callEach(t.Context(), p, nil, path)
		_, _ = p.ReadBytes(t.Context(), pager.BytesRequest{Path: path, Offset: 99})
		_, _ = p.Tail(t.Context(), pager.TailRequest{Path: path, Encoding: "klingon"})
		_, _ = p.Follow(t.Context(), pager.FollowRequest{Path: path, Query: "(", Regex: true})
	}
	if after, _ := os.ReadDir("/proc/self/fd"); len(after) > len(before) {
		t.Errorf("%d descriptors leaked", len(after)-len(before))
	}
}
