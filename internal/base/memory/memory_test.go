package memory

import (
	"runtime/debug"
	"testing"
)

func TestTheLimitFollowsWhatIsHeld(t *testing.T) {
	const mib = 1 << 20
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(123 * mib))
	want := func(limit int64) {
		t.Helper()
		if got := debug.SetMemoryLimit(-1); got != limit*mib {
			t.Errorf("the limit is %d MiB, want %d", got/mib, limit)
		}
	}
	t.Setenv("GOMEMLIMIT", "123MiB")
	Limit(200 * mib)
	Hold(400 * mib)
	want(123)

	t.Setenv("GOMEMLIMIT", "")
	Limit(200 * mib)
	want(936)
	Hold(-380 * mib)
	want(200)
	for range 212 {
		Hold(mib)
	}
	want(600)
}
