package store_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/store"
	"github.com/rapidread/rapidread/internal/testutil/must"
)

// editedLine lies in none of the blocks that are sampled after newEditedSite.
const editedLine = 5000

// newEditedSite has an indexed log that is then edited in the middle and appended to.
func newEditedSite(t *testing.T, edit func(path, text string)) *site {
	t.Cleanup(tuning.ShrinkSample(2 * smallBlocks))
	s := newSite(t)
	write("logs/a.log", logText(0, 1000))
	s.build("logs")
	edit("logs/a.log", logText(0, 150)+logText(editedLine, 1)+logText(151, 850))
	return s
}

func TestEditWithAnAppendIsFound(t *testing.T) {
	for name, notice := range map[string]func(s *site) *store.Store{
		"by a build": func(s *site) *store.Store {
			s.build("logs")
			return s.open(store.Options{StateDir: s.state, Quick: true})
		},
		"by a build after a quick one": func(s *site) *store.Store {
			quick := s.open(store.Options{StateDir: s.state, Quick: true})
			before := quick.UseDisk(0)
			must.Get(quick.Build(s.Context(), "logs/a.log", nil))
			if before.Segments() != 1 {
				s.Errorf("a quick build wrote %d segments", before.Segments())
			}
			s.build("logs")
			return quick
		},
		"by waiting": func(s *site) *store.Store {
			must.Get(s.Wait(s.Context(), "logs", nil))
			return s.Store
		},
		"behind a search": func(s *site) *store.Store {
			s.findsLine(s.Store, "logs/a.log", 3)
			s.Drain()
			return s.open(store.Options{StateDir: s.state, Quick: true})
		},
		"behind a search of its directory, after a quick build": func(s *site) *store.Store {
			must.Get(s.open(store.Options{StateDir: s.state, Quick: true}).Build(s.Context(), "logs", nil))
			s.findsLine(s.Store, "logs", 3)
			s.Drain()
			return s.Store
		},
		"beside an automatic build": func(s *site) *store.Store {
			auto := s.open(store.Options{StateDir: s.state, Auto: true})
			s.findsLine(auto, "logs/a.log", 3)
			must.Get(auto.Wait(s.Context(), "logs/a.log", nil))
			return auto
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newEditedSite(t, write)
			s.findsLine(notice(s), "logs/a.log", editedLine)
		})
	}
}

func TestVerifiedAppendKeepsTheIndex(t *testing.T) {
	s := newEditedSite(t, func(path, _ string) { extend(path, logText(1000, 1)) })
	s.findsLine(s.Store, "logs/a.log", 3)
	s.Drain()
	if stats := s.findsLine(s.Store, "logs/a.log", 1000); stats.Index != "partial" || stats.BytesScanned > 3*smallBlocks {
		t.Errorf("%+v", stats)
	}
}

func TestOpeningInMidAppendKeepsTheIndex(t *testing.T) {
	s := newSite(t)
	write("a.log", logText(0, 300))
	s.build("a.log")
	check(os.Chtimes("a.log", time.Time{}, time.Now())) // the first half of an append
	text := must.Get(source.New(must.Get(osfile.Open(must.Get(filepath.Abs("a.log")))), source.Options{}))
	defer text.Close()
	extend("a.log", logText(300, 1))
	if s.FileIndex(t.Context(), text) == nil || s.findsLine(s.Store, "a.log", 300).Index != "partial" {
		t.Error("the index was given up")
	}
}

func TestReusedInodeIsANewFile(t *testing.T) {
	reused := false
	s := newEditedSite(t, func(path, text string) {
		was := versionOf(path)
		// As in two runs of "sed -i", a later file tends to get the inode that was freed.
		check(os.Remove(path))
		for try := 0; try < 300 && !reused; try++ {
			next := fmt.Sprint("logs/", try)
			write(next, "")
			reused = versionOf(next).ID == was.ID && was.Birth != osfile.Birth{}
			if reused {
				write(next, text)
				check(os.Rename(next, path))
			}
		}
	})
	if !reused {
		t.Skip("this file system did not reuse the inode, or keeps no birth times")
	}
	s.findsLine(s.open(store.Options{StateDir: s.state, Quick: true}), "logs/a.log", editedLine)
}

func versionOf(path string) osfile.Version {
	f := must.Get(osfile.Open(path))
	defer f.Close()
	return f.Version()
}

func TestManyBuildsShareTheirTidying(t *testing.T) {
	s := newSite(t)
	s.UseDisk(0)
	write("replaced", logText(0, 100))
	s.build("replaced")
	for i := range 40 {
		write(fmt.Sprint(i), logText(0, 1))
	}
	for i := range 40 {
		s.build(fmt.Sprint(i))
	}
	write("new", logText(100, 100))
	check(os.Rename("new", "replaced"))
	s.build("replaced")
	check(s.Close())
	if got := len(files(s.state, "manifest")); got != 41 {
		t.Errorf("%d indexes are left, for 41 files", got)
	}
}
