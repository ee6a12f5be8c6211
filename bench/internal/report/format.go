package report

import (
	"fmt"
	"strconv"
	"time"
)

// Figure rounds to the two or three digits that a timing can bear.
func Figure(v float64) string {
	decimals := 0
	switch {
	case v == 0:
	case v < 0.1:
		return strconv.FormatFloat(v, 'g', 2, 64)
	case v < 9.995:
		decimals = 2
	case v < 99.95:
		decimals = 1
	}
	return strconv.FormatFloat(v, 'f', decimals, 64)
}

// Time shows a duration in milliseconds or seconds.
func Time(d time.Duration) string {
	if d < time.Second {
		return Figure(d.Seconds()*1000) + " ms"
	}
	return Figure(d.Seconds()) + " s"
}

// Size shows a number of bytes in binary units.
func Size(n int64) string {
	if n < 1000 {
		return fmt.Sprintf("%d B", n)
	}
	v, units := float64(n)/1024, "KMGT"
	for ; v >= 1000 && len(units) > 1; units = units[1:] {
		v /= 1024
	}
	return Figure(v) + " " + units[:1] + "iB"
}

const absent = "–"

func times(ratio float64) string {
	if ratio == 0 {
		return absent
	}
	return Figure(ratio) + "×"
}

func memory(n int64) string {
	if n == 0 {
		return absent
	}
	return Size(n)
}

func (c Corpus) heading() string {
	if c.Files > 1 {
		return fmt.Sprintf("%s, %d files, %s", c.Name, c.Files, Size(c.Bytes))
	}
	return c.Name + ", " + Size(c.Bytes)
}
