// The race detector makes a sync.Pool drop what it is given, so that regexps allocate.

//go:build !race

package logs

import "testing"

func TestParseAllocatesNothing(t *testing.T) {
	for _, s := range samples {
		f, line := mustDetect(t, s.line+"\n"+s.line), []byte(s.line)
		if n := testing.AllocsPerRun(5, func() { f.Parse(line) }); n > 0 {
			t.Errorf("%s: %v allocations", s.name, n)
		}
	}
}
