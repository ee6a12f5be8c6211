package args

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/base/fault"
)

type shared struct {
	Regex bool `arg:"regex"`
}

type sample struct {
	Path  string  `arg:"path,required" doc:"A file"`
	Query *string `arg:"query"`
	shared
	Start    int64    `arg:"start" default:"1" min:"1"`
	Context  int      `arg:"context" default:"2"`
	MaxLines int      `arg:"max_lines" default:"400" max:"5000"`
	Mode     string   `arg:"mode" default:"lines" enum:"lines|count"`
	Also     []string `arg:"also"`
	Pattern  []string `arg:"pattern,single"`
}

var spec = Declare[sample]()

func TestLenientValues(t *testing.T) {
	for extra, change := range map[string]func(*sample){
		`"start":null,"mode":"","max_lines":0,"regex":"","also":""`: func(*sample) {},
		`"start":"540"`:                 func(s *sample) { s.Start = 540 },
		`"start":540.0`:                 func(s *sample) { s.Start = 540 },
		`"start":" 5.4e2 "`:             func(s *sample) { s.Start = 540 },
		`"start":9007199254740993.0`:    func(s *sample) { s.Start = 9007199254740993 },
		`"start":9223372036854775807`:   func(s *sample) { s.Start = 9223372036854775807 },
		`"context":0`:                   func(s *sample) { s.Context = 0 },
		`"regex":"True"`:                func(s *sample) { s.Regex = true },
		`"regex":true,"mode":"count"`:   func(s *sample) { s.Regex, s.Mode = true, "count" },
		`"query":""`:                    func(s *sample) { s.Query = new("") },
		`"also":"[a]"`:                  func(s *sample) { s.Also = []string{"[a]"} },
		`"pattern":["*.a","","\u00e4"]`: func(s *sample) { s.Pattern = []string{"*.a", "ä"} },
	} {
		want := sample{Path: "f", Start: 1, Context: 2, MaxLines: 400, Mode: "lines"}
		change(&want)
		if got, err := spec.Parse(`{"path":"f",` + extra + `}`); err != nil || !reflect.DeepEqual(*got, want) {
			t.Errorf("%s: got %+v, %v; want %+v", extra, got, err, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		arguments string
		hint      fault.Hint
		message   string
	}{
		{``, fault.Argument, "path is required"},
		{`{"path":null}`, fault.Argument, "path is required"},
		{`{"path":""}`, fault.Argument, "path is empty"},
		{`["f"]`, fault.Argument, "must be an object"},
		{`{"file":"f"}`, fault.Argument, `unknown argument "file"; the valid ones are path, query, regex, start,`},
		{`{"path":"a","path":"b"}`, fault.Argument, "twice"},
		{`{"path":7}`, fault.Argument, "path must be a string"},
		{`{"regex":"yes"}`, fault.Argument, "true or false"},
		{`{"start":1.5}`, fault.Argument, "whole number"},
		{`{"start":"0x10"}`, fault.Argument, "whole number"},
		{`{"start":1e999999999}`, fault.Argument, "whole number"},
		{`{"start":true}`, fault.Argument, "whole number"},
		{`{"mode":"all"}`, fault.Argument, "one of lines, count"},
		{`{"also":[1]}`, fault.Argument, "list of strings"},
		{`{"also":{"a":"b"}}`, fault.Argument, "list of strings"},
		{`{"start":0}`, fault.Range, "at least 1"},
		{`{"max_lines":-1}`, fault.Range, "at least 0"},
		{`{"max_lines":5001}`, fault.Range, "at most 5000"},
		{`{"start":9223372036854775808}`, fault.Range, "at most"},
		{`{"start":1e30}`, fault.Range, "at most"},
		{`{"also":[` + strings.Repeat(`"a",`, 100) + `"a"]}`, fault.TooLarge, "over 100"},
	} {
		if _, err := spec.Parse(c.arguments); fault.HintOf(err) != c.hint || !strings.Contains(err.Error(), c.message) {
			t.Errorf("%.60s: got %v, want %s with %q", c.arguments, err, c.hint, c.message)
		}
	}
}

func TestSchema(t *testing.T) {
	const want = `{"type":"object","properties":{"path":{"type":"string","description":"A file"},"query":{"type":"string"},` +
		`"regex":{"type":"boolean"},"start":{"type":"integer","default":1},"context":{"type":"integer","default":2},` +
		`"max_lines":{"type":"integer","default":400,"maximum":5000},"mode":{"type":"string","enum":["lines","count"],"default":"lines"},` +
		`"also":{"type":"array","items":{"type":"string"}},"pattern":{"type":"string"}},"required":["path"]}`
	if got := spec.Schema(); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`{"path":"f","start":"1e3","max_lines":0.0,"also":["a"]}`)
	f.Add(`{"path":"\ud800","mode":null}`)
	f.Fuzz(func(t *testing.T, arguments string) {
		if !json.Valid([]byte(arguments)) {
			return
		}
		got, err := spec.Parse(arguments)
		if err != nil && fault.HintOf(err) == "" {
			t.Fatalf("unclassified error %v", err)
		}
		if err == nil && (got.Start < 1 || got.MaxLines < 1 || got.MaxLines > 5000 || got.Context < 0) {
			t.Fatalf("accepted %+v", got)
		}
	})
}
