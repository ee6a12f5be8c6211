package product

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestARecordedCommitThatIsGoneGivesWayToTheFilesOwn(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	run := func(args ...string) string {
		t.Helper()
		settings := strings.Fields("-c user.name=test -c user.email=test@example.com -c commit.gpgsign=false")
		out, err := exec.CommandContext(t.Context(), "git", append(settings, args...)...).CombinedOutput()
		if err != nil {
			t.Fatalf("git %s: %v\n%s", args, err, out)
		}
		return strings.TrimSpace(string(out))
	}
	commit := func(file, content string) string {
		t.Helper()
		if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		run("add", file)
		run("commit", "-m", file)
		return run("rev-parse", "HEAD")
	}
	origin, clone := t.TempDir(), t.TempDir()
	t.Chdir(origin)
	run("init")
	first, recording := commit("go.mod", "module "+module+"\n"), commit("baseline.json", "{}")
	commit("later", "")

	gone := strings.Repeat("1", 40)
	for revision, want := range map[string]string{first: first, gone: recording} {
		if got, err := RecordedCommit(t.Context(), revision, "baseline.json"); got != want || err != nil {
			t.Errorf("%s: got %s, %v; want %s", revision, got, err, want)
		}
	}

	// In a shallow clone HEAD seems to have changed every file, and would be compared with itself.
	run("clone", "--no-local", "--depth=1", origin, clone)
	t.Chdir(clone)
	if got, err := RecordedCommit(t.Context(), first, "baseline.json"); err == nil || !strings.Contains(err.Error(), "--unshallow") {
		t.Errorf("in a shallow clone: got %s, %v", got, err)
	}
}
