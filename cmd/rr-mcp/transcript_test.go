package main

// The transcripts in testdata/transcripts drive a real rr-mcp over stdio. They are testscript
// files with these further commands, in whose JSON ${NAME} stands for a variable:
//
//	serve FLAG...               start a server in the current directory, in place of the last
//	halt                        end it, and make its log the standard error
//	call TOOL ARGUMENTS         a call that must succeed; its cursor becomes $CURSOR
//	refuse HINT TOOL ARGUMENTS  a call that must fail with that reason_hint
//	ask METHOD                  any other request
//	want JSON                   what the last result must hold: see differs
//	keep NAME PATH              set a variable to a member of the last result
//	add NAME PATH               add such a member to a variable
//	repeat NAME COUNT TEXT      set a variable to copies of a text, with %d counting from 1
//	write FILE TEXT...          write texts, with Go's escapes; append adds them
//	gzip FILE [CUT]             compress a file in place, less its last CUT bytes
//	fifo FILE                   make a named pipe

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"rr-mcp": main}) }

// privateEnv keeps a server away from the user's own settings and indexes. It also keeps it to
// two cores, so that a scan outlasts a short deadline on any machine.
func privateEnv(home string) []string {
	cache := filepath.Join(home, "cache")
	return []string{
		"HOME=" + home, "USERPROFILE=" + home, "XDG_CACHE_HOME=" + cache, "LocalAppData=" + cache,
		"TZ=UTC", "GOMAXPROCS=2", "GORACE=atexit_sleep_ms=0",
	}
}

type transcript struct {
	server *client
	result gjson.Result
}

type transcriptKey struct{}

func TestTranscripts(t *testing.T) {
	commands := map[string]func(*testscript.TestScript, bool, []string){}
	for name, run := range map[string]func(*transcript, *testscript.TestScript, []string){
		"serve": (*transcript).serve, "halt": (*transcript).halt, "call": (*transcript).call, "refuse": (*transcript).refuse,
		"ask": (*transcript).ask, "want": (*transcript).want, "keep": (*transcript).keep, "add": (*transcript).add, "repeat": repeat,
		"write": writer(os.O_TRUNC), "append": writer(os.O_APPEND), "gzip": compress, "fifo": fifo,
	} {
		commands[name] = func(ts *testscript.TestScript, negated bool, args []string) {
			if negated {
				ts.Fatalf("%s cannot be negated", name)
			}
			run(ts.Value(transcriptKey{}).(*transcript), ts, args)
		}
	}
	testscript.Run(t, testscript.Params{
		Dir: "../../testdata/transcripts", Cmds: commands, RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			state := new(transcript)
			env.Values[transcriptKey{}] = state
			env.Vars = append(env.Vars, privateEnv(t.TempDir())...)
			env.Defer(func() {
				if state.server != nil && state.server.stop() != nil {
					t.Errorf("the server failed: %s", &state.server.log)
				}
			})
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

func (s *transcript) serve(ts *testscript.TestScript, flags []string) {
	if s.server != nil {
		s.halt(ts, nil)
	}
	env := privateEnv(ts.Getenv("HOME"))
	for _, name := range []string{"RR_WORKSPACE", "RR_STATE_DIR", "CLAUDE_PROJECT_DIR", "GOCOVERDIR", "SYSTEMROOT"} {
		env = append(env, name+"="+ts.Getenv(name))
	}
	var err error
	s.server, err = startServer(ts.MkAbs("."), env, flags...)
	ts.Check(err)
}

func (s *transcript) halt(ts *testscript.TestScript, _ []string) {
	server := s.server
	s.server = nil
	err := server.stop()
	fmt.Fprint(ts.Stderr(), &server.log)
	ts.Check(err)
}

var variable = regexp.MustCompile(`\$\{\w+\}`)

func expand(ts *testscript.TestScript, text string) string {
	return variable.ReplaceAllStringFunc(text, func(name string) string {
		quoted, _ := json.Marshal(ts.Getenv(strings.Trim(name, "${}")))
		return string(quoted[1 : len(quoted)-1])
	})
}

func (s *transcript) send(ts *testscript.TestScript, tool, arguments string) {
	var err error
	s.result, err = s.server.call(fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, tool, expand(ts, arguments)))
	ts.Check(err)
	fmt.Fprintf(ts.Stdout(), "%.4000s\n", s.result.Raw)
}

func (s *transcript) call(ts *testscript.TestScript, args []string) {
	s.send(ts, args[0], args[1])
	s.want(ts, []string{`{"ok":true}`})
	if cursor := s.result.Get("cursor").Str; cursor != "" {
		ts.Setenv("CURSOR", cursor)
	}
}

func (s *transcript) refuse(ts *testscript.TestScript, args []string) {
	s.send(ts, args[1], args[2])
	s.want(ts, []string{`{"reason_hint":"` + args[0] + `"}`})
}

func (s *transcript) ask(ts *testscript.TestScript, args []string) {
	answer, err := s.server.ask(`{"jsonrpc":"2.0","id":1,"method":"` + args[0] + `"}`)
	ts.Check(err)
	s.result = answer.Get("result")
}

func (s *transcript) want(ts *testscript.TestScript, args []string) {
	want := expand(ts, args[0])
	if !json.Valid([]byte(want)) {
		ts.Fatalf("not JSON: %s", want)
	}
	if difference := differs("result", s.result, gjson.Parse(want)); difference != "" {
		ts.Fatalf("%s", difference)
	}
}

func (s *transcript) keep(ts *testscript.TestScript, args []string) {
	value := s.result.Get(args[1])
	if !value.Exists() {
		ts.Fatalf("the result has no %s", args[1])
	}
	ts.Setenv(args[0], value.String())
}

func (s *transcript) add(ts *testscript.TestScript, args []string) {
	sum := gjson.Parse(ts.Getenv(args[0])).Int() + s.result.Get(args[1]).Int()
	ts.Setenv(args[0], strconv.FormatInt(sum, 10))
}

func unescape(ts *testscript.TestScript, text string) string {
	plain, err := strconv.Unquote(`"` + strings.NewReplacer(`"`, `\"`, "\n", `\n`).Replace(text) + `"`)
	ts.Check(err)
	return plain
}

func repeat(_ *transcript, ts *testscript.TestScript, args []string) {
	count, err := strconv.Atoi(args[1])
	ts.Check(err)
	var all strings.Builder
	text := unescape(ts, args[2])
	for i := range count {
		all.WriteString(strings.ReplaceAll(text, "%d", strconv.Itoa(i+1)))
	}
	ts.Setenv(args[0], all.String())
}

func writer(flag int) func(*transcript, *testscript.TestScript, []string) {
	return func(_ *transcript, ts *testscript.TestScript, args []string) {
		f, err := os.OpenFile(ts.MkAbs(args[0]), os.O_WRONLY|os.O_CREATE|flag, 0o600)
		ts.Check(err)
		defer f.Close()
		_, err = f.WriteString(unescape(ts, strings.Join(args[1:], "")))
		ts.Check(err)
	}
}

func compress(_ *transcript, ts *testscript.TestScript, args []string) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write([]byte(ts.ReadFile(args[0])))
	ts.Check(err)
	ts.Check(w.Close())
	if len(args) > 1 {
		cut, err := strconv.Atoi(args[1])
		ts.Check(err)
		packed.Truncate(packed.Len() - cut)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), packed.Bytes(), 0o600))
}

func fifo(_ *transcript, ts *testscript.TestScript, args []string) {
	ts.Check(exec.Command("mkfifo", ts.MkAbs(args[0])).Run())
}
