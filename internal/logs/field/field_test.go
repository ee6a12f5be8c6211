package field

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

const (
	combined = `10.0.0.7 - ann [01/Mar/2026:14:05:02 +0000] "GET /cart?id=7&user=x&rt=9 HTTP/1.1" 502 - "-" "curl/8 \"x\"" rt=0.25`
	nested   = `{"ts":"2026-03-01T14:05:02.123Z","level":"info","service":"checkout","msg":"request done","trace_id":"9f3a1c77aa01bb02",` +
		`"req":{"method":"GET","route":"/cart","ip":"10.0.0.7"},"res":{"status":200,"bytes":5120},"user":{"id":1234,"plan":"pro"},"took":12.5}`
	logfmt = `ts=2026-03-01T14:05:02.123Z level=info service=checkout msg="request done" trace_id=9f3a1c77aa01bb02 method=GET route=/cart ` +
		`ip=10.0.0.7 status=200 bytes=5120 user=1234 plan=pro took=12.5`
)

func TestLine(t *testing.T) {
	const absent = "(absent)"
	for _, c := range []struct {
		line   string
		syntax Syntax
		want   map[string]string
	}{
		{nested, JSONLine, map[string]string{"req.route": "/cart", "took": "12.5", "route": absent, "res": `{"status":200,"bytes":5120}`}},
		{`{"a.b":1,"a":{"b":2}}`, JSONLine, map[string]string{"a.b": "1"}},
		{`{"a.b":null,"a":{"b":2}}`, JSONLine, map[string]string{"a.b": "2"}},
		{`{"a":{"b":1},"a":{"c":2},"d":1,"d":null}`, JSONLine, map[string]string{"a.b": absent, "a.c": "2", "d": absent}},
		{` { "\u0061" : "x\ty\ud83d\ude00" , "n":NaN, "m":"b=1"}`, JSONLine, map[string]string{"a": "x\ty😀", "n": "NaN", "b": absent}},
		{`{"x\"a":1,"l":[{"a":2}]} {"a":3}`, JSONLine, map[string]string{"a": absent, "l.a": absent, "l": `[{"a":2}]`}},
		{`{"a":1,"m":"cut b=2`, MalformedLine, map[string]string{"a": absent, "b": "2"}},
		{`{"a":[1}]`, MalformedLine, map[string]string{"a": absent}},
		{`{"b":` + strings.Repeat(`[{"b":`, 50) + "1" + strings.Repeat("}]", 50) + `,"a":2}`, JSONLine, map[string]string{"a": "2"}},
		{logfmt, TextLine, map[string]string{"msg": "request done", "took": "12.5", "id": absent}},
		{`msg="got status=500 \"x\"" url=/a?b=1&c=2 e= l=a,b l=z`, TextLine, map[string]string{"status": absent, "url": "/a?b=1&c=2", "c": absent, "e": "", "l": "a,b"}},
		{`INFO done (took=5ms, user='a b') [id=7] x=1;y=f(2) --flag=on GET /p?q=1&r=2`, TextLine,
			map[string]string{"took": "5ms", "user": "a b", "id": "7", "x": "1", "y": "f(2)", "flag": "on", "q": "1", "r": "2"}},
		{`INFO a=1 done {"req":{"id":7},"m":"z=1"} b={"c": 2}`, TextLine, map[string]string{"a": "1", "req.id": "7", "z": absent, "b.c": "2"}},
		{combined, AccessLine, map[string]string{
			"client": "10.0.0.7", "user": "ann", "method": "GET", "path": "/cart", "query": "id=7&user=x&rt=9", "protocol": "HTTP/1.1",
			"status": "502", "bytes": absent, "referer": absent, "agent": `curl/8 "x"`, "id": "7", "rt": "0.25",
		}},
		{`shop:443 ::1 - - [01/Mar/2026:14:05:02 +0000] "\x16\x03" 400 0`, AccessLine, map[string]string{"client": "::1", "user": absent, "path": absent, "bytes": "0"}},
	} {
		visited := map[string]string{}
		if got := new(Walker).Line([]byte(c.line), func(name []byte, v Value) { visited[string(name)] = v.String() }); got != c.syntax {
			t.Errorf("%s: walked as %d, want %d", c.line, got, c.syntax)
		}
		for name, want := range c.want {
			f := NewFinder(name)
			syntax, got := f.Line([]byte(c.line)), absent
			if f.Values[0].Present() {
				got = f.Values[0].String()
			}
			if got != want || syntax != c.syntax {
				t.Errorf("%s: %s is %q in syntax %d, want %q in %d", c.line, name, got, syntax, want, c.syntax)
			}
			if _, ok := visited[name]; !ok && want != absent && f.Values[0].Kind != Object {
				t.Errorf("%s: %s was not visited", c.line, name)
			}
		}
	}
}

func TestFindingAllocatesNothing(t *testing.T) {
	f := NewFinder("req.route", "status", "took", "a")
	var w Walker
	for _, line := range [][]byte{[]byte(nested), []byte(logfmt), []byte(combined), []byte(`{"\u0061":"1\u00b5s","a":"2\u00b5s"}`)} {
		if n := testing.AllocsPerRun(100, func() {
			f.Reset()
			f.Line(line)
			w.Line(line, func(_ []byte, v Value) { v.Number() })
		}); n > 0 {
			t.Errorf("%s: %v allocations", line, n)
		}
	}
}

var testNames = []string{"a", "b", "a.b", "a.b.c", "b.a", "long_name_of_a_key", "a.long_name_of_a_key", "é", "a/b"}

func decode(text []byte) (value any, err error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	err = decoder.Decode(&value)
	return value, err
}

func naiveLookup(object map[string]any, path string) any {
	if value := object[path]; value != nil {
		return value
	}
	for i := len(path) - 1; i >= 0; i-- {
		if inner, ok := object[path[:i]].(map[string]any); ok && path[i] == '.' {
			if value := naiveLookup(inner, path[i+1:]); value != nil {
				return value
			}
		}
	}
	return nil
}

// checkLine compares a Finder with encoding/json, and its quick way through pairs with the slow one.
func checkLine(t *testing.T, line []byte, names []string) {
	quick, slow := NewFinder(names...), NewFinder(names...)
	quick.Pairs(line)
	slow.findPairs(line, false)
	if !reflect.DeepEqual(quick.Values, slow.Values) {
		t.Fatalf("pairs %q of %q: got %q, want %q", names, line, quick.Values, slow.Values)
	}
	quick.Reset()
	syntax := quick.Line(line)
	if walked := new(Walker).Line(line, func(_ []byte, v Value) { v.Number() }); walked != syntax {
		t.Fatalf("%q: found as %d, walked as %d", line, syntax, walked)
	}
	if !json.Valid(line) || !utf8.Valid(line) {
		return
	}
	decoded, _ := decode(line)
	object, ok := decoded.(map[string]any)
	if ok != (syntax == JSONLine) {
		t.Fatalf("%q: read as %d", line, syntax)
	}
	for i, v := range quick.Values {
		var got any
		if v.IsString() {
			got = v.String()
		} else if v.Present() {
			got, _ = decode(v.Raw)
		}
		if want := naiveLookup(object, names[i]); ok && !reflect.DeepEqual(got, want) {
			t.Fatalf("%s of %s: got %#v, want %#v", names[i], line, got, want)
		}
	}
}

func randomJSON(rng *rand.Rand, depth int) string {
	pick := func(options ...string) string { return options[rng.IntN(len(options))] }
	kind := rng.IntN(4)
	if depth == 0 {
		kind = 0
	}
	if kind > 1 || depth > 3 {
		return pick("null", "true", "-1.5e3", "7", `""`, `"\\"`, `"a\":{[\n"`, `"\ud83d"`, `"`+strings.Repeat("x", rng.IntN(200))+`"`)
	}
	var parts []string
	for range rng.IntN(5) {
		part := pick("", "", " ") + randomJSON(rng, depth+1)
		if kind == 0 {
			key := pick("a", "a", "b", "b", "c", "a.b", "b.c", "xa", "", "é", "long_name_of_a_key", "some_name_of_a_key", pick("z", "z", `\u0061`, `x\"a`, `a\/b`))
			part = `"` + key + `"` + pick(":", ":", ":", " :") + part
		}
		parts = append(parts, part)
	}
	return fmt.Sprintf([]string{"{%s}", "[%s]"}[kind], strings.Join(parts, ","))
}

func TestFinderAgreesWithNaiveReaders(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	words := strings.Split(`a= b= a= a.b= x= = " " ' \ , & ? -a ( ) {"b":1} value`, " ")
	for range 1500 {
		names := slices.DeleteFunc(slices.Clone(testNames), func(string) bool { return rng.IntN(2) == 0 })
		checkLine(t, []byte(randomJSON(rng, 0)), names)
		var line []byte
		for range rng.IntN(40) {
			line = append(append(line, words[rng.IntN(len(words))]...), " "[:rng.IntN(2)]...)
		}
		checkLine(t, line, names)
	}
}

// checkLayouts has a Finder learn the layout of one line, and compares what it then finds in another
// with what a new one does. It reports whether the layout fitted.
func checkLayouts(t *testing.T, first, second []byte, names []string) (fitted bool) {
	for _, spare := range []int{0, 64} { // the vector kernel needs room past a line
		taught, fresh := NewFinder(names...), NewFinder(names...)
		for range learnEvery {
			taught.Reset()
			taught.Line(first)
		}
		line := append(slices.Clone(second), strings.Repeat(`" ,`, 30)...)[: len(second) : len(second)+spare]
		taught.Reset()
		got, want := taught.Line(line), fresh.Line(line)
		if got != want || !reflect.DeepEqual(taught.Values, fresh.Values) {
			t.Fatalf("%q of %q after %q: got %q in syntax %d, want %q in %d", names, line, first, taught.Values, got, fresh.Values, want)
		}
		fitted = slices.ContainsFunc(slices.Concat(taught.jsonLayouts.known, taught.pairLayouts.known), func(l *layout) bool { return l.fits > 0 })
	}
	return fitted
}

func TestALayoutChangesNoValue(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 1))
	words := strings.Split(`a= b= a= a.b= x= = " " ' \ , & ? -a ( ) {"b":1} value 7 a="x"`, " ")
	changes := []string{"", "x", "null", "9", `\"`, `\\`, `\`, `"`, "'", " ", "=", ",", "{", "]", ":", "é", strings.Repeat("y", 70)}
	fitted := 0
	for round := range 6000 {
		var first []byte
		if round%2 == 0 {
			first = []byte(randomJSON(rng, 0))
		}
		for range round % 2 * rng.IntN(12) {
			first = append(append(first, words[rng.IntN(len(words))]...), " "[:rng.IntN(2)]...)
		}
		from := rng.IntN(len(first) + 1)
		second := slices.Concat(first[:from], []byte(changes[rng.IntN(len(changes))]), first[min(from+rng.IntN(5), len(first)):])
		if checkLayouts(t, first, second, slices.DeleteFunc(slices.Clone(testNames), func(string) bool { return rng.IntN(2) == 0 })) {
			fitted++
		}
	}
	if fitted < 300 {
		t.Errorf("only %d lines fitted a layout", fitted)
	}
}

func FuzzLayouts(f *testing.F) {
	for _, line := range []string{nested, logfmt, `{"a":{"b":"x"},"a.b":1,"b":null}`, `12:00 INFO a="x y" b=1,a.b=2`} {
		f.Add([]byte(line), uint16(9), uint8(1), []byte("x"))
	}
	f.Add([]byte("{\"a\"\x00:1}"), uint16(2), uint8(1), []byte("x")) // a control byte is no white space, so "a" is no key
	f.Fuzz(func(t *testing.T, first []byte, at uint16, dropped uint8, added []byte) {
		from := min(int(at), len(first))
		checkLayouts(t, first, slices.Concat(first[:from], added, first[min(from+int(dropped), len(first)):]), append([]string{"req.route", "took"}, testNames...))
	})
}

func TestShortNumbersAreReadAsLongOnesAre(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 1))
	for range 50_000 {
		text := make([]byte, 16)
		for i := range text {
			text[i] = "0123456789012345678901234567..-/: s\xb5"[rng.IntN(36)]
		}
		text = text[:rng.IntN(10)]
		got, ok := ParseNumber(text)
		if want, wantOK := parseQuantity(text); got != want || ok != wantOK {
			t.Fatalf("%q is %+v, %t; want %+v, %t", text, got, ok, want, wantOK)
		}
	}
}

func FuzzFinder(f *testing.F) {
	for _, line := range []string{nested, logfmt, combined, `{"a":{"b":{"c":"\u00e9"}},"a.b":[1,{}],"b":null}`} {
		f.Add([]byte(line), "req.route")
	}
	f.Fuzz(func(t *testing.T, line []byte, name string) {
		checkLine(t, line, append([]string{name}, testNames...))
	})
}

func TestParseNumber(t *testing.T) {
	for text, want := range map[string]float64{
		"0": 0, "-0": 0, "12.5": 12.5, "+3": 3, ".5": 0.5, "-1e3": -1000, "2E-2": 0.02, "1e300": 1e300, " 7 ": 7,
		"1.5s": 1500, "250us": 0.25, "250µs": 0.25, "2m": 120000, "1m30.5s": 90500, "1h 2m": 3720000, "12 ms": 12, "0.007s": 7,
		"3KiB": 3072, "2 MB": 2e6, "1.5kb": 1500, "10B": 10, "0.12345678901234567": 0.12345678901234567,
	} {
		if got, ok := ParseNumber([]byte(text)); !ok || got.Float != want {
			t.Errorf("%q is %v, %v; want %v", text, got, ok, want)
		}
	}
	for _, text := range []string{"", ".", "-", "NaN", "Inf", "1e999", "0x10", "1.2.3", "1,5", "5x", "1s2", "1KB2KB", "1 2", "5M", "2026-03-01"} {
		if got, ok := ParseNumber([]byte(text)); ok {
			t.Errorf("%q is %v, want no number", text, got)
		}
	}
	less, _ := ParseNumber([]byte("18446744073709551614"))
	more, _ := ParseNumber([]byte("18446744073709551615"))
	same, _ := ParseNumber([]byte("18446744073709551615"))
	if less.Compare(more) != -1 || more.Compare(less) != 1 || more.Compare(same) != 0 {
		t.Error("large integers do not compare exactly")
	}
}

func TestNearest(t *testing.T) {
	names := []string{"level", "msg", "res.status", "took_ms", "Route"}
	for wanted, want := range map[string]string{"status": "res.status", "took": "took_ms", "route": "Route", "res.stauts": "res.status", "zzz": "level"} {
		if got := Nearest(wanted, names, 1); got[0] != want {
			t.Errorf("nearest to %s is %s, want %s", wanted, got[0], want)
		}
	}
}

func BenchmarkFinder(b *testing.B) {
	for _, c := range [][]string{
		{"json", nested, "req.route", "res.status", "took"},
		{"logfmt", logfmt, "route", "status", "took"},
		{"access", combined, "path", "status", "bytes"},
	} {
		b.Run(c[0], func(b *testing.B) {
			f, line := NewFinder(c[2:]...), []byte(c[1])
			b.SetBytes(int64(len(line)))
			for b.Loop() {
				f.Reset()
				f.Line(line)
			}
		})
	}
}
