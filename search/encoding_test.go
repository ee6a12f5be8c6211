package search_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/testutil/texttest"
	"github.com/rapidread/rapidread/search"
)

func TestAnEmptySearchNamesALegacyGuess(t *testing.T) {
	w := newWorld(t, 1, 256)
	korean := func(lines int) string {
		return string(texttest.Encode([]byte(strings.Repeat("2026-03-01 10:00:00 ERROR 결제 요청이 실패했습니다 사용자 정보\n", lines)), "euc-kr"))
	}
	w.write("small/a.log", "plain\n")
	w.write("small/b.log", korean(5))
	w.write("large/b.log", korean(200))
	w.build(".")
	for name, engine := range w.engines() {
		for path, file := range map[string]string{"small/b.log": "small/b.log", "small": "small/b.log", "large": "large/b.log", ".": "large/b.log"} {
			got := w.find(engine, search.Request{Path: path, Terms: []string{"결제"}})
			if len(got.Matches) > 0 || !strings.Contains(got.Notice, filepath.FromSlash(file)+" was guessed to be gb18030") || !strings.Contains(got.Notice, "set encoding") {
				t.Errorf("%s, %s: %+v", name, path, got)
			}
		}
		for _, req := range []search.Request{
			{Terms: []string{"absent"}}, {Terms: []string{"없음"}, Encoding: "euc-kr"}, {Terms: []string{"결제"}, Patterns: []string{"a.log"}},
		} {
			if got := w.find(engine, req); got.Notice != "" {
				t.Errorf("%s, %+v: the notice is %q", name, req, got.Notice)
			}
		}
		if got := w.find(engine, search.Request{Path: "small", Terms: []string{"결제"}, Encoding: "euc-kr"}); len(got.Matches) != 5 {
			t.Errorf("%s: with the encoding, %d matches", name, len(got.Matches))
		}
	}
}
