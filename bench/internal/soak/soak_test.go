package soak

import (
	"strings"
	"testing"
)

func TestLeaks(t *testing.T) {
	idle := rest{files: 9, threads: 5, goroutines: []string{"serve", "watch"}}
	for want, after := range map[string]rest{
		"":                   {files: 9, threads: 30, goroutines: []string{"watch", "serve"}},
		"1 more files":       {files: 10, goroutines: idle.goroutines},
		"started by [serve]": {files: 9, goroutines: []string{"serve", "watch", "serve"}},
	} {
		if err := after.leaks(idle); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
