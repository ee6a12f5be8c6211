package pager_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/rapidread/rapidread/pager"
)

// newLog writes a small log into a directory of its own.
func newLog() (path string, remove func()) {
	dir, err := os.MkdirTemp("", "pager")
	exitOn(err)
	path = filepath.Join(dir, "app.log")
	exitOn(os.WriteFile(path, []byte("starting\nlistening\ncafé opened\nstopping\n"), 0o600))
	return path, func() { os.RemoveAll(dir) }
}

func exitOn(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	path, remove := newLog()
	defer remove()
	p, err := pager.New(pager.Options{})
	exitOn(err)
	defer p.Close()

	page, err := p.ReadLines(context.Background(), pager.LinesRequest{Path: path, StartLine: 2, MaxLines: 2})
	exitOn(err)
	fmt.Println(page.Content)

	tail, err := p.Tail(context.Background(), pager.TailRequest{Path: path, MaxLines: 1})
	exitOn(err)
	fmt.Println(tail.Content, "of", *tail.TotalLines)
	// Output:
	// 2|listening
	// 3|café opened
	// 4|stopping of 4
}

// A window ends before a character that it would split.
func ExamplePager_ReadNext() {
	path, remove := newLog()
	defer remove()
	p, err := pager.New(pager.Options{})
	exitOn(err)
	defer p.Close()

	start, err := p.MakeCursor(context.Background(), pager.BytesRequest{Path: path, MaxBytes: 23})
	exitOn(err)
	for cursor, eof := start.Cursor, false; !eof; {
		page, err := p.ReadNext(context.Background(), pager.NextRequest{Cursor: cursor})
		exitOn(err)
		fmt.Printf("%d %q\n", page.Offset, page.Content)
		cursor, eof = page.Cursor, page.EOF
	}
	// Output:
	// 0 "starting\nlistening\ncaf"
	// 22 "é opened\nstopping\n"
}

func ExamplePager_Follow() {
	path, remove := newLog()
	defer remove()
	p, err := pager.New(pager.Options{})
	exitOn(err)
	defer p.Close()

	start, err := p.Follow(context.Background(), pager.FollowRequest{Path: path, Query: "error"})
	exitOn(err)

	exitOn(os.Rename(path, path+".1"))
	exitOn(os.WriteFile(path, []byte("starting\nERROR port in use\n"), 0o600))

	page, err := p.Follow(context.Background(), pager.FollowRequest{Cursor: start.Cursor})
	exitOn(err)
	fmt.Println(page.Content, page.Rotated)
	// Output: 2|ERROR port in use true
}

func ExamplePager_ReadPage() {
	path, remove := newLog()
	defer remove()
	p, err := pager.New(pager.Options{})
	exitOn(err)
	defer p.Close()

	_, lines, err := p.ReadPage(context.Background(), pager.LinesRequest{Path: path, StartLine: 2, EndLine: 3, MaxLineBytes: 10})
	exitOn(err)
	for _, line := range lines {
		fmt.Printf("line %d at offset %d: %q of %d bytes\n", line.Number, line.Offset, line.Text, line.Length)
	}
	// Output:
	// line 2 at offset 9: "listening" of 9 bytes
	// line 3 at offset 19: "café open" of 12 bytes
}

func Example_changedFile() {
	path, remove := newLog()
	defer remove()
	p, err := pager.New(pager.Options{})
	exitOn(err)
	defer p.Close()

	start, err := p.MakeCursor(context.Background(), pager.BytesRequest{Path: path})
	exitOn(err)
	exitOn(os.Truncate(path, 0))
	_, err = p.ReadNext(context.Background(), pager.NextRequest{Cursor: start.Cursor})
	fmt.Println(errors.Is(err, pager.ErrChanged))
	// Output: true
}
