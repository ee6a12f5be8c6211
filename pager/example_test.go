package pager_test

import (
	"context"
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
