package main

import (
	"io"
	"strings"
	"testing"
)

func TestMistakesAreNamedBeforeAnythingIsBuilt(t *testing.T) {
	for want, args := range map[string][]string{
		"matches no row":    {"--rows", "nothing"},
		"--cold: error":     {"--cold", "("},
		"--queries is 0":    {"growth", "--queries", "0"},
		"cannot write":      {"--json", "no/such/directory/run.json"},
		"must be positive":  {"--mib", "-1"},
		"has no program":    {"gate", "--bin", t.TempDir()},
		"--mib is 0":        {"demo", "--mib", "0"},
		"holds no results":  {"show", "main.go"},
		"see bench soak --": {"soak", "--forever"},
	} {
		cmd := newCommand()
		cmd.SetArgs(args)
		var progress strings.Builder
		cmd.SetOut(io.Discard)
		cmd.SetErr(&progress)
		if err := cmd.Execute(); err == nil || !strings.Contains(err.Error(), want) || progress.Len() > 0 {
			t.Errorf("%q: got %v after %q, want %q", args, err, progress.String(), want)
		}
	}
}

func TestCommandLineLeavesOutDirectories(t *testing.T) {
	cmd := newCommand()
	if err := cmd.ParseFlags([]string{"--mib=1,2", "--tree=/home/x/linux", "--rows=[a-z]|b", "--cold=", "--json=/x/y.json", "--dir=/x"}); err != nil {
		t.Fatal(err)
	}
	if got, want := commandLine(cmd), "go run ./bench --mib 1,2 --tree linux --rows '[a-z]|b' --cold ''"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestSpliceKeepsTheDocument(t *testing.T) {
	document := "above\n" + resultsBegin + "old\n" + resultsEnd + "\nbelow\n"
	if got := splice(document, "new\n"); got != strings.Replace(document, "old", "new", 1) {
		t.Errorf("got %q", got)
	}
	if got := splice("old\n", "new\n"); got != "new\n" {
		t.Errorf("got %q", got)
	}
}
