package source

import (
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/rapidread/rapidread/internal/content/text"
	"github.com/rapidread/rapidread/internal/testutil/texttest"
)

// An archive is listed in one pass, and then its members are read in any order.
func TestAnnouncedSeeksDoNotDecodeFromTheStart(t *testing.T) {
	for name, c := range map[string]struct {
		spoolable    bool
		blocksPerHop int64
	}{"with a spool": {true, 0}, "without one": {false, 4}} {
		t.Run(name, func(t *testing.T) {
			shrink(t, 4<<10)
			want := texttest.Sample(60_000) // well past the head that the guess decompresses
			path, blocks := save(t, texttest.Gzip(want)), int64(len(want))/blockBytes+1
			if !c.spoolable {
				for _, variable := range []string{"TMPDIR", "TMP"} {
					t.Setenv(variable, filepath.Join(path, "none"))
				}
			}
			const hops = 100
			decoded := work(func() {
				x := open(t, path, Options{})
				x.WillSeek()
				readAll(t, x)
				random := rand.New(rand.NewPCG(1, 1))
				for range hops {
					wantAt(t, x, want, text.HeadBytes+random.IntN(len(want)-text.HeadBytes), 1)
				}
				wantAt(t, x, want, 10*int(blockBytes), 10)
				wantAt(t, x, want, len(want)-5, 10)
				if x.Seekable() != c.spoolable || x.Damage() != nil {
					t.Errorf("seekable: %t, damage: %v", x.Seekable(), x.Damage())
				}
			})
			if decoded > blocks+1+hops*c.blocksPerHop {
				t.Errorf("%d blocks were decoded, of %d", decoded, blocks)
			}
		})
	}
}
