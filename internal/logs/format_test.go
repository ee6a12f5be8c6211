package logs

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
)

var sampleMtime = time.Date(2026, 11, 15, 0, 0, 0, 0, time.UTC)

// samples holds one line of each system's log, and its time. A stamp without a zone shows as Z.
var samples = []struct{ name, line, want string }{
	{"RFC 3339", "2026-03-01T14:05:06.789Z INFO ready", "2026-03-01T14:05:06.789Z"},
	{"offset", "2026-03-01T14:05:06.123456789+05:30 ready", "2026-03-01T14:05:06.123456789+05:30"},
	{"short offset", "2026-03-01 14:05:06-08 ready", "2026-03-01T14:05:06-08:00"},
	{"spaced offset", "2026-03-01 14:05:06.5 -0700 MST ready", "2026-03-01T14:05:06.5-07:00"},
	{"negative number", "2026-03-01 14:05:06 -12 degrees", "2026-03-01T14:05:06Z"},
	{"no seconds", "2026-03-01 14:05 ready", "2026-03-01T14:05:00Z"},
	{"basic ISO", "20260301T140506Z ready", "2026-03-01T14:05:06Z"},
	{"14 digits", "20260301140506 ready", "2026-03-01T14:05:06Z"},
	{"leap second", "2016-12-31T23:59:60Z tick", "2016-12-31T23:59:59Z"},
	{"Hadoop", "2026-03-01 14:05:06,978 INFO [main] org.example.App: ready", "2026-03-01T14:05:06.978Z"},
	{"Zookeeper", "2026-03-01 14:05:06,747 - INFO  [Peer[myid=1]/0:0:0:0:2181:Election@774] - ready", "2026-03-01T14:05:06.747Z"},
	{"Kafka", "[2026-03-01 14:05:06,001] INFO ready", "2026-03-01T14:05:06.001Z"},
	{"Windows CBS", "\uFEFF2026-03-01 14:05:06, Info                  CBS    Ready", "2026-03-01T14:05:06Z"},
	{"Go", "2026/03/01 14:05:06 ready", "2026-03-01T14:05:06Z"},
	{"nginx error", "2026/03/01 14:05:06 [error] 7#7: *1 open() failed", "2026-03-01T14:05:06Z"},
	{"gin", "[GIN] 2026/03/01 - 14:05:06 | 200 | 1ms", "2026-03-01T14:05:06Z"},
	{"klog", "E0301 14:05:06.000123       1 sync.go:12] failed", "2026-03-01T14:05:06.000123Z"},
	{"glog with year", "I20250301 14:05:06.000123 7 a.cc:1] ready", "2025-03-01T14:05:06.000123Z"},
	{"syslog", "Mar  1 14:05:06 pm-host sshd[41]: ready", "2026-03-01T14:05:06Z"},
	{"syslog last year", "Dec 10 06:55:46 lab sshd[41]: ready", "2025-12-10T06:55:46Z"},
	{"syslog priority", "<34>Mar  1 14:05:06 box su: ready", "2026-03-01T14:05:06Z"},
	{"RFC 5424", "<165>1 2026-03-01T14:05:06.003Z box app - - - ready", "2026-03-01T14:05:06.003Z"},
	{"journalctl", "Sun 2026-03-01 14:05:06 CET box app[1]: ready", "2026-03-01T14:05:06+01:00"},
	{"date", "Sat Mar  1 14:05:06 CST 2025 ready", "2025-03-01T14:05:06Z"},
	{"RFC 1123", "Sun, 01 Mar 2026 14:05:06 GMT ready", "2026-03-01T14:05:06Z"},
	{"access", `10.0.0.1 - ann [01/Mar/2026:14:05:06 -0700] "GET / HTTP/1.1" 200 1`, "2026-03-01T14:05:06-07:00"},
	{"access IPv6", `2001:db8::1 - - [01/Mar/2026:14:05:06 +0100] "GET / HTTP/1.1" 200 1`, "2026-03-01T14:05:06+01:00"},
	{"Apache error", "[Sat Mar 01 14:05:06.250000 2025] [core:error] [pid 1] failed", "2025-03-01T14:05:06.25Z"},
	{"Tomcat", "01-Mar-2026 14:05:06.123 INFO [main] ready", "2026-03-01T14:05:06.123Z"},
	{"java.util.logging", "Mar 01, 2026 2:05:06\u202fPM org.example.App main", "2026-03-01T14:05:06Z"},
	{"logcat", "03-01 14:05:06.811  1702  2395 D Windows: ready", "2026-03-01T14:05:06.811Z"},
	{"HDFS", "081109 203615 148 INFO dfs.DataNode: ready", "2008-11-09T20:36:15Z"},
	{"Spark", "17/06/09 20:10:40 INFO executor.Backend: ready", "2017-06-09T20:10:40Z"},
	{"recent Spark", "26/03/15 20:10:40 INFO Backend: ready", "2026-03-15T20:10:40Z"},
	{"BGL", "- 1117838570 2005.06.03 R01-M0-N1 2005-06-03-15.42.50.675872 RAS KERNEL INFO ready", "2005-06-03T22:42:50Z"},
	{"Thunderbird", "- 1131566461 2005.11.09 dn1 Nov 9 12:01:01 dn1/dn1 crond[2]: ready", "2005-11-09T20:01:01Z"},
	{"HealthApp", "20171223-22:15:29:606|Step_Counter|30002312|ready", "2017-12-23T22:15:29.606Z"},
	{"HealthApp unpadded", "20171224-1:2:5:78|Step_Counter|30002312|ready", "2017-12-24T01:02:05.078Z"},
	{"Proxifier", "[10.30 16:49:06] app.exe - proxy.example:5070 open", "2026-10-30T16:49:06Z"},
	{"OpenStack", "nova.log.1.2017-05-16_13:55:31 2017-05-16 00:00:00.008 25746 INFO nova.api ready", "2017-05-16T00:00:00.008Z"},
	{"PostgreSQL", "2026-03-01 14:05:06.123 PST [77] LOG:  ready", "2026-03-01T14:05:06.123-08:00"},
	{"PostgreSQL offset", "2026-03-01 14:05:06.123 +03 [77] LOG:  ready", "2026-03-01T14:05:06.123+03:00"},
	{"old MySQL", "260301  4:05:06 [Note] ready", "2026-03-01T04:05:06Z"},
	{"slow query", "# Time: 2026-03-01T14:05:06.000001Z", "2026-03-01T14:05:06.000001Z"},
	{"Redis", "1:M 01 Mar 2026 14:05:06.123 * Ready", "2026-03-01T14:05:06.123Z"},
	{"Ruby", "I, [2026-03-01T14:05:06.5 #12]  INFO -- : ready", "2026-03-01T14:05:06.5Z"},
	{"US", "3/15/2026 2:05:06 PM ready", "2026-03-15T14:05:06Z"},
	{"midnight", "2026-03-01 12:05:06 AM ready", "2026-03-01T00:05:06Z"},
	{"British", "15/03/26 14:05:06 ready", "2026-03-15T14:05:06Z"},
	{"German", "01.03.2026 14:05:06 bereit", "2026-03-01T14:05:06Z"},
	{"level", " INFO 2026-03-01 14:05:06 ready", "2026-03-01T14:05:06Z"},
	{"level and colon", "ERROR:root:2026-03-01 14:05:06 failed", "2026-03-01T14:05:06Z"},
	{"host", "alpha worker 2026-03-01 14:05:06 ready", "2026-03-01T14:05:06Z"},
	{"indented", "  2026-03-01T14:05:06Z  INFO app: ready", "2026-03-01T14:05:06Z"},
	{"compose", "\x1b[36mdb     |\x1b[0m 2026-03-01 14:05:06 ready", "2026-03-01T14:05:06Z"},
	{"kubectl", `[pod/web-5d9c/app] {"time":"2026-03-01T14:05:06Z"}`, "2026-03-01T14:05:06Z"},
	{"colour", "\x1b[2m2026-03-01T14:05:06Z\x1b[0m \x1b[32mINFO\x1b[0m ready", "2026-03-01T14:05:06Z"},
	{"colour within", "\x1b[90m2026-03-01\x1b[0m \x1b[32m14:05:06\x1b[2m.5\x1b[0m +01:00 ready", "2026-03-01T14:05:06.5+01:00"},
	{"coloured JSON", "\x1b[1m{\x1b[34m\"ts\"\x1b[0m:\x1b[32m\"2026-03-01T14:05:06Z\"\x1b[0m}", "2026-03-01T14:05:06Z"},
	{"two brackets", "[2026-03-01][14:05:06][INFO] ready", "2026-03-01T14:05:06Z"},
	{"two columns", `"2026-03-01","14:05:06","ready"`, "2026-03-01T14:05:06Z"},
	{"Chinese", "2026年3月1日 14:05:06 就绪", "2026-03-01T14:05:06Z"},
	{"zap's console", "1.7723739065e+09\tINFO\tsetup\tready", "2026-03-01T14:05:06.5Z"},
	{"audit", "type=SYSCALL msg=audit(1772373906.049:7): arch=c000003e", "2026-03-01T14:05:06.049Z"},
	{"log4j JSON", `{"instant":{"epochSecond":1772373906,"nanoOfSecond":5000000},"level":"INFO"}`, "2026-03-01T14:05:06.005Z"},
	{"JSON, month first", `{"Timestamp":"03/15/2026 14:05:06","Level":"Info"}`, "2026-03-15T14:05:06Z"},
	{"logfmt, day first", `level=info time="15/03/2026 14:05:06"`, "2026-03-15T14:05:06Z"},
	{"CSV", "17,2026-03-01 14:05:06,42,ready", "2026-03-01T14:05:06Z"},
	{"seconds", "1772373906.049 5006 10.0.0.1 TCP_MISS/200", "2026-03-01T14:05:06.049Z"},
	{"milliseconds", "[1772373906049] ready", "2026-03-01T14:05:06.049Z"},
	{"microseconds", "1772373906049001 ready", "2026-03-01T14:05:06.049001Z"},
	{"nanoseconds", "1772373906049001002 ready", "2026-03-01T14:05:06.049001002Z"},
	{"JSON", `{"ts":"2026-03-01T14:05:06.014Z","level":"info"}`, "2026-03-01T14:05:06.014Z"},
	{"JSON, time last", `{"log":"\"time\":\"2001-01-01T00:00:00Z\"","req":{"time":1600000000}, "time": "2026-03-01T14:05:06Z"}`, "2026-03-01T14:05:06Z"},
	{"JSON, two times", `{"created":"2001-01-01T00:00:00Z","@timestamp":"2026-03-01T14:05:06Z"}`, "2026-03-01T14:05:06Z"},
	{"pino", `{"level":30,"time":1772373906049,"pid":1}`, "2026-03-01T14:05:06.049Z"},
	{"zap", `{"level":"info","ts":1.7723739065e+09}`, "2026-03-01T14:05:06.5Z"},
	{"MongoDB", `{"t":{"$date":"2026-03-01T14:05:06.1+01:00"},"s":"I"}`, "2026-03-01T14:05:06.1+01:00"},
	{"journal export", `{"__REALTIME_TIMESTAMP" : "1772373906000001"}`, "2026-03-01T14:05:06.000001Z"},
	{"logfmt", `level=info msg="old time=2001-01-01T00:00:00Z" time="2026-03-01 14:05:06"`, "2026-03-01T14:05:06Z"},
	{"logfmt after level", "INFO app=web ts=1772373906 msg=ready", "2026-03-01T14:05:06Z"},
}

func mustDetect(t testing.TB, text string) Format {
	t.Helper()
	f, err := Detect([]byte(text))
	if err != nil {
		t.Fatalf("Detect(%.80q): %v", text, err)
	}
	return f
}

// timeOf formats a line's time, or returns "" if it has none.
func timeOf(f Format, line string) string {
	s, ok := f.Parse([]byte(line))
	if !ok {
		return ""
	}
	return Range{}.Clock(sampleMtime).Time(s).Format(time.RFC3339Nano)
}

var quotingLines = []string{
	"\tat org.example.App.run(App.java:12)",
	"java.time.DateTimeException: 2001-02-03 04:05:06 is too early",
	"Caused by: 2001-02-03T04:05:06Z",
	"the job last ran 2001-02-03 04:05:06 and failed",
	"    created: 2001-02-03 04:05:06",
	"valid until 2001-02-03T04:05:06Z",
	"order 1600000000 was lost",
}

func TestEachSystemsTime(t *testing.T) {
	for _, s := range samples {
		t.Run(s.name, func(t *testing.T) {
			for _, text := range []string{
				s.line + "\n" + s.line,
				"starting up\r\n" + strings.Repeat(s.line+"\r\n", 200),
				strings.Repeat(s.line+"\n"+s.line+"\n"+s.line+"\n"+strings.Join(quotingLines, "\n")+"\n", 9),
			} {
				f := mustDetect(t, text)
				if got := timeOf(f, s.line); got != s.want {
					t.Errorf("time = %q, want %q", got, s.want)
				}
				for _, line := range quotingLines {
					if got := timeOf(f, line); got != "" {
						t.Errorf("%q has time %s", line, got)
					}
				}
			}
		})
	}
}

func TestLinesOfAnotherKind(t *testing.T) {
	f := mustDetect(t, strings.Repeat("2026-03-01 14:05:06 ready\nbackup 2001-02-03 04:05:06 restored\n  2001-02-03 04:05:06\n", 20))
	for line, timed := range map[string]bool{
		`{"time":"2026-03-01T14:05:06Z","level":"info"}`:    true,
		"Mar  1 14:05:06 box app: ready":                    true,
		`{"timestamp":"2001-02-03T04:05:06Z","status":500}`: false,
		"backup 2001-02-03 04:05:06 restored":               false,
		"  2001-02-03 04:05:06":                             false,
		"1772373906 rows":                                   false,
		"2026-02-29 14:05:06 no such day":                   false,
		"2026-03-01 24:05:06 no such hour":                  false,
		"0001-01-01T00:00:00Z never set":                    false,
	} {
		if got := timeOf(f, line); (got != "") != timed {
			t.Errorf("%q has time %q, want timed = %t", line, got, timed)
		}
	}
}

func numbered(format string, first, step int) string {
	var b strings.Builder
	for i := range 50 {
		fmt.Fprintf(&b, format+"\n", first+i*step)
	}
	return b.String()
}

const sourceCode = "// Written 2026-03-01 14:05:06.\n#define LIMIT 1772373906\nint main(void)\n{\n\treturn run(\"2026-03-01 14:05:06\");\n}\n"

func TestDetectRefuses(t *testing.T) {
	const none, ambiguous = "no timestamps", "day and month"
	prose := strings.Repeat("Some words about the program.\n", 30)
	for _, c := range []struct{ name, text, want string }{
		{"empty", "", none},
		{"source code", strings.Repeat(sourceCode, 50), none},
		{"prose", "We met on 2026-03-01 14:05 and talked.\nIt ended at 2026-03-01 15:00.\n", none},
		{"a manual with examples", prose + "2026-03-01 14:05:06 ready\nINFO 2026-03-01 14:05:07 done\n" + prose, none},
		{"a mail header", "From: ann\nDate: Sun, 01 Mar 2026 14:05:06 GMT\nSubject: hello\n\n" + prose, none},
		{"a counter", numbered("%d item", 1_000_000_000, 1), none},
		{"scattered ids", numbered("%d item", 1_100_000_000, 19_999_999), none},
		{"labelled ids", numbered("order %d shipped", 1_700_000_000, 1), none},
		{"id fields", numbered(`{"id":%d,"msg":"x"}`, 1_700_000_000, 1), none},
		{"bare numbers", numbered("%d", 1_700_000_000, 1), none},
		{"clock without a level", numbered("14:05:%02d.123 ready", 0, 1), none},
		{"four-digit year", numbered("03/04/2026 14:05:%02d ready", 0, 1), ambiguous},
		{"two-digit year", numbered("03/04/26 14:05:%02d INFO app: ready", 0, 1), ambiguous},
		{"a field", numbered(`{"time":"03/04/2026 14:05:%02d"}`, 0, 1), ambiguous + ` can't be told apart in dates such as "03/04/2026"; leave out`},
		{"no year", numbered("[03.04 14:05:%02d] ready", 0, 1), ambiguous},
		{"days or months apart", "01/02/2026 10:00:00 a\n01/03/2026 10:00:00 b\n", ambiguous},
	} {
		_, err := Detect([]byte(c.text))
		if fault.HintOf(err) != fault.Time || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: error = %v, want %q", c.name, err, c.want)
		}
	}
}

func TestDetectWeighsTheWholeSample(t *testing.T) {
	const line = "03/04/2026 23:59:58 ready"
	early := strings.Repeat(line+"\n", 500)
	for _, c := range []struct{ name, text, want string }{
		{"a 13th day first", early + "13/04/2026 10:00:00 x\n", "2026-04-03T23:59:58Z"},
		{"a 13th day second", early + "03/13/2026 10:00:00 x\n", "2026-03-04T23:59:58Z"},
		{"midnight moves the first", early + "04/04/2026 00:00:01 x\n", "2026-04-03T23:59:58Z"},
		{"midnight moves the second", early + "03/05/2026 00:00:01 x\n", "2026-03-04T23:59:58Z"},
		{"a long banner", strings.Repeat("setting on\n", 900) + early + "03/13/2026 10:00:00 x\n", "2026-03-04T23:59:58Z"},
	} {
		if got := timeOf(mustDetect(t, c.text), line); got != c.want {
			t.Errorf("%s: time = %q, want %q", c.name, got, c.want)
		}
	}
}

// Indexes store these. If Parse changes, raise parserVersion and then update them.
func TestIDsArePinned(t *testing.T) {
	for line, want := range map[string]uint32{
		"2026-03-01T14:05:06Z ready":     0x0200_0000,
		`{"ts":"2026-03-01T14:05:06Z"}`:  0x0200_0010,
		"INFO 2026-03-01 14:05:06 ready": 0x0204_4001,
		"15/03/2026 14:05:06 ready":      0x1240_0080,
		"1772373906049 ready":            0x0200_0400,
	} {
		if got := mustDetect(t, line+"\n"+line).ID(); got != want {
			t.Errorf("ID for %q = %#x, want %#x", line, got, want)
		}
	}
}
