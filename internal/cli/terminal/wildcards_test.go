package terminal

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/testutil/must"
)

func TestWildcardsAreExpandedWhereNoShellDoes(t *testing.T) {
	t.Chdir(t.TempDir())
	must.OK(t, os.Mkdir("[id]", 0o700))
	for _, name := range []string{"a.log", "B.LOG", "c.txt", "[id]/d.log"} {
		must.OK(t, os.WriteFile(name, nil, 0o600))
	}
	for given, want := range map[string]string{
		"*.log c.txt": "B.LOG a.log c.txt", "?.txt": "c.txt", "[id]/*.log": "[id]/d.log", "*/d.log": "[id]/d.log", "*.gz -": "*.gz -",
	} {
		if runtime.GOOS != "windows" {
			want = given
		}
		if got := ExpandWildcards(strings.Fields(given)); !slices.Equal(got, strings.Fields(filepath.FromSlash(want))) {
			t.Errorf("%s: got %q", given, got)
		}
	}
}
