package terminal

import (
	"time"

	"github.com/dustin/go-humanize"
)

// Number groups n's digits: 78,597.
func Number(n int64) string { return humanize.Comma(n) }

// Count returns n with a noun that takes a plain s: 1 file, 78,597 files.
func Count(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}

// Size returns n bytes in a fitting unit: 4.0 GiB.
func Size(n int64) string { return humanize.IBytes(uint64(max(n, 0))) }

// Elapsed returns d with no more digits than a person wants.
func Elapsed(d time.Duration) string {
	switch {
	case d < 10*time.Millisecond:
		return d.Round(10 * time.Microsecond).String()
	case d < time.Second:
		return d.Round(time.Millisecond).String()
	}
	return d.Round(100 * time.Millisecond).String()
}
