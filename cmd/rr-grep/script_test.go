package main

// The scripts in testdata/scripts run rr-grep and rr-index as processes. They are testscript files
// with these further commands:
//
//	exits STATUS PROGRAM ARG...  exec, for a program that must end with that status
//	write FILE TEXT              write a text; both may have Go's escapes
//	count FILE N                 write a log of N numbered lines, a second apart
//	spoil GLOB                   invert the second half of each file, and keep its time
//	cluster                      start VictoriaLogs at $CLUSTER

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rapidread/rapidread/internal/cli/indexer"
	"github.com/rapidread/rapidread/internal/testutil/cluster"
	"github.com/rapidread/rapidread/internal/testutil/texttest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"rr-grep": main, "rr-index": func() { os.Exit(indexer.Main()) }})
}

func TestScripts(t *testing.T) {
	commands := map[string]func(*testscript.TestScript, bool, []string){}
	for name, run := range map[string]func(*testscript.TestScript, []string){
		"exits": exits, "write": write, "count": count, "spoil": spoil, "cluster": startCluster,
	} {
		commands[name] = func(ts *testscript.TestScript, negated bool, args []string) {
			if negated {
				ts.Fatalf("%s cannot be negated", name)
			}
			run(ts, args)
		}
	}
	testscript.Run(t, testscript.Params{
		Dir: "../../testdata/scripts", Cmds: commands, RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			home := t.TempDir()
			for _, name := range []string{"HOME", "USERPROFILE", "XDG_CACHE_HOME", "LocalAppData"} {
				env.Setenv(name, home)
			}
			env.Vars = append(env.Vars, "TZ=UTC", "TERM=xterm", "GORACE=atexit_sleep_ms=0")
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "root" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return os.Geteuid() == 0, nil
		},
	})
}

func exits(ts *testscript.TestScript, args []string) {
	status, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	if ts.Check(err); strconv.Itoa(status) != args[0] {
		ts.Fatalf("the status is %d, want %s", status, args[0])
	}
}

func write(ts *testscript.TestScript, args []string) {
	for i, arg := range args {
		var err error
		args[i], err = strconv.Unquote(`"` + arg + `"`)
		ts.Check(err)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(args[1]), 0o600))
}

func count(ts *testscript.TestScript, args []string) {
	lines, err := strconv.Atoi(args[1])
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), texttest.Sample(lines), 0o600))
}

func startCluster(ts *testscript.TestScript, _ []string) {
	c, err := cluster.Start(context.Background(), ts.MkAbs(".cluster"), "100y")
	ts.Check(err)
	ts.Defer(c.Stop)
	ts.Setenv("CLUSTER", c.URL)
}

func spoil(ts *testscript.TestScript, args []string) {
	paths, err := filepath.Glob(ts.MkAbs(args[0]))
	if ts.Check(err); len(paths) == 0 {
		ts.Fatalf("no file matches %s", args[0])
	}
	for _, path := range paths {
		info, err := os.Stat(path)
		ts.Check(err)
		content := []byte(ts.ReadFile(path))
		for i := len(content) / 2; i < len(content); i++ {
			content[i] ^= 0xff
		}
		ts.Check(os.WriteFile(path, content, 0o600))
		ts.Check(os.Chtimes(path, info.ModTime(), info.ModTime()))
	}
}
