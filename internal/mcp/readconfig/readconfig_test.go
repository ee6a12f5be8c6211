package readconfig

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func TestLoad(t *testing.T) {
	for _, c := range []struct {
		file    string
		want    Settings
		failure string
	}{
		{file: `{"type":"builtin","name":"read","config":{"workDir":"${global.root_dir}/docs","maxReadLines":50,"maxSearchResults":7}}`,
			want: Settings{WorkDir: "/base/docs", MaxReadLines: 50, MaxSearchResults: 7}},
		{file: "\ufeff{\"defaultPattern\":\"*.txt\",\r\n\"maxReadLines\":\"12\",\"maxSearchResults\":null}",
			want: Settings{DefaultPattern: "*.txt", MaxReadLines: 12}},
		{file: `{"type":"builtin","name":"read"}`},
		{file: `{"work_dir":"x"}`, want: Settings{Unknown: []string{"work_dir"}}},
		{file: `{"name":"write","config":{}}`, failure: `the tool "write"`},
		{file: `{"config":[]}`, failure: `"config" an object`},
		{file: `{"maxReadLines":-1}`, failure: "maxReadLines must be a whole number"},
		{file: `{"workDir":3}`, failure: "workDir must be a string"},
		{file: `{"workDir":"${global.home}"}`, failure: "unknown variable"},
		{file: `workDir: .`, failure: "want a JSON object"},
		{file: strings.Repeat(" ", maxFileBytes) + "{}", failure: "over 1 MiB"},
	} {
		path := filepath.Join(t.TempDir(), "read.json")
		if err := os.WriteFile(path, []byte(c.file), 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := Load(path, "/base")
		if c.failure != "" {
			if err == nil || !strings.Contains(err.Error(), c.failure) {
				t.Errorf("%.80s: error %v, want one with %q", c.file, err, c.failure)
			}
		} else if err != nil || !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v, %v; want %+v", c.file, got, err, c.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`{"name":"read","config":{"workDir":"${global.root_dir}","maxReadLines":"5"}}`)
	f.Add(`{"maxSearchResults":-3}`)
	f.Fuzz(func(t *testing.T, file string) {
		s, err := parse([]byte(file), "/base")
		if err == nil && (s.MaxReadLines < 0 || s.MaxSearchResults < 0 || strings.Contains(s.WorkDir, "${")) {
			t.Fatalf("accepted %+v", s)
		}
	})
}
