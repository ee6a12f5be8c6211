package grouping

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rapidread/rapidread/internal/testutil/must"
)

func TestOnlyWholeGroupsCount(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "a.log")
	must.OK(t, os.WriteFile(path, []byte("served 1\nserved 2\nqueued 1\nqueued 2\nleft\n"), 0o600))
	must.OK(t, os.WriteFile(path+labelsSuffix, []byte("LineId,EventId\n1,A\n2,A\n3,B\n4,C\n5,C\n"), 0o600))
	if got, want := must.Get(Measure(t.Context(), dir))[0], (Score{path, 5, 3, 3, 0.4}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if _, err := Measure(t.Context(), t.TempDir()); err == nil {
		t.Error("a directory without labels gave no error")
	}
}
