// Package texttest lists the ordinary ways to save a log, for tests.
package texttest

import (
	"fmt"

	"github.com/rapidread/rapidread/internal/text"
)

// A Form is one way to save a log.
type Form struct {
	Name   string
	Save   func(utf8Text []byte) []byte
	Format text.Format
}

// Forms returns every form.
func Forms() []Form {
	return []Form{{"plain", func(b []byte) []byte { return b }, text.Format{Compression: text.None, Encoding: text.UTF8}}}
}

// Sample returns a log that every form can hold.
func Sample(lines int) []byte {
	var b []byte
	for i := range lines {
		b = fmt.Appendf(b, "2026-03-01T14:05:00Z INFO request %d\n", i+1)
	}
	return b
}
