package workspace

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/testutil/must"
)

func testBoundary(t *testing.T) {
	top := makeTree(t, "app/f", "app/sub/deep/", "app/sub/f", "app/a..b", "app/.rr-index/f", "app/state/f", "app-old/f", "outside.txt", "logs/f",
		"app/in -> sub/f", "app/absolute -> $/app/f", "app/across -> ../logs", "app/deep -> sub/deep", "app/round -> ../app-old/../app/f",
		"app/out -> ../outside.txt", "app/out-gone -> $/gone", "app/up -> ..", "app/index -> .rr-index/f",
		"app/broken -> gone", "app/loop -> loop", "loop -> loop", "alias -> app", "logs-alias -> $/logs")
	w := startIn(t, top+"/app", Config{Roots: []string{top + "/logs-alias"}, Hidden: []string{top + "/alias/state"}})
	wantOutcomes(t, w, top, map[string]string{
		"f": "app/f", "$/app/f": "app/f", "sub/../f": "app/f", "../app/f": "app/f", "sub//./f": "app/sub/f", "a..b": "app/a..b",
		"in": "app/sub/f", "absolute": "app/f", "across/f": "logs/f", "round": "app/f", "up/app/f": "app/f", "deep/../f": "app/sub/f",
		"$/alias/f": "app/f", "$/logs-alias/f": "logs/f", "$/logs/f": "logs/f",

		"../outside.txt": outside, "../gone": outside, "$/outside.txt": outside, "$/outside.txt/x": outside, "$/app-old/f": outside,
		"out": outside, "out-gone": outside, "up/outside.txt": outside, "gone/../../outside.txt": outside, "..": outside, "$/loop": outside,
		".rr-index/f": outside, ".RR-INDEX/gone": outside, "index": outside, "state/f": outside,

		"gone": missing, "broken": missing, "loop": missing, "f/": missing, "f/.": missing, "f/x": missing, "f/../f": missing, "gone/../f": missing,
		"": notFile, ".": notFile, "sub": notFile, "across": notFile,
		"f\x00": string(fault.Argument), strings.Repeat("a/", 20_000): string(fault.TooLarge),
	})
	if target, err := w.Resolve("deep/../f"); err != nil || target.Abs != spell(top, "$/app/sub/f") {
		t.Errorf("got %+v, %v", target, err)
	}
}

func TestBoundary(t *testing.T) { testBoundary(t) }

func TestARefusalSaysNothingOfWhatLiesOutside(t *testing.T) {
	top := makeTree(t, "app/link -> ../there/f", "app/f")
	w := startIn(t, top+"/app", Config{})
	answers := func() (all []string) {
		for _, path := range []string{"link", "link/x", "../there", "../there/f", "../there/f/..", "../there/f/../../app/f", top + "/there/f/x"} {
			all = append(all, fmt.Sprintln(w.Resolve(path)))
		}
		return all
	}
	before := fmt.Sprint(answers())
	must.OK(t, os.Mkdir(top+"/there", 0o755))
	must.OK(t, os.WriteFile(top+"/there/f", nil, 0o644))
	if after := fmt.Sprint(answers()); after != before {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}
}

func testSwappedForALink(t *testing.T) {
	for _, swapped := range []string{"/a/root/sub/f", "/a/root/sub", "/a/root", "/a"} {
		top := makeTree(t, "a/root/sub/f", "secret/a/root/sub/f", "here/")
		w := startIn(t, top+"/here", Config{Roots: []string{top + "/a/root"}})
		target, err := w.Resolve("sub/f")
		must.OK(t, err)
		must.OK(t, os.RemoveAll(top+swapped))
		must.Symlink(t, top+"/secret"+swapped, top+swapped)
		if _, err := w.open(target); fault.HintOf(err) != fault.OutsideWorkspace {
			t.Errorf("%s: got %v", swapped, err)
		}
		if _, err := w.OpenDir(spell(top, "$/a/root/sub")); swapped != "/a/root/sub/f" && fault.HintOf(err) != fault.OutsideWorkspace {
			t.Errorf("%s, for the directory: got %v", swapped, err)
		}
	}
}

func TestALinkMadeAfterResolvingLeadsNowhere(t *testing.T) { testSwappedForALink(t) }

// Whatever file the system finds for a path is served exactly if it is in the root.
func TestRandomPathsAgreeWithTheSystem(t *testing.T) {
	if onWindows {
		t.Skip("Windows takes .. away before it follows links")
	}
	served, refused := 0, 0
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		path := func(most int) string {
			words := []string{"..", "..", "..", ".", "in", "out", "d", "x", "y"}
			path := []string{".", ".", "$"}[random.IntN(3)]
			for range random.IntN(most) {
				path += "/" + words[random.IntN(len(words))]
			}
			return path
		}
		var names []string
		for _, dir := range []string{"", "in/", "in/d/", "out/", "out/d/"} {
			names = append(names, dir+"f", dir+"x -> "+path(3), dir+"y -> "+path(4))
		}
		top := makeTree(t, names...)
		w := startIn(t, top+"/in", Config{})
		for range 100 {
			path := spell(top, path(5)+"/f")
			content, err := os.ReadFile(path)
			switch got := outcome(t, w, path); {
			case err == nil && strings.HasPrefix(string(content), "in/"):
				if served++; got != string(content) {
					t.Errorf("seed %d, %s: got %s, want %s", seed, path, got, content)
				}
			case err == nil:
				if refused++; got != outside {
					t.Errorf("seed %d, %s: got %s", seed, path, got)
				}
			case got != outside && got != missing && !strings.HasPrefix(got, "in/"):
				t.Errorf("seed %d, %s: got %s", seed, path, got)
			}
		}
	}
	if served < 100 || refused < 100 {
		t.Errorf("only %d were served and %d refused", served, refused)
	}
}

func TestARootTypedInAnotherCase(t *testing.T) {
	top := makeTree(t, "Logs/App/f", "Logs/state/f", "here/")
	if !IsDir(top + "/LOGS") {
		// Here the two spellings are two directories, and the root is no way into the other.
		must.OK(t, os.MkdirAll(top+"/logs/App", 0o755))
		wantOutcomes(t, startIn(t, top+"/here", Config{Roots: []string{top + "/logs"}}), top, map[string]string{"$/Logs/App/f": outside})
		return
	}
	for _, current := range []string{"/here", "/Logs/App"} {
		w := startIn(t, top+current, Config{Roots: []string{top + "/LOGS"}, Hidden: []string{top + "/Logs/state"}})
		wantOutcomes(t, w, top, map[string]string{
			"$/Logs/App/f": "Logs/App/f", "$/logs/App/f": "Logs/App/f", "App/f": "Logs/App/f", "$/logs/state/f": outside, "$/LOGS/STATE/f": outside,
		})
	}
}

func TestAnOpenFileCanStillBeRotated(t *testing.T) {
	w := startIn(t, makeTree(t, "logs/a.log"), Config{})
	served, _, err := w.OpenPath("logs/a.log")
	must.OK(t, err)
	defer served.Close()
	stream := must.Get(osfile.OpenStream("logs/a.log"))
	defer stream.Close()
	must.OK(t, os.Rename("logs/a.log", "logs/a.log.1"))
	must.OK(t, os.WriteFile("logs/a.log", nil, 0o600))
	must.OK(t, os.Truncate("logs/a.log.1", 4))
	must.OK(t, os.Remove("logs/a.log.1"))
	if rest := string(must.Get(io.ReadAll(stream))); rest != "logs" {
		t.Errorf("read %q", rest)
	}
}
