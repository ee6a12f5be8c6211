package logs

import (
	"bytes"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
)

// dateEvidence gathers what a sample's all-numeric dates reveal of their order. The calendar
// speaks first (no month is 13), then a step over midnight, and last the conventions that hold
// almost everywhere. None of them ever settles 03/04/2026.
type dateEvidence struct {
	example match // the first date
	count   int
	valid   [orders]int   // how many dates exist in each order
	last    [orders]int64 // the latest of them
	rolled  [orders]bool  // the date changed within a few hours
}

func (e *dateEvidence) add(m match) {
	if e.count == 0 {
		e.example = m
	}
	e.count++
	for o := range order(orders) {
		s, l := Format{order: o}.parseTime(m.text, m.layout)
		if l == 0 {
			continue
		}
		gap := s.wall - e.last[o]
		if e.valid[o] > 0 && s.wall/day != e.last[o]/day && gap > 0 && gap < 6*int64(time.Hour) {
			e.rolled[o] = true
		}
		e.valid[o]++
		e.last[o] = s.wall
	}
}

// possible marks the orders that explain the most dates, and counts them.
func (e *dateEvidence) possible() (is [orders]bool, count int) {
	most := max(e.valid[monthFirst], e.valid[dayFirst], e.valid[yearFirst])
	anyRolled := false
	for o := range is {
		anyRolled = anyRolled || e.valid[o] == most && e.rolled[o]
	}
	for o := range is {
		if is[o] = e.valid[o] == most && e.rolled[o] == anyRolled; is[o] {
			count++
		}
	}
	return is, count
}

func (e *dateEvidence) undecided() bool {
	_, count := e.possible()
	return e.count > 0 && count > 1
}

func (e *dateEvidence) decide() (order, error) {
	is, _ := e.possible()
	text := e.example.text
	separator, hasYear := text[digitRun(text)], e.example.layout&layoutNumeric != 0
	switch {
	case is[yearFirst] && !is[monthFirst] && (!is[dayFirst] || e.suggestsYearFirst(separator)):
		return yearFirst, nil
	case !is[dayFirst], is[monthFirst] && !hasYear && separator == '-': // logcat
		return monthFirst, nil
	case !is[monthFirst], hasYear && separator == '.':
		return dayFirst, nil
	}
	date := text[:len(text)-len(bytes.TrimLeft(text, "0123456789"+string(separator)))]
	return 0, fault.New(fault.Time, "day and month can't be told apart in dates such as %q; "+
		"leave out since, until and order \"time\", and search for the date as text", date)
}

// suggestsYearFirst chooses between the two readings of 17/06/09.
func (e *dateEvidence) suggestsYearFirst(separator byte) bool {
	const longAgo = 2010
	if separator != '/' {
		return separator == '-'
	}
	// Spark and Hadoop's console write "17/06/09 20:10:40 INFO storage.BlockManager: ".
	words := bytes.SplitN(e.example.text, []byte(" "), 5)
	if len(words) == 5 && LevelNamed(words[2]) != 0 && hasSuffix(words[3], ":") {
		return true
	}
	return e.last[dayFirst] < daysToYear(longAgo)*day
}
