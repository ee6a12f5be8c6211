package text_test

import (
	"bytes"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/content/text"
	"github.com/rapidread/rapidread/internal/testutil/must"
)

func TestXZFiltersAreUndoneOrNamed(t *testing.T) {
	if _, err := exec.LookPath("xz"); err != nil {
		t.Skip("the xz command writes this test's input")
	}
	// These bytes make every kind of branch, and every way for two of them to overlap.
	random, want := rand.New(rand.NewPCG(1, 1)), make([]byte, 60<<10)
	for i := range want {
		want[i] = "\xe8\xe9\x00\xff\x01\xfe\x7fa"[random.IntN(8)]
	}
	compress := func(filters string) []byte {
		command := exec.Command("xz", strings.Fields(filters+" --lzma2=preset=0 -T1 --block-size=50001")...)
		command.Stdin = bytes.NewReader(want)
		return must.Get(command.Output())
	}
	for _, filters := range []string{"--x86", "--x86=start=16711000", "--delta", "--delta=dist=256", "--x86 --delta=dist=3"} {
		if got, damage := unpack(t, compress(filters), text.XZ); got != string(want) || damage != "" {
			t.Errorf("%s: got %d bytes, %q", filters, len(got), damage)
		}
	}
	_, damage := unpack(t, compress("--arm"), text.XZ)
	const message = "a.xz is compressed with xz's BCJ filter for ARM, which is not supported; decompress it first with xz -d"
	if got := text.Damaged("a.xz", damage).Error(); got != message {
		t.Errorf("got %q", got)
	}
}
