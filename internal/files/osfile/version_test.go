package osfile

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/testutil/must"
)

func TestChangeBetweenVersions(t *testing.T) {
	was := Version{Stamp{ID{1, 2}, 100, 50, 50}, Birth{BirthNS: 10}, "/a"}
	stored := Version{Stamp: was.Stamp, Path: was.Path}
	for name, c := range map[string]struct {
		later Version
		want  Change
	}{
		"nothing":        {was, Unchanged},
		"a rename":       {Version{Stamp{was.ID, 100, 50, 60}, was.Birth, "/b"}, Renamed},
		"an append":      {Version{Stamp{was.ID, 101, 60, 60}, was.Birth, "/a"}, Grown},
		"a truncation":   {Version{Stamp{was.ID, 99, 60, 60}, was.Birth, "/a"}, Rewritten},
		"an edit":        {Version{Stamp{was.ID, 100, 60, 60}, was.Birth, "/a"}, Rewritten},
		"a hidden edit":  {Version{Stamp{was.ID, 100, 50, 60}, was.Birth, "/a"}, Rewritten},
		"another inode":  {Version{Stamp{ID{1, 3}, 101, 60, 60}, was.Birth, "/a"}, Replaced},
		"a reused inode": {Version{Stamp{was.ID, 101, 60, 60}, Birth{BirthNS: 55}, "/a"}, Replaced},
	} {
		if got, fromStored := was.ChangeTo(c.later), stored.ChangeTo(c.later); got != c.want || fromStored != c.want {
			t.Errorf("%s: got %d, and %d without the earlier birth; want %d", name, got, fromStored, c.want)
		}
	}
	was.Birth = Birth{Generation: 1}
	if got := was.ChangeTo(Version{Stamp{was.ID, 101, 60, 60}, Birth{Generation: 2}, "/a"}); got != Replaced {
		t.Errorf("another generation: got %d", got)
	}
}

func TestAFileMadeAnewIsAnotherFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.log")
	version := func(content string) Version {
		must.OK(t, os.WriteFile(path, []byte(content), 0o600))
		f := must.Get(Open(path))
		defer f.Close()
		must.OK(t, f.Stamp().Settle(t.Context(), time.Now()))
		return f.Version()
	}
	first, grown := version("one\n"), version("one\ntwo\n")
	if first.Birth == (Birth{}) {
		t.Skip("this file system keeps neither birth times nor generations")
	}
	must.OK(t, os.Remove(path))
	anew := version("one\ntwo\nthree\n")
	anew.ID = first.ID // as it often is
	if first.ChangeTo(grown) != Grown || first.ChangeTo(anew) != Replaced {
		t.Errorf("%+v, then %+v, then %+v", first, grown, anew)
	}
}

func TestGuardAllowsOnlyGrowth(t *testing.T) {
	old := "banner\n" + strings.Repeat("old line\n", 2000)
	for name, c := range map[string]struct {
		content string
		changed bool
	}{
		"grown":                 {old + "more\n", false},
		"truncated":             {old[:100], true},
		"rewritten":             {strings.ToUpper(old), true},
		"truncated and regrown": {"banner\n" + strings.Repeat("new line\n", 3000), true},
		"regrown after a hole":  {strings.Repeat("\x00", len(old)) + "more\n", true},
	} {
		path := filepath.Join(t.TempDir(), "a.log")
		must.OK(t, os.WriteFile(path, []byte(old), 0o600))
		f := must.Get(Open(path))
		guard := must.Get(f.Guard())
		must.OK(t, guard.Check())
		must.OK(t, os.WriteFile(path, []byte(c.content), 0o600))
		if err := guard.Check(); errors.Is(err, fault.ErrChanged) != c.changed || !c.changed && err != nil {
			t.Errorf("%s: got %v", name, err)
		}
		must.OK(t, f.Close())
	}
}
