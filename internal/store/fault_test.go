package store_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/store"
	"github.com/rapidread/rapidread/internal/testutil/must"
)

func TestEachStepOfABuildMayFail(t *testing.T) {
	s := newSite(t)
	writeMixed("tree")
	for step := 1; ; step++ {
		indexes := s.open(store.Options{StateDir: s.state})
		must.Get(indexes.Remove("tree"))
		disk := indexes.UseDisk(step)
		_, err := indexes.Build(t.Context(), "tree", nil)
		if !disk.Failed() {
			if step < 30 || err != nil {
				t.Fatalf("a build has only %d steps: %v", step, err)
			}
			return
		}
		if !errors.Is(err, syscall.ENOSPC) {
			t.Fatalf("step %d: got %v, want the disk's failure", step, err)
		}
		s.hasNoLitter()
		for _, line := range []int{1, 499, 600, 899} {
			s.findsLine(indexes, "tree", line)
		}
		if status := must.Get(indexes.Build(t.Context(), "tree", nil)); status.State != "full" {
			t.Fatalf("step %d: the next build left %+v", step, status)
		}
	}
}

// builderVariable makes the test binary a builder, with that state directory.
const builderVariable = "RR_TEST_BUILDER"

func buildUntilKilled(state string) {
	tuning.Shrink(smallBlocks)
	indexes := must.Get(store.Open(store.Options{StateDir: state}))
	fmt.Println("building")
	for {
		must.Get(indexes.Build(context.Background(), "tree", nil))
		must.Get(indexes.Remove("tree"))
	}
}

func rounds(full int) int {
	if testing.Short() {
		return full / 4
	}
	return full
}

func TestKilledBuilds(t *testing.T) {
	s := newSite(t)
	writeMixed("tree")
	s.build("tree")
	must.Get(s.Remove("tree"))
	began := time.Now()
	s.build("tree")
	rng, buildTime, states := rand.New(rand.NewPCG(1, 2)), min(time.Since(began), 20*time.Millisecond), map[string]int{}
	for kill := range rounds(200) {
		builder := exec.Command(must.Get(os.Executable()))
		builder.Env, builder.Stderr = append(os.Environ(), builderVariable+"="+s.state), os.Stderr
		started := must.Get(builder.StdoutPipe())
		check(builder.Start())
		must.Get(bufio.NewReader(started).ReadString('\n'))
		time.Sleep(time.Duration(rng.Int64N(int64(buildTime) + 1)))
		check(builder.Process.Kill())
		if _ = builder.Wait(); builder.ProcessState.ExitCode() == 2 {
			t.Fatal("the builder panicked")
		}
		if states[s.stateOf(s.Store, "tree")]++; states["partial"] == 0 {
			buildTime += 5 * time.Millisecond // the machine is busier than it was
		}
		s.findsLine(s.Store, "tree", rng.IntN(mixedLines))
		if _, err := s.Verify(t.Context(), "tree", nil); err != nil {
			t.Fatalf("kill %d: %v", kill, err)
		}
	}
	if states["partial"] == 0 {
		t.Errorf("no kill came in mid-build: %v", states)
	}
	s.build("tree")
	s.hasNoLitter()
}

func damage(rng *rand.Rand, path string, content []byte) {
	content = slices.Clone(content)
	at := rng.IntN(len(content))
	switch rng.IntN(8) {
	case 0:
		check(os.Remove(path))
		return
	case 1, 2:
		content = content[:at]
	case 3:
		clear(content[at:min(at+4096, len(content))])
		content[at] ^= 0x55
	case 4:
		content = slices.Delete(content, at, at+1)
	default:
		content[at] ^= 1 << rng.IntN(8)
	}
	check(os.WriteFile(path, content, 0o600))
}

func TestDamagedIndexes(t *testing.T) {
	s := newSite(t)
	writeMixed("tree")
	s.build("tree")
	paths, sound := slices.Concat(files(s.state, ".seg"), files(s.state, ".copy"), files(s.state, "manifest")), map[string][]byte{}
	for _, path := range paths {
		sound[path] = must.Get(os.ReadFile(path))
	}
	rng := rand.New(rand.NewPCG(3, 4))
	for round := range rounds(1000) {
		indexes := must.Get(store.Open(store.Options{StateDir: s.state}))
		if round%2 == 0 { // the damage comes while the index is open
			s.findsLine(indexes, "tree", rng.IntN(mixedLines))
		}
		path := paths[rng.IntN(len(paths))]
		damage(rng, path, sound[path])
		s.findsLine(indexes, "tree", rng.IntN(mixedLines))
		check(indexes.Close())
		if round%20 == 0 {
			fresh := s.open(store.Options{StateDir: s.state})
			if status, err := fresh.Verify(t.Context(), "tree", nil); status.State == "full" || err != nil && !errors.Is(err, store.ErrInvalid) {
				t.Fatalf("damage to %s went unnoticed: %+v, %v", path, status, err)
			}
		}
		for _, other := range paths {
			if _, err := os.Stat(other); err != nil || other == path {
				check(os.WriteFile(other, sound[other], 0o600))
			}
		}
	}
}

func TestDamagedIndexIsRebuiltBehindSearches(t *testing.T) {
	s := newSite(t)
	write("a.log", logText(0, 500))
	s.build("a.log")
	check(os.Truncate(files(s.state, ".seg")[0], 100))
	auto := s.open(store.Options{StateDir: s.state, Auto: true})
	s.findsLine(auto, "a.log", 3)
	s.await(auto, "a.log", "full")
	check(auto.Close())
	s.hasNoLitter()
}
