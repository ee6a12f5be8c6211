package must

import (
	"os"
	"testing"

	"go.uber.org/goleak"
)

// RunIsolated runs a package's tests away from the user's home, cache and state directories, fails
// them if a goroutine outlives them, and exits.
func RunIsolated(m *testing.M) {
	home := Get(os.MkdirTemp("", "home"))
	for _, name := range []string{"HOME", "USERPROFILE", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "LocalAppData"} {
		Get(name, os.Setenv(name, home))
	}
	Get(home, os.Unsetenv("RR_STATE_DIR"))
	goleak.VerifyTestMain(m, goleak.Cleanup(func(status int) {
		os.Exit(Get(status, os.RemoveAll(home)))
	}))
}
