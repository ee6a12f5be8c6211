package read_test

import (
	"bytes"
	"encoding/base64"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/content/text"
	"github.com/rapidread/rapidread/internal/read"
	"github.com/rapidread/rapidread/internal/testutil/must"
	"github.com/rapidread/rapidread/internal/testutil/texttest"
	"github.com/rapidread/rapidread/pager"
)

// walkPages returns the contents of a whole cursor walk, and checks each against ReadBytes.
func walkPages(t *testing.T, req pager.BytesRequest) (pages []string) {
	t.Helper()
	p := newPager(t, pager.Options{})
	start, err := p.MakeCursor(t.Context(), req)
	must.OK(t, err)
	for token := start.Cursor; ; {
		page, err := p.ReadNext(t.Context(), pager.NextRequest{Cursor: token, MaxResultBytes: req.MaxResultBytes})
		must.OK(t, err)
		if page.Offset != req.Offset || page.NextOffset != page.Offset+int64(page.BytesRead) || page.BytesRead == 0 && !page.EOF {
			t.Fatalf("at %d, got %+v", req.Offset, page)
		}
		token, pages = page.Cursor, append(pages, page.Content)
		direct, err := p.ReadBytes(t.Context(), req)
		must.OK(t, err)
		if req.MaxResultBytes > 0 {
			checkFits(t, page, req.MaxResultBytes)
			checkFits(t, direct, req.MaxResultBytes)
		} else if direct.Content != page.Content || direct.NextOffset != page.NextOffset || direct.EOF != page.EOF {
			t.Fatalf("ReadBytes gives %+v, and ReadNext %+v", direct, page)
		}
		if req.Offset = page.NextOffset; page.EOF {
			return pages
		}
	}
}

func TestWindowsEndOnWholeCharacters(t *testing.T) {
	ascii := strings.Repeat("x", 1023)
	for _, c := range []struct {
		content string
		req     pager.BytesRequest
		want    string // the pages, with / between them
	}{
		{ascii + "界", pager.BytesRequest{MaxBytes: 1024}, ascii + "/界"},
		{"a😀界b", pager.BytesRequest{MaxBytes: 1}, "a/😀/界/b"},
		{"abcd", pager.BytesRequest{MaxBytes: 2}, "ab/cd"},
		{"abcd", pager.BytesRequest{Offset: 4}, ""},
		{"", pager.BytesRequest{}, ""},
		{"界界\xE7\x95", pager.BytesRequest{MaxBytes: 7, Errors: "backslashreplace"}, `界界/\xe7\x95`},
		{"a\xFFb", pager.BytesRequest{Encoding: "utf8"}, "a\uFFFDb"},
		{"a\xFFb", pager.BytesRequest{Encoding: "utf8", Errors: "ignore", MaxBytes: 1}, "a//b"},
		{"界界", pager.BytesRequest{Errors: "strict", MaxBytes: 4}, "界/界"},
		{"界界", pager.BytesRequest{Encoding: "Base64", MaxBytes: 4}, "55WM5w==/lYw="},
		{"caf\xE9!", pager.BytesRequest{Encoding: "latin-1", MaxBytes: 4}, "caf/é!"},
		{"caf\xE9!", pager.BytesRequest{Encoding: "latin-1", MaxBytes: 4, Raw: true}, "café/!"},
		{"\xFF\xFEa\x00\x3D\xD8\x00\xDE", pager.BytesRequest{MaxBytes: 3, Raw: true}, "\uFEFF/a/😀"},
		{"a\x81", pager.BytesRequest{Encoding: "shift_jis", Errors: "ignore"}, "a"},
	} {
		c.req.Path = save(t, c.content)
		if got := strings.Join(walkPages(t, c.req), "/"); got != c.want {
			t.Errorf("%.20q with %+v: got %q, want %q", c.content, c.req, got, c.want)
		}
	}
}

func TestPagesJoinToTheFile(t *testing.T) {
	for seed := range uint64(40) {
		r := rand.New(rand.NewPCG(seed, 5))
		content := randomLog(r, r.IntN(30))
		req := pager.BytesRequest{Path: save(t, content), MaxBytes: 1 + r.IntN(1<<r.IntN(10))}
		if seed%4 == 0 {
			content = strings.Repeat("\x1b", r.IntN(2000)) + content + strings.Repeat("x", 32<<10)
			req = pager.BytesRequest{Path: save(t, content), MaxResultBytes: 1500 + r.IntN(3000)}
		}
		pages := walkPages(t, req)
		if strings.Join(pages, "") != content {
			t.Fatalf("seed %d: the pages do not join to the file", seed)
		}
		for _, page := range pages {
			if req.MaxBytes > 0 && len(page) > req.MaxBytes && len([]rune(page)) > 1 {
				t.Fatalf("seed %d: %q is more than %d bytes", seed, page, req.MaxBytes)
			}
		}
	}
}

func TestEveryFormGivesItsTextAndItsBytes(t *testing.T) {
	sample := texttest.Sample(100)
	for _, form := range texttest.Forms() {
		t.Run(form.Name, func(t *testing.T) {
			stored := form.Save(sample)
			path := save(t, stored)
			got := strings.Join(walkPages(t, pager.BytesRequest{Path: path, MaxBytes: 1001}), "")
			if strings.Join(naiveRows(got), "\n") != strings.Join(naiveRows(string(sample)), "\n") {
				t.Errorf("got the text %.200q", got)
			}
			var raw []byte
			for _, page := range walkPages(t, pager.BytesRequest{Path: path, MaxBytes: 1001, Raw: true, Encoding: "base64"}) {
				var err error
				raw, err = base64.StdEncoding.AppendDecode(raw, []byte(page))
				must.OK(t, err)
			}
			if !bytes.Equal(raw, stored) {
				t.Error("the raw pages do not join to the stored file")
			}
			if form.Format.Compression == text.None && !form.Format.CROnly {
				raw := strings.Join(walkPages(t, pager.BytesRequest{Path: path, MaxBytes: 1001, Raw: true}), "")
				if strings.TrimPrefix(raw, "\uFEFF") != strings.TrimPrefix(got, "\uFEFF") {
					t.Errorf("got the raw text %.200q", raw)
				}
			}
		})
	}
}

func TestBadByteRequests(t *testing.T) {
	p, path := newPager(t, pager.Options{}), save(t, "ab\x81")
	for req, want := range map[pager.BytesRequest]fault.Hint{
		{Offset: -1}:                              fault.Range,
		{Offset: 4}:                               fault.Range,
		{Offset: 4, Raw: true}:                    fault.Range,
		{Offset: math.MaxInt64}:                   fault.Range,
		{MaxBytes: -1}:                            fault.Range,
		{MaxBytes: 2<<20 + 1}:                     fault.Range,
		{Errors: "shrug"}:                         fault.Argument,
		{Encoding: "klingon"}:                     fault.Encoding,
		{Encoding: "utf-8", Errors: "strict"}:     fault.Encoding,
		{Encoding: "shift_jis", Errors: "strict"}: fault.Encoding,
	} {
		req.Path = path
		_, err := p.ReadBytes(t.Context(), req)
		if wantHint(t, err, want); req.Errors != "strict" {
			_, err = p.MakeCursor(t.Context(), req)
			wantHint(t, err, want)
		}
	}
}

func TestACursorKeepsANewPageSize(t *testing.T) {
	p := newPager(t, pager.Options{})
	start, err := p.MakeCursor(t.Context(), pager.BytesRequest{Path: save(t, "abcdefgh"), Offset: 1, MaxBytes: 1})
	must.OK(t, err)
	page, err := p.ReadNext(t.Context(), pager.NextRequest{Cursor: start.Cursor, MaxBytes: 3})
	must.OK(t, err)
	next, err := p.ReadNext(t.Context(), pager.NextRequest{Cursor: page.Cursor})
	if must.OK(t, err); page.Content != "bcd" || next.Content != "efg" {
		t.Errorf("got %q and %q", page.Content, next.Content)
	}
}

func TestACursorBelongsToOneVersion(t *testing.T) {
	then := time.Now().Add(-time.Hour).Truncate(2 * time.Second)
	for name, change := range map[string]func(path string){
		"size":  func(path string) { appendTo(t, path, "d"); must.OK(t, os.Chtimes(path, then, then)) },
		"mtime": func(path string) { must.OK(t, os.WriteFile(path, []byte("xyz"), 0o600)) },
		"identity": func(path string) {
			other := save(t, "xyz")
			must.OK(t, errors.Join(os.Chtimes(other, then, then), os.Rename(other, path)))
		},
	} {
		p, path := newPager(t, pager.Options{}), save(t, "abc")
		must.OK(t, os.Chtimes(path, then, then))
		start, err := p.MakeCursor(t.Context(), pager.BytesRequest{Path: path})
		must.OK(t, err)
		change(path)
		now, err := os.Stat(path)
		must.OK(t, err)
		want := fault.Change{ExpectedSize: 3, ActualSize: now.Size(), ExpectedMtimeNS: then.UnixNano(), ActualMtimeNS: now.ModTime().UnixNano()}
		_, err = p.ReadNext(t.Context(), pager.NextRequest{Cursor: start.Cursor})
		if failure, ok := errors.AsType[*fault.Error](err); !ok || failure.Change == nil || *failure.Change != want {
			t.Errorf("another %s: got %v", name, err)
		}
	}
}

func TestAStoredByteCursorKeepsItsWindow(t *testing.T) {
	token, err := os.ReadFile("../../testdata/cursors-v1/bytes.cursor")
	must.OK(t, err)
	if !filepath.IsAbs("/logs") {
		t.Skip("the cursor names a Unix path")
	}
	got, err := read.DescribeByteCursor(string(token))
	must.OK(t, err)
	if got != "{/logs/app.log app.log} 21 4 utf-8 strict false\n" {
		t.Errorf("got %s", got)
	}
}
