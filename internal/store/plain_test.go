package store_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"testing"

	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/store"
	"github.com/rapidread/rapidread/internal/testutil/must"
)

// findsOnce checks that a search of plain text has one match, the same with the index as without.
func (s *site) findsOnce(indexes *store.Store, path, term string) api.Stats {
	s.Helper()
	req := api.Request{Path: path, Terms: []string{term}}
	req.Plain = true
	got, want := s.search(indexes, req), s.search(nil, req)
	if len(want.Matches) != 1 || !reflect.DeepEqual(got.Matches, want.Matches) {
		s.Fatalf("%q in %s: got %+v, and %+v without the index", term, path, got.Matches, want.Matches)
	}
	return got.Stats
}

// Each source has the same 30 messages, coloured, escaped, or cut in up to four pieces. The release
// that wrote each format built its indexes, with small blocks.
func TestStoredIndexesOfPlainText(t *testing.T) {
	fixture := must.Get(filepath.Abs(filepath.Join("..", "..", "testdata", "index-plain")))
	ids := regexp.MustCompile(`[0-9a-f-]{36}`).FindAllString(string(must.Get(os.ReadFile(filepath.Join(fixture, "sources", "colour.log")))), -1)
	for _, format := range []string{"v1", "v2"} {
		s := newSite(t)
		dir := must.Get(os.Getwd())
		check(os.CopyFS(dir, os.DirFS(filepath.Join(fixture, "sources"))))
		for name, split := range map[string]bool{"colour": false, "escaped": false, "cri": true, "docker": true} {
			check(s.Transplant(filepath.Join(fixture, format, name), dir))
			for i := range 30 {
				s.findsOnce(s.Store, name+".log", fmt.Sprintf("order%02d disk full", i))
				s.findsOnce(s.Store, name+".log", fmt.Sprintf("in <init%02d> r", i))
				stats := s.findsOnce(s.Store, name+".log", ids[i])
				if prunes := format == "v2" || !split; stats.Index != "full" || prunes && stats.BytesScanned > stats.BytesTotal/3 {
					t.Fatalf("%s of %s: %+v", format, name, stats)
				}
			}
		}
	}
}

func TestSplitLineIsFoundHoweverMuchOfItWasIndexed(t *testing.T) {
	const stamp = "2026-03-01T14:05:02.000000000Z "
	split := stamp + "stdout P cannot cha\n" + stamp + "stderr F between\n" + stamp + "stdout P rge the c\n" + stamp + "stdout F ard of the user\n"
	s := newSite(t)
	s.UseDisk(0)
	for cut := 45; cut < len(split); cut += 9 {
		path := fmt.Sprint(cut, ".log")
		write(path, stamp+"stdout F starting\n"+split[:cut])
		s.build(path)
		extend(path, split[cut:])
		s.findsOnce(s.Store, path, "cannot charge the card of the user")
	}
}
