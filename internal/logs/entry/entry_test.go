package entry

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/logs/field"
	"github.com/rapidread/rapidread/internal/testutil/must"
)

func check(t *testing.T, name, text string, o Overrides, want ...string) {
	t.Helper()
	if got := describe(t, text, o); !slices.Equal(got, want) {
		t.Errorf("%s:\n%s\nwant:\n%s", name, strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

var place = regexp.MustCompile(`^\d+\+\d+ `)

func TestSamples(t *testing.T) {
	others := map[string][]string{
		"mysql-slow.log": {"1+5 14:04:58  ", "6+6 14:05:02  "},
		"iis.log":        {"5+1 14:05:02  10.0.0.5 POST /pay 500 3012"},
		"clock-only.log": {"1+1 23:59:58 INFO served order 1001", "2+1 2026-03-02 00:00:02 ERROR cannot charge order 1002"},
		"redis.log": {
			"1+1 14:04:58 NOTICE Ready to accept connections", "2+1 14:05:02 WARN Background saving error",
			"3+1 14:06:10 DEBUG 3 clients connected",
		},
	}
	story := []string{"14:04:58 INFO served order 1001", "14:05:02 ERROR cannot charge order 1002", "14:06:10 WARN slow answer for order 1003"}
	for _, path := range must.Get(filepath.Glob("testdata/*.*")) {
		name, text := filepath.Base(path), string(must.Get(os.ReadFile(path)))
		if want, ok := others[name]; ok {
			check(t, name, text, Overrides{}, want...)
			continue
		}
		got := describe(t, text, Overrides{})
		for i := range got {
			got[i] = place.ReplaceAllString(got[i], "")
		}
		if !slices.Equal(got, story) {
			t.Errorf("%s:\n%s", name, strings.Join(got, "\n"))
		}
		var whole []string
		eachInChunks(t, openText(t, text, Overrides{}), 64, func(e *Entry, _ int) {
			if text := string(e.Plain()); strings.Contains(text, "cannot charge") && strings.Contains(text, "Pay.<init>") {
				whole = append(whole, text)
			}
		})
		if len(whole) != 1 || strings.Contains(whole[0], "1001") || strings.Contains(whole[0], "1003") {
			t.Errorf("%s: the error is %q", name, whole)
		}
	}
}

// Two sources write traces at the same time, in each wrapper.
func TestEachWrappersSample(t *testing.T) {
	lines := []string{"ERROR cannot charge", "java.io.IOException: declined", "\tat shop.Pay.run(Pay.java:7)"}
	for _, w := range slices.Concat(labels, tags) {
		other := strings.NewReplacer("shop", "cart", "#12", "#13", "0|", "1|", "tests", "checks", "web.1", "web.2", "WEB/0", "WEB/1",
			" 01", " 02", "9f3a1c", "8e2b0d").Replace(w.sample)
		var text strings.Builder
		for _, line := range lines {
			text.WriteString(strings.Replace(w.sample, "TEXT", line, 1) + "\n" + strings.Replace(other, "TEXT", line, 1) + "\n")
		}
		clock := "-"
		if strings.Contains(w.sample, "14:05:02") {
			clock = "14:05:02"
		}
		check(t, w.name, text.String(), Overrides{}, "1+3 "+clock+" ERROR cannot charge", "2+3 "+clock+" ERROR cannot charge")
	}
}

func TestLevelsAndMessages(t *testing.T) {
	const iso, json = "2026-03-01 14:05:06 ", `{"time":"2026-03-01T14:05:06Z",`
	for line, want := range map[string]string{
		"2026-03-01 14:05:06,123 WARNING app: low":                          "WARN app: low",
		iso + "INFO the ERROR count is 0":                                   "INFO the ERROR count is 0",
		iso + "upstream returned ERROR again":                               " upstream returned ERROR again",
		iso + "there was no error today":                                    " there was no error today",
		iso + "alert rules loaded":                                          " alert rules loaded",
		iso + "setting level=debug":                                         " setting level=debug",
		iso + "GET /logs?level=error&a=1&b=2":                               " GET /logs?level=error&a=1&b=2",
		iso + `received {"level":"error"}`:                                  ` received {"level":"error"}`,
		iso + `{"level":"error","msg":"lost"}`:                              "ERROR lost",
		iso + "I am ready":                                                  " I am ready",
		iso + "[main] DEBUG o.e.App - ready":                                "DEBUG ready",
		iso + " INFO 1 --- [  main] o.e.App  : ready":                       "INFO ready",
		iso + "| WARNING | app.main:run:12 - low":                           "WARN low",
		iso + "UTC [7] FATAL:  no role":                                     "FATAL no role",
		"2026/03/01 14:05:06 [crit] 7#7: open() failed":                     "FATAL 7#7: open() failed",
		"[Sun Mar 01 14:05:06 2026] [core:notice] [pid 1] up":               "NOTICE up",
		"[2026-03-01 14:05:06] app.ERROR: failed":                           "ERROR failed",
		"[2026-03-01 14:05:06 +0000] [7] [INFO] up":                         "INFO up",
		"2026-03-01 14:05:06|Trace|entered":                                 "TRACE entered",
		"2026-03-01T14:05:06.0000000Z ##[error]failed":                      "ERROR failed",
		"[14:05:06 WRN] low":                                                "WARN low",
		"[14:05:06] [main/ERROR]: failed":                                   "ERROR failed",
		"\x1b[2m14:05:06\x1b[0m \x1b[31mERR\x1b[0m failed":                  "ERROR failed",
		"Mar  1 14:05:06 box sshd[41]: error: bad key":                      "ERROR bad key",
		"<11>Mar  1 14:05:06 box app: lost":                                 "ERROR lost",
		"W0301 14:05:06.000123 1 a.go:1] slow":                              "WARN slow",
		"03-01 14:05:06.811  1702  2395 E Net: down":                        "ERROR down",
		"E, [2026-03-01T14:05:06.5 #12] ERROR -- : failed":                  "ERROR failed",
		"ERROR 2026-03-01 14:05:06 failed":                                  "ERROR failed",
		"ERROR:root:failed":                                                 "ERROR root:failed",
		"panic: boom":                                                       "FATAL boom",
		`ts=2026-03-01T14:05:06Z err=ERROR level=debug msg="a b"`:           "DEBUG a b",
		`time=2026-03-01T14:05:06Z level=3 msg=x`:                           "ERROR x",
		`{"msg":"ERROR is a word","level":"info"}`:                          "INFO ERROR is a word",
		`{"level":50,"msg":"no time"}`:                                      " no time",
		`{"error":"none","info":1}`:                                         " ",
		json + `"msg":"ERROR is a word","stream":"stderr"}`:                 " ERROR is a word",
		json + `"msg":"x","payload":{"level":"error"}}`:                     " x",
		json + `"level":50,"msg":"x"}`:                                      "ERROR x",
		json + `"levelno":50,"msg":"x"}`:                                    "FATAL x",
		json + `"level":400,"level_name":"ERROR","message":"x"}`:            "ERROR x",
		json + `"priority":3,"msg":"x"}`:                                    " x",
		json + `"log":{"level":"warn"},"message":"x"}`:                      "WARN x",
		json + `"log.level": "WARN+2","message":"x"}`:                       "WARN x",
		json + `"message":"{\"level\":\"error\",\"msg\":\"x\"}"}`:           "ERROR x",
		`{"t":{"$date":"2026-03-01T14:05:06Z"},"s":"W","msg":"x"}`:          "WARN x",
		`{"_source":{"@timestamp":1772373906,"level":"E","msg":"x"}}`:       "ERROR x",
		`10.0.0.1 - - [01/Mar/2026:14:05:06 +0000] "GET /ERROR HTTP/1.1" 1`: ` "GET /ERROR HTTP/1.1" 1`,
	} {
		got := describe(t, line+"\n", Overrides{})
		if len(got) != 1 || !strings.HasSuffix(got[0], "14:05:06 "+want) && !strings.HasSuffix(got[0], "- "+want) {
			t.Errorf("%s\n = %q, want %q", line, got, want)
		}
	}
}

func TestWhichLinesMakeAnEntry(t *testing.T) {
	const cri, iso = "2026-03-01T14:05:06.000000000Z ", "2026-03-01 14:05:06 "
	for _, c := range []struct {
		name, text string
		want       []string
	}{
		{"lines under a time", "banner\n" + iso + "INFO a\nERROR quoted\n\n{\"id\":1}\n" + iso + "INFO b\n",
			[]string{"1+1 -  banner", "2+4 14:05:06 INFO a", "6+1 14:05:06 INFO b"}},
		{"text between JSON lines", `{"ts":1772373906,"msg":"a"}` + "\n\npanic: boom\n\ngoroutine 1 [running]:\n" + `{"msg":"b"}` + "\n",
			[]string{"1+1 14:05:06  a", "3+3 14:05:06 FATAL boom", "6+1 14:05:06  b"}},
		{"two streams", cri + "stderr P ER\n" + cri + "stdout F a\n" + cri + "stderr F ROR b\n" + cri + "stdout F c\n" + cri + "stderr F   d\n",
			[]string{"1+3 14:05:06 ERROR b", "2+1 14:05:06  a", "4+1 14:05:06  c"}},
		{"times inside a wrapper", cri + iso + "INFO a\n" + cri + "more\n" + cri + "WARN b\n" + cri + "other\n",
			[]string{"1+2 14:05:06 INFO a", "3+1 14:05:06 WARN b", "4+1 14:05:06  other"}},
		{"java.util.logging", "Mar 01, 2026 2:05:06 PM shop.App run\nSEVERE: a\n", []string{"1+2 14:05:06 ERROR a"}},
		{"a time on each line of a trace", "[2026-03-01T14:05:06.120Z] ERROR a\n[2026-03-01T14:05:06.120Z] Traceback (most recent call last):\n" +
			"[2026-03-01T14:05:06.120Z]   File \"a.py\"\n[2026-03-01T14:05:06.121Z]     run()\n[2026-03-01T14:05:06.121Z] KeyError: 1\n",
			[]string{"1+5 14:05:06 ERROR a"}},
		{"padded columns", iso + "   main a\n" + iso + "   main b\n" + iso + "shop.App: c\n",
			[]string{"1+1 14:05:06  main a", "2+1 14:05:06  main b", "3+1 14:05:06  c"}},
		{"a slow query in the same second", "# Time: 260301 14:05:06\n# User@Host: a\nSELECT 1;\n# User@Host: b\nSELECT 2;\n",
			[]string{"1+3 14:05:06  ", "4+2 14:05:06  # User@Host: b"}},
		{"text after an array", "[\n{\"time\":1772373906,\"msg\":\"a\"},\n{\"msg\":\"b\"}\n]\n" + iso + "ERROR c\n  d\n",
			[]string{"2+1 14:05:06  a", "3+1 14:05:06  b", "5+2 14:05:06 ERROR c"}},
		{"printed objects", "{\n \"ts\": 1772373906,\n \"msg\": \"a\"\n}\n{\n \"ts\": 1772373907,\n \"msg\": \"b\"\n}\n",
			[]string{"1+4 14:05:06  a", "5+4 14:05:07  b"}},
		{"a table under a title", "Export\n\nDate;Time;Level;Text\r\n15.03.2026;14:05:06;Warning;\"a \"\"b\"\"\r\n\"\r\n;;;\r\n15.03.2026;14:05:07;Info;c",
			[]string{"4+2 2026-03-15 14:05:06 WARN a \"b\"", "7+1 2026-03-15 14:05:07 INFO c"}},
		{"an order that shows late", iso + "INFO a\n" + strings.Repeat("\n", 2) + "03/04/2026 10:00:00 b\n13/04/2026 10:00:00 c\n",
			[]string{"1+3 14:05:06 INFO a", "4+1 2026-04-03 10:00:00  b", "5+1 2026-04-13 10:00:00  c"}},
	} {
		check(t, c.name, c.text, Overrides{}, c.want...)
	}
}

func TestOverrides(t *testing.T) {
	check(t, "fields", `{"time":1700000000,"a":{"at":"2026-03-01 14:05:06"},"level":"info","sev":4,"msg":"x"}`,
		Overrides{TimeField: "a.at", LevelField: "sev"}, "1+1 14:05:06 WARN x")
	check(t, "an order", "01/03/2026 14:05:06.5 INFO x\n  y\n", Overrides{TimeFormat: "%d/%m/%Y %T"}, "1+2 14:05:06 INFO x")
	check(t, "a day of the year", "job 2026.060-140506 WARN x\n", Overrides{TimeFormat: "%Y.%j-%H%M%S"}, "1+1 14:05:06 WARN x")
	check(t, "a column", "at,msg\n2026~03~01 14h05,x\n", Overrides{TimeField: "at", TimeFormat: "%Y~%m~%d %Hh%M"}, "2+1 14:05:00  x")
	for o, want := range map[Overrides]string{{TimeField: "when"}: `field "when"`, {TimeFormat: "%d~%m"}: `format "%d~%m"`} {
		_, _, err := openText(t, "2026-03-01 14:05:06 x\n", o).FirstTime(t.Context())
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: %v", o, err)
		}
	}
	if err := (Overrides{TimeFormat: "yyyy-MM-dd"}).Check(); err == nil || !strings.Contains(err.Error(), "strftime") {
		t.Errorf("another notation: %v", err)
	}
}

func TestFields(t *testing.T) {
	for _, c := range []struct{ text, name, want string }{
		{`{"log":"{\"stream\":\"in\"}\n","stream":"stdout","time":"2026-03-01T14:05:06Z"}`, "stream", "in"},
		{`{"log":"took=5\n","stream":"stdout","time":"2026-03-01T14:05:06Z"}`, "stream", "stdout"},
		{"2026-03-01T14:05:06Z stdout P {\"a\":{\"b\n2026-03-01T14:05:06Z stdout F \":7}}", "a.b", "7"},
		{"web-1 | 2026-03-01 14:05:06 INFO done\nweb-1 |   took=5", "took", "5"},
		{`{"result":{"_time":1772373906,"host":"web1"}}`, "host", "web1"},
		{`{"result":{"_time":1772373906,"_raw":"done took=5"}}`, "took", "5"},
		{`{"time":1772373906,"message":"done took=5"}`, "took", ""},
		{`{"time":1772373906,"host":"out","log":"{\"host\":\"in\"}\n"}`, "host", "in"},
		{`{"__REALTIME_TIMESTAMP":"1772373906000000","host":"out","MESSAGE":"at=info host=in"}`, "host", "in"},
		{`[{"time":1772373906,"host":"out","textPayload":"{ \"host\": \"in\" }"}]`, "host", "in"},
		{`{"time":1772373906,"host":"out","log":"moved to host=in"}`, "host", "out"},
		{`{"logRecords":[{"timeUnixNano":"1772373906000000000","attributes":[{"key":"a.b","value":{"intValue":"5"}}]}]}`, "a.b", "5"},
		{"time\tuser name\n2026-03-01 14:05:06\tann", "user name", "ann"},
		{"#Fields: date time a\n#Fields: date time b a\n2026-03-01 14:05:06 - 500", "a", "500"},
	} {
		finder, walked, count := field.NewFinder(c.name), "", 0
		eachInChunks(t, openText(t, c.text, Overrides{}), 16, func(e *Entry, _ int) {
			count++
			e.Walk(new(field.Walker), func(name []byte, v field.Value) {
				if string(name) == c.name && walked == "" {
					walked = v.String()
				}
			})
			e.Find(finder)
			if got := finder.Values[0].String(); got != c.want || walked != c.want {
				t.Errorf("%s\n has %s = %q, walked %q, want %q", c.text, c.name, got, walked, c.want)
			}
		})
		if count != 1 {
			t.Errorf("%s\n has %d entries", c.text, count)
		}
	}
}
