package grep

import (
	"os"
	"testing"

	"github.com/rapidread/rapidread/internal/testutil/must"
)

func TestAWildcardNamesFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"a.log", "b.log", "c.txt"} {
		must.OK(t, os.WriteFile(name, []byte("ERROR x\n"), 0o600))
	}
	for _, args := range [][]string{{"x", "*.log"}, {"--level", "error", "*.log"}} {
		if got := printed(t, nil, append(args, "--no-index")...); got != "a.log:1:ERROR x\nb.log:1:ERROR x\n" {
			t.Errorf("%q: got %q", args, got)
		}
	}
}
