package entry

import (
	"slices"
	"strings"
	"testing"
)

var traces = map[string]string{
	"Java": `ERROR request failed
java.lang.IllegalStateException: closed
	at org.example.App.run(App.java:12)
	Suppressed: java.io.IOException: flush
		at org.example.Out.close(Out.java:3)
Caused by: org.example.Db$Gone: no connection since 2001-02-03 04:05:06
	at org.example.Db.get(Db.java:7)
	... 12 more`,
	"Java, uncaught": `Exception in thread "main" java.lang.NullPointerException
	at App.main(App.java:3)`,
	"Python": `ERROR:root:job failed
Traceback (most recent call last):
  File "job.py", line 3, in <module>
    run(x)
    ^^^^^^
KeyError: 'x'

During handling of the above exception, another exception occurred:

Traceback (most recent call last):
  File "job.py", line 5, in <module>
    raise Timeout()
requests.exceptions.Timeout`,
	"Python, a class of one's own": `ERROR:root:job failed
Traceback (most recent call last):
  File "job.py", line 5, in <module>
    raise NotFound("row 7")
NotFound: row 7`,
	"Go": `panic: runtime error: invalid memory address or nil pointer dereference
[signal SIGSEGV: segmentation violation code=0x1 addr=0x0 pc=0x47b2a0]

goroutine 7 [running]:
main.(*server).handle(0x0, {0x4b1, 0x2})
	/src/main.go:12 +0x1d
panic({0x4a0, 0x5c0})
	/go/src/runtime/panic.go:770 +0x132
created by main.main in goroutine 1
	/src/main.go:30 +0x25

goroutine 1 [chan receive]:
main.main()
	/src/main.go:31 +0x30
exit status 2`,
	"Node": `/app/index.js:3
    throw new TypeError('bad');
    ^

TypeError [ERR_INVALID_ARG_TYPE]: bad
    at run (/app/index.js:3:11)
    at node:internal/main/run_main_module:28:49 {
  code: 'ERR_INVALID_ARG_TYPE'
}`,
	"Node, logged": `Error: connect ECONNREFUSED 127.0.0.1:5432
    at TCPConnectWrap.afterConnect [as oncomplete] (node:net:1555:16)`,
	".NET": `ERROR could not read
System.InvalidOperationException: outer
 ---> System.IO.IOException: inner
   at App.Read() in C:\App.cs:line 9
--- End of stack trace from previous location ---
   at App.Main()`,
	"a printed value": "config: {\n  \"a\": [\n    1\n  ]\n}",
	"colour":          "\x1b[31mError: boom\x1b[39m\n\x1b[90m    at run (/app/index.js:3:11)\x1b[39m",
}

func TestTracesComeBackWhole(t *testing.T) {
	const stamp = "2026-03-01 14:05:06 "
	for name, trace := range traces {
		for _, want := range [][]string{
			{"listening on :80", trace, "INFO served (cached)", "stopping"},
			{trace, "Warning: disk is nearly full"},
			{trace, trace},
			{stamp + "up", stamp + trace, stamp + trace, stamp + "down"},
		} {
			for _, wrapper := range []string{"", "web-1  | ", "2026-03-01T14:05:06.000000000Z stderr F ", "Mar  1 14:05:06 box app[1]: "} {
				var got []string
				text := wrapper + strings.ReplaceAll(strings.Join(want, "\n"), "\n", "\n"+wrapper)
				eachInChunks(t, openText(t, text, Overrides{}), 200, func(e *Entry, _ int) {
					got = append(got, strings.ReplaceAll("\n"+string(e.Text()), "\n"+wrapper, "\n")[1:])
				})
				if !slices.Equal(got, want) {
					t.Errorf("%s in %q: entries = %q, want %q", name, wrapper, got, want)
				}
			}
		}
	}
}
