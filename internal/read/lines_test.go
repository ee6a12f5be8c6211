package read_test

import (
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/testutil/must"
	"github.com/rapidread/rapidread/internal/testutil/texttest"
	"github.com/rapidread/rapidread/pager"
)

func TestSmallFiles(t *testing.T) {
	p := newPager(t, pager.Options{})
	for _, content := range []string{"", "\n", "a\nb\n", "a\nb", "a \r\n\r\nb\r\n", "\uFEFF", "\uFEFFa\nb", "a\x00b\nneedle\n"} {
		path := save(t, content)
		for start := 1; start < 6; start++ {
			for count := 1; count < 5; count++ {
				checkLines(t, p, path, naiveRows(content), start, count)
			}
		}
	}
}

func TestDefaults(t *testing.T) {
	p, path := newPager(t, pager.Options{}), save(t, strings.Repeat(strings.Repeat("x", 99)+"\n", 1000))
	page, err := p.ReadLines(t.Context(), pager.LinesRequest{Path: path, CountLines: true})
	must.OK(t, err)
	tail, err := p.Tail(t.Context(), pager.TailRequest{Path: path})
	must.OK(t, err)
	window, err := p.ReadBytes(t.Context(), pager.BytesRequest{Path: path})
	must.OK(t, err)
	if got := fmt.Sprint(page.StartLine, page.EndLine, *page.TotalLines, tail.StartLine, window.BytesRead); got != "1 400 1000 801 65536" {
		t.Errorf("got %s", got)
	}
}

func TestBadLineRequests(t *testing.T) {
	p, path := newPager(t, pager.Options{}), save(t, "a\n")
	for req, want := range map[pager.LinesRequest]fault.Hint{
		{Path: path, StartLine: -1}:       fault.Range,
		{Path: path, MaxLines: -1}:        fault.Range,
		{Path: path, MaxLines: 5001}:      fault.Range,
		{Path: path, MaxLineBytes: -1}:    fault.Range,
		{Path: path, Encoding: "klingon"}: fault.Encoding,
		{Path: path + "x"}:                fault.Missing,
		{Path: filepath.Dir(path)}:        fault.NotFile,
	} {
		_, err := p.ReadLines(t.Context(), req)
		wantHint(t, err, want)
	}
	_, err := pager.New(pager.Options{CacheBytes: -1})
	wantHint(t, err, fault.Range)
}

func TestAClippedLineSaysWhereItsRestIs(t *testing.T) {
	p, path := newPager(t, pager.Options{}), save(t, "a\n"+strings.Repeat("x", 1999)+"界 end\r\n")
	want := "2|" + strings.Repeat("x", 1999) + "… [clipped: line is 2006 bytes; rr.read_bytes offset=2001 for the rest]"
	checkLines(t, p, path, []string{"1|a", want}, 2, 1)
	rest, err := p.ReadBytes(t.Context(), pager.BytesRequest{Path: path, Offset: 2001})
	if must.OK(t, err); rest.Content != "界 end\r\n" {
		t.Errorf("the rest is %q", rest.Content)
	}
}

func TestPagesOfLinesFitTheirBudget(t *testing.T) {
	p, r := newPager(t, pager.Options{}), rand.New(rand.NewPCG(1, 3))
	content := randomLog(r, 300)
	path, rows := save(t, content), naiveRows(content)
	for _, budget := range []int{1500, 4000} {
		var got []string
		for page := new(pager.Lines); !page.EOF; {
			var err error
			page, err = p.ReadLines(t.Context(), pager.LinesRequest{Path: path, StartLine: page.EndLine + 1, MaxResultBytes: budget})
			must.OK(t, err)
			checkFits(t, page, budget)
			if got = append(got, page.Content); page.EOF == strings.Contains(page.Notice, fmt.Sprint("line ", page.EndLine+1)) {
				t.Fatalf("eof is %v, and the notice %q", page.EOF, page.Notice)
			}
		}
		if strings.Join(got, "\n") != strings.Join(rows, "\n") {
			t.Errorf("the pages of %d bytes do not join to the file", budget)
		}
		tail, err := p.Tail(t.Context(), pager.TailRequest{Path: path, MaxResultBytes: budget})
		must.OK(t, err)
		if checkFits(t, tail, budget); tail.Content != strings.Join(rows[tail.StartLine-1:], "\n") || tail.Notice == "" {
			t.Errorf("got the tail %+v", tail)
		}
	}

	escapes := save(t, strings.Repeat(strings.Repeat("\x1b", 5000)+"\n", 2))
	page, err := p.ReadLines(t.Context(), pager.LinesRequest{Path: escapes, MaxResultBytes: 1500})
	must.OK(t, err)
	if checkFits(t, page, 1500); page.LinesReturned != 1 {
		t.Errorf("got %d lines", page.LinesReturned)
	}
}

func TestEveryFormGivesTheCleanLines(t *testing.T) {
	shrink(t, 256)
	sample := texttest.Sample(600)
	rows := naiveRows(string(sample))
	for _, form := range texttest.Forms() {
		t.Run(form.Name, func(t *testing.T) {
			stored := form.Save(sample)
			p, path := newPager(t, pager.Options{}), save(t, stored)
			for _, start := range []int{1, 333, 598, 601} {
				checkLines(t, p, path, rows, start, 5)
			}
			info, err := p.Stat(t.Context(), pager.StatRequest{Path: path, IncludeSHA256: true})
			must.OK(t, err)
			if info.Size != int64(len(stored)) || info.SHA256 != fmt.Sprintf("%x", sha256.Sum256(stored)) ||
				info.Encoding != form.Format.Encoding || info.Compression != form.Format.Compression || info.Notice != "" {
				t.Errorf("got %+v", info)
			}
		})
	}
}

// These compressed files are too large to be held in memory, so they are read as streams.
func TestLargeArchives(t *testing.T) {
	var content []byte
	for i := range 400_000 {
		content = fmt.Appendf(content, "request %d was served without any trouble\n", i)
	}
	p, stored, rows := newPager(t, pager.Options{}), gzipped(content), naiveRows(string(content))
	path := save(t, stored)
	checkLines(t, p, path, rows, 300_000, 5000)
	_, err := p.ReadBytes(t.Context(), pager.BytesRequest{Path: path, Offset: int64(len(content)) + 1})
	if wantHint(t, err, fault.Range); !strings.HasSuffix(err.Error(), fmt.Sprint("0 to ", len(content))) {
		t.Errorf("got %v", err)
	}
	last, err := p.ReadBytes(t.Context(), pager.BytesRequest{Path: path, Offset: int64(len(content))})
	if must.OK(t, err); !last.EOF || last.BytesRead != 0 {
		t.Errorf("got %+v", last)
	}
}

func TestACutOffArchiveGivesWhatItHasAndSaysSo(t *testing.T) {
	sample := texttest.Sample(5000)
	stored := gzipped(sample)
	p, path, rows := newPager(t, pager.Options{}), save(t, stored[:len(stored)/2]), naiveRows(string(sample))
	for range 2 {
		tail, err := p.Tail(t.Context(), pager.TailRequest{Path: path, MaxLines: 2})
		must.OK(t, err)
		if tail.Notice == "" || tail.EndLine < 100 || !strings.HasPrefix(tail.Content, rows[tail.StartLine-1]+"\n") {
			t.Errorf("got the tail %+v", tail)
		}
	}
	page, err := p.ReadLines(t.Context(), pager.LinesRequest{Path: path, MaxLines: 5000})
	must.OK(t, err)
	window, err := p.ReadBytes(t.Context(), pager.BytesRequest{Path: path, MaxBytes: 2 << 20})
	must.OK(t, err)
	if page.Notice == "" || window.Notice == "" || !window.EOF || !strings.HasPrefix(string(sample), window.Content) {
		t.Errorf("got the notices %q and %q", page.Notice, window.Notice)
	}
}

func TestStat(t *testing.T) {
	shrink(t, 16)
	p, path := newPager(t, pager.Options{}), save(t, strings.Repeat("a line\n", 100))
	settle(t, path)
	t.Chdir(filepath.Dir(path))
	info, err := p.Stat(t.Context(), pager.StatRequest{Path: "./app.log"})
	must.OK(t, err)
	stat, err := os.Stat(info.AbsPath)
	must.OK(t, err)
	want := pager.Info{File: pager.File{Path: "./app.log", AbsPath: info.AbsPath, MtimeNS: stat.ModTime().UnixNano()}, Size: 700, Encoding: "utf-8", Compression: "none"}
	if *info != want || !filepath.IsAbs(info.AbsPath) {
		t.Errorf("got %+v", info)
	}

	_, err = p.Tail(t.Context(), pager.TailRequest{Path: path})
	must.OK(t, err)
	info, err = p.Stat(t.Context(), pager.StatRequest{Path: path})
	if must.OK(t, err); info.TotalLines == nil || *info.TotalLines != 100 {
		t.Errorf("after a tail, got %+v", info)
	}
	appendTo(t, path, "more\n")
	info, err = p.Stat(t.Context(), pager.StatRequest{Path: path})
	if must.OK(t, err); info.TotalLines != nil {
		t.Errorf("after an append, got %d lines", *info.TotalLines)
	}
}

func TestEndLine(t *testing.T) {
	p, path := newPager(t, pager.Options{}), save(t, strings.Repeat("a\n", 6000))
	for req, want := range map[pager.LinesRequest]string{
		{StartLine: 3, EndLine: 3}:                "3 3 false",
		{StartLine: 3, EndLine: 9, MaxLines: 2}:   "3 4 false",
		{StartLine: 3, EndLine: 9, MaxLines: 20}:  "3 9 false",
		{EndLine: 600}:                            "1 600 false",
		{EndLine: math.MaxInt64}:                  "1 5000 false",
		{StartLine: 5999, EndLine: math.MaxInt64}: "5999 6000 true",
	} {
		req.Path = path
		page, items, err := p.ReadPage(t.Context(), req)
		must.OK(t, err)
		if got := fmt.Sprint(page.StartLine, page.EndLine, page.EOF); got != want || items[len(items)-1].Number != page.EndLine {
			t.Errorf("%+v: got %s, want %s", req, got, want)
		}
	}
}
