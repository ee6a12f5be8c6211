package logs

import (
	"bytes"
	"strings"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
)

// A DateKind is a way to write an all-numeric date: its separator, and whether it has a year.
// All the dates of one kind in a file have the same order of day and month.
type DateKind uint8

func dateKindOf(m match) DateKind {
	kind := DateKind(1 + strings.IndexByte("/-.", byteAt(m.text, digitRun(m.text))))
	if m.layout&layoutMonthDay != 0 {
		kind += 3
	}
	return kind
}

// A DateSurvey finds the order of day and month for one kind of date that Detect left open.
type DateSurvey struct{ dates dateEvidence }

// Add takes in a line's text from its date on. It reports whether the survey has seen enough.
func (s *DateSurvey) Add(text []byte) (enough bool) {
	const sample = 1000 // after so many dates, a convention may decide
	if m := (Format{}).parseInAnyOrder(text, ordered); m.found() {
		s.dates.add(m)
	}
	if s.dates.count%sample == sample-1 {
		_, err := s.dates.decide()
		return err == nil
	}
	return s.dates.count > 0 && !s.dates.undecided()
}

// Conclude returns a Format whose ParseValueInOrder reads the dates, or fails with fault.Time.
func (s *DateSurvey) Conclude() (Format, error) {
	if s.dates.count == 0 {
		return Format{}, ErrNoTimes
	}
	o, err := s.dates.decide()
	return Format{order: o, dates: dateKindOf(s.dates.example)}, err
}

// parseInAnyOrder is parseTime, trying the other orders if the date does not exist in f's.
func (f Format) parseInAnyOrder(text []byte, allowed layout) match {
	m := f.parseTime(text, allowed)
	for o := order(0); o < orders && !m.found(); o++ {
		m = Format{order: o}.parseTime(text, allowed&ordered)
	}
	return m
}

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
		e.example.text = bytes.Clone(m.text[:min(len(m.text), prefixBytes)])
	}
	if dateKindOf(m) != dateKindOf(e.example) {
		return
	}
	e.count++
	for o := range order(orders) {
		reading := Format{order: o}.parseTime(m.text, m.layout)
		if !reading.found() {
			continue
		}
		s := reading.stamp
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
		"leave out since, until and order \"time\", and search for the date as text, or give a time_format such as %%d/%%m/%%Y %%H:%%M:%%S", date)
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
