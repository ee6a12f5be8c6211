package store_test

import (
	"os"
	"slices"
	"testing"

	"github.com/rapidread/rapidread/internal/content/text"
	"github.com/rapidread/rapidread/internal/testutil/must"
	"github.com/rapidread/rapidread/internal/testutil/texttest"
)

func utf16(s string) string { return string(texttest.Encode([]byte(s), text.UTF16LE)) }

func TestAnAppendToAUTF16LogIndexesOnlyTheNewPart(t *testing.T) {
	s := newSite(t)
	write("a.log", utf16(logText(0, 2000)))
	s.build("a.log")
	before := files(s.state, ".seg")

	appended := utf16(logText(2000, 20))
	extend("a.log", appended[:501]) // half a character
	s.findsLine(s.Store, "a.log", 2001)
	extend("a.log", appended[501:])
	if stats := s.findsLine(s.Store, "a.log", 2019); stats.Index != "partial" || stats.BytesScanned > 10<<10 {
		t.Errorf("before the next build: %+v", stats)
	}
	s.build("a.log")
	after := files(s.state, ".seg")
	if kept := slices.DeleteFunc(before, func(path string) bool { return !slices.Contains(after, path) }); len(kept) < len(after)-2 || len(kept) < 4 {
		t.Errorf("only %d of %d segments were kept", len(kept), len(after))
	}
	for _, line := range []int{0, 1500, 2019} {
		if stats := s.findsLine(s.Store, "a.log", line); stats.Index != "full" {
			t.Errorf("after it: %+v", stats)
		}
	}
	must.Get(s.Verify(s.Context(), "a.log", nil))
	check(s.Close()) // on some systems, a deleted copy stays until the verification in the background lets go of it
	if copies := files(s.state, ".copy"); len(copies) != 1 || must.Get(os.Stat(copies[0])).Size() > 200 {
		t.Errorf("the copies are %v", copies)
	}
	s.hasNoLitter()
}

func TestAnEditWithAnAppendToAUTF16LogIsFound(t *testing.T) {
	for _, edited := range []int{150, 1999} {
		s := newSite(t)
		write("a.log", utf16(logText(0, 2000)))
		s.build("a.log")
		write("a.log", utf16(logText(0, edited)+logText(editedLine, 1)+logText(edited+1, 2010-edited)))
		must.Get(s.Wait(s.Context(), "a.log", nil))
		s.findsLine(s.Store, "a.log", editedLine)
		s.build("a.log")
		s.findsLine(s.Store, "a.log", editedLine)
	}
}
