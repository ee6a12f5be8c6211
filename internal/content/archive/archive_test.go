package archive

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/base/limits"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/content/text"
	"github.com/rapidread/rapidread/internal/files/tree"
	"github.com/rapidread/rapidread/internal/testutil/must"
	"github.com/rapidread/rapidread/internal/testutil/texttest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func file(name, content string) texttest.Member {
	return texttest.Member{Name: name, Content: []byte(content)}
}

func save(t testing.TB, name string, stored []byte) string {
	path := filepath.Join(must.Get(filepath.EvalSymlinks(t.TempDir())), name)
	must.OK(t, os.WriteFile(path, stored, 0o600))
	return path
}

// read returns a member's text, followed by the hint of any failure or damage.
func read(path string) string {
	f, _, err := OpenPath(nil, path, source.Options{})
	if err != nil {
		return fmt.Sprintf("<%s>", fault.HintOf(err))
	}
	x, err := source.New(f, source.Options{})
	if err != nil {
		return fmt.Sprintf("<%s>", fault.HintOf(err))
	}
	defer x.Close()
	got, err := io.ReadAll(io.NewSectionReader(x, x.Start(), endless))
	if err := errors.Join(err, x.Damage()); err != nil {
		return fmt.Sprintf("%s<%s>", got, fault.HintOf(err))
	}
	return string(got)
}

// readAll returns what read makes of each entry of an archive, and of its problems.
func readAll(path string) (map[string]string, error) {
	o := NewOpener(nil, source.Options{})
	defer o.Close()
	listed, err := o.Tree(path)
	if err != nil {
		return nil, err
	}
	all := map[string]string{}
	for rel, dir := range listed.Dirs() {
		for _, e := range dir.Entries {
			if name := strings.TrimPrefix(rel+"/"+e.Name, "/"); e.Kind != tree.Directory {
				all[name] = read(filepath.Join(listed.Root, name))
			}
		}
	}
	for _, p := range listed.Problems {
		all["problem with "+filepath.Base(p.Path)] = string(fault.HintOf(p.Err))
	}
	return all, nil
}

func wantAll(t *testing.T, path string, want map[string]string) {
	t.Helper()
	if got, err := readAll(path); err != nil || !maps.Equal(got, want) {
		t.Errorf("%s:\ngot  %.60q, %v\nwant %.60q", filepath.Base(path), got, err, want)
	}
}

func TestMembersReadAsTheExtractedFiles(t *testing.T) {
	log := texttest.Sample(2500)
	deepest := texttest.Zip(file("lost.log", "too deep\n"))
	for _, form := range texttest.ArchiveForms() {
		inner := form.Save(file("dir/inner.log", "inside\n"), texttest.Member{Name: "deeper.zip", Content: deepest})
		path := save(t, form.Name, form.Save(
			texttest.Member{Name: "./logs/app.log", Content: log},
			texttest.Member{Name: "logs/app.log.1.gz", Content: texttest.Gzip(log)},
			texttest.Member{Name: "windows.log", Content: texttest.Encode([]byte("\uFEFFcafé\r\n"), text.UTF16LE)},
			texttest.Member{Name: "node/" + form.Name, Content: inner},
			file("bom.log", "\uFEFFmarked\n"), file("empty", ""), file("notes.zip", "no zip\n"),
		))
		nested := "node/" + form.Name + "!/"
		wantAll(t, path, map[string]string{
			"logs/app.log": string(log), "logs/app.log.1.gz": string(log), "windows.log": "café\r\n", "bom.log": "marked\n",
			"empty": "", "notes.zip": "no zip\n", nested + "dir/inner.log": "inside\n", nested + "deeper.zip": string(deepest),
		})
		wantAll(t, path+"!/"+nested+"dir/", map[string]string{"inner.log": "inside\n"})
		wantAll(t, path+"!/node/"+form.Name, map[string]string{"dir/inner.log": "inside\n", "deeper.zip": string(deepest)})
		for name, want := range map[string]string{
			nested + "deeper.zip!/lost.log": "<too_large>", "logs": "<not_file>", "": "<not_file>",
			"none": "<missing>", "empty!/x": "<missing>", "../" + form.Name: "<missing>",
		} {
			if got := read(path + "!/" + name); got != want {
				t.Errorf("%s in %s: got %.40q, want %s", name, form.Name, got, want)
			}
		}
		if _, err := readAll(path + "!/empty"); !errors.Is(err, ErrNotArchive) {
			t.Errorf("a member that is no archive gave %v", err)
		}
	}
	wantAll(t, save(t, "empty.zip", texttest.Zip()), map[string]string{})
}

func TestARealFileWins(t *testing.T) {
	path := save(t, "a.zip", texttest.Zip(file("x", "member"), file("y", "member")))
	must.OK(t, errors.Join(os.Mkdir(path+"!", 0o700), os.WriteFile(path+"!/x", []byte("real"), 0o600)))
	if got := read(path+"!/x") + " " + read(path+"!/y"); got != "real member" {
		t.Errorf("got %s", got)
	}
}

func TestOddNamesGetDistinctPathsThatOpen(t *testing.T) {
	long := strings.Repeat("d/", 3000)
	for _, form := range texttest.ArchiveForms()[1:3] {
		wantAll(t, save(t, form.Name, form.Save(
			file("a.log", "1"), file("a.log", "2"), file("a.log~2", "3"), file("/a.log", "4"), file("../a.log", "5"), file("__/a.log", "6"),
			file("d", "7"), file(`d\e`, "8"), file("caf\xe9", "9"), file(".", "10"), file(long+"x", "11"), file(long+"y", "12"), file("b!/c", "13"),
		)), map[string]string{
			"a.log": "1", "a.log~3": "2", "a.log~2": "3", "a.log~4": "4", "__/a.log": "5", "__/a.log~2": "6",
			"d~2": "7", "d/e": "8", "caf%E9": "9", "_": "10", long[:1023] + "~": "11", long[:1023] + "~~2": "12", "b!/c": "13",
		})
	}
}

func TestWhatCannotBeReadIsRefusedAlone(t *testing.T) {
	var zipped, tarred bytes.Buffer
	z, link := zip.NewWriter(&zipped), &zip.FileHeader{Name: "link"}
	link.SetMode(os.ModeSymlink)
	for _, header := range []*zip.FileHeader{link, {Name: "secret", Flags: zipEncrypted}, {Name: "lzma", Method: 14}, {Name: "dir/"}, {Name: "ok"}} {
		must.Get(z.CreateRaw(header))
	}
	w := tar.NewWriter(&tarred)
	for name, kind := range map[string]byte{"link": tar.TypeSymlink, "hard": tar.TypeLink, "fifo": tar.TypeFifo, "dir": tar.TypeDir, "ok": tar.TypeReg} {
		must.OK(t, w.WriteHeader(&tar.Header{Name: name, Typeflag: kind, Linkname: "ok"}))
	}
	must.OK(t, errors.Join(z.Close(), w.Close()))
	const refused = "<not_file>"
	wantAll(t, save(t, "a.zip", zipped.Bytes()), map[string]string{"link": refused, "secret": refused, "lzma": refused, "ok": ""})
	wantAll(t, save(t, "a.tar", tarred.Bytes()), map[string]string{"link": refused, "hard": refused, "fifo": refused, "ok": ""})
}

func TestDamageIsReportedAndTheRestIsRead(t *testing.T) {
	const damaged = "<corrupt_archive>"
	members := []texttest.Member{file("a", "first\n"), file("b", "second\n"), file("c", "third\n")}
	stored, tarred := texttest.ArchiveForms()[1].Save(members...), texttest.Tar(members...)
	replace := func(b []byte, old, replacement string) []byte {
		return bytes.Replace(b, []byte(old), []byte(replacement), 1)
	}
	wantAll(t, save(t, "a.zip", replace(stored, "second", "sekond")), map[string]string{"a": "first\n", "b": "sekond\n" + damaged, "c": "third\n"})
	wantAll(t, save(t, "cut.tar", tarred[:3*512+3]), map[string]string{"a": "first\n", "b": "sec" + damaged, "problem with cut.tar": "corrupt_archive"})
	wantAll(t, save(t, "cut.tar", tarred[:2*512]), map[string]string{"a": "first\n", "problem with cut.tar": "corrupt_archive"})
	wantAll(t, save(t, "bad.tar", replace(tarred, "b\x00\x00", "B\x00\x00")), map[string]string{"a": "first\n", "c": "third\n", "problem with bad.tar": "corrupt_archive"})
	wantAll(t, save(t, "two.tar", slices.Concat(texttest.Tar(members[0]), texttest.Tar(members[1]))), map[string]string{"a": "first\n", "b": "second\n"})
	wantAll(t, save(t, "outer.tar", texttest.Tar(members[0], texttest.Member{Name: "cut.zip", Content: stored[:100]})),
		map[string]string{"a": "first\n", "problem with cut.zip": "corrupt_archive"})
}

// No cut or flipped bit changes a member's text unnoticed, or loses one.
func TestEveryDamageToACompressedArchiveIsNoticed(t *testing.T) {
	want := strings.Repeat("a line of text\n", 9)
	for _, form := range []texttest.ArchiveForm{texttest.ArchiveForms()[0], texttest.ArchiveForms()[3]} {
		sound, dir := form.Save(file("a.log", want)), t.TempDir()
		for i := 12; i < len(sound); i++ {
			flipped := slices.Clone(sound)
			flipped[i] ^= 1 << (i % 8)
			for how, stored := range map[string][]byte{"flipped": flipped, "cut": sound[:i]} {
				path := filepath.Join(dir, fmt.Sprint(how, i, form.Name))
				must.OK(t, os.WriteFile(path, stored, 0o600))
				got, err := readAll(path)
				texts := slices.Collect(maps.Values(got))
				if all := strings.Join(texts, ""); err == nil && all != want && !strings.Contains(all, "corrupt_archive") && all != "<not_file>" {
					t.Errorf("%s, byte %d %s: got %q", form.Name, i, how, got)
				}
			}
		}
	}
}

func TestHostileArchivesAreRefused(t *testing.T) {
	claiming := func(count int, size uint64) []byte {
		var out bytes.Buffer
		w := zip.NewWriter(&out)
		for range count {
			must.Get(w.CreateRaw(&zip.FileHeader{Name: "x", Method: zip.Deflate, UncompressedSize64: size}))
		}
		return must.Get(&out, w.Close()).Bytes()
	}
	var huge bytes.Buffer
	must.OK(t, tar.NewWriter(&huge).WriteHeader(&tar.Header{Name: "x", Size: 4 << 30}))
	half := claiming(1, 600<<20)
	for name, stored := range map[string][]byte{
		"many.zip": claiming(2*limits.ArchiveMembers+1000, 0), "sum.zip": claiming(3, 400<<20), "overflow.zip": claiming(2, 1<<63),
		"huge.tgz":   texttest.Gzip(huge.Bytes()),
		"nested.tar": texttest.Tar(texttest.Member{Name: "a.zip", Content: half}, texttest.Member{Name: "b.zip", Content: half}),
	} {
		if _, err := readAll(save(t, name, stored)); fault.HintOf(err) != fault.TooLarge {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestCompressedMembersShareTheLimit(t *testing.T) {
	log := strings.Repeat("a line\n", 1000)
	zipped := texttest.Gzip([]byte(log))
	o := NewOpener(nil, source.Options{})
	defer o.Close()
	path := save(t, "a.tar", texttest.Tar(texttest.Member{Name: "1.gz", Content: zipped}, texttest.Member{Name: "2.gz", Content: zipped}))
	must.Get(o.Tree(path))
	o.recent[0].quota.maxBytes = int64(len(log)) * 3 / 2
	for _, step := range []struct {
		name string
		want fault.Hint
	}{{"1.gz", ""}, {"1.gz", ""}, {"2.gz", fault.TooLarge}} {
		x, err := source.New(must.Get(o.Open(path+"!/"+step.name)), source.Options{})
		if fault.HintOf(err) != step.want {
			t.Errorf("%s: got %v", step.name, err)
		}
		if err == nil {
			must.OK(t, x.Close())
		}
	}
}

// Whatever an archive holds, reading it ends, and each of its paths opens or says why not.
func FuzzArchive(f *testing.F) {
	for _, form := range texttest.ArchiveForms() {
		f.Add(form.Save(file("a/b.log", "text\n"), texttest.Member{Name: "in.zip", Content: texttest.Zip(file("../c", "more\n"))}))
	}
	f.Fuzz(func(t *testing.T, stored []byte) {
		all, err := readAll(save(t, "fuzz", stored))
		if err != nil && fault.HintOf(err) == "" {
			t.Fatal(err)
		}
		for name, got := range all {
			if got == "<>" || got == "<missing>" || slices.Contains(strings.Split(name, "/"), "..") {
				t.Errorf("%q: got %q", name, got)
			}
		}
	})
}
