package logs

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/rapidread/rapidread/internal/base/scan"
	"github.com/rapidread/rapidread/internal/logs/plain"
)

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

// A writer is one way to write a time, in the notation of package time.
type writer struct {
	before, layout, after string
	precision             time.Duration
	zoned                 bool
}

var writers = []writer{
	{"", "2006-01-02T15:04:05.000Z07:00", " INFO", time.Millisecond, true},
	{"", time.RFC3339Nano, "", 1, true},
	{"", "2006-01-02 15:04:05.000000 -0700", "", time.Microsecond, true},
	{"[", "2006-01-02 15:04:05,000", "]", time.Millisecond, false},
	{"", "2006/01/02 15:04:05", "", time.Second, false},
	{`{"ts":"`, time.RFC3339, `","msg":"`, time.Second, true},
	{`{"@timestamp": "`, "2006-01-02T15:04:05.000-07:00", `","msg":"`, time.Millisecond, true},
	{"level=info time=", time.RFC3339, "", time.Second, true},
	{"", time.Stamp, " box", time.Second, false},
	{"I", "0102 15:04:05.000000", "", time.Microsecond, false},
	{"10.0.0.1 - - [", "02/Jan/2006:15:04:05 -0700", "]", time.Second, true},
	{"", "20060102-15:04:05", "", time.Second, false},
	{"", "", "", time.Millisecond, true}, // since the epoch
}

// everyWriter reads all of the writers.
var everyWriter = Format{layouts: anyLayout, style: styleTagged, depth: 3}

func (w writer) line(at time.Time) string {
	text := at.Format(w.layout)
	if w.layout == "" {
		text = fmt.Sprint(at.UnixMilli())
	}
	return w.before + text + w.after + " the request was served in good time"
}

// hardMoments are New Year, a leap day, and both changes of Berlin's clocks.
var hardMoments = []time.Time{
	time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC), time.Date(2024, 2, 29, 0, 0, 0, 0, time.UTC),
	time.Date(2026, 3, 29, 1, 0, 0, 0, time.UTC), time.Date(2026, 10, 25, 1, 0, 0, 0, time.UTC),
}

// timesNear returns a source of times around one hard moment, in any order and zone.
func timesNear(r *rand.Rand) func() time.Time {
	centre, spread := pick(r, hardMoments...), pick(r, 2*second, 90*minute, 3*day, 150*day)
	offsets := []int{0, 3600, -8 * 3600, 5*3600 + 2700}[:1+r.IntN(4)]
	return func() time.Time {
		return centre.Add(time.Duration(r.Int64N(2*spread) - spread)).In(time.FixedZone("", pick(r, offsets...)))
	}
}

func TestParseInvertsTheStandardFormatter(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		w, at := pick(r, writers...), timesNear(r)()
		s, ok := everyWriter.Parse([]byte(w.line(at)))
		timezone := at.Format("-07:00")
		if w.zoned {
			timezone = "+09:00" // must not matter
		}
		mtime := at.Add(time.Duration(r.Int64N(360 * day)))
		if got := mustRange(t, "", "", timezone).Clock(mtime).Time(s); !ok || !got.Equal(at.Truncate(w.precision)) {
			t.Fatalf("%q, last written %v: got %v, %t", w.line(at), mtime, got, ok)
		}
	}
}

// spanOf bounds the times of the lines of text, as an index does, and returns their stamps.
func spanOf(f Format, text []byte, seen *LastSecond) (span Span, stamps []Stamp) {
	for line := range bytes.Lines(text) {
		if seen != nil {
			if _, ok := seen.Repeats(line); ok {
				continue
			}
		}
		line = bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r"))
		p, ok := f.Locate(uncoloured(line))
		if hasPrefix(line, `{"`) {
			p, _, ok = f.LocateInObject(uncoloured(line))
		}
		if ok {
			span.Add(p.Stamp)
			stamps = append(stamps, p.Stamp)
		}
		if ok && seen != nil && !plain.HasCodes(text) {
			seen.Remember(line)
		}
	}
	return span, stamps
}

// checkSpanOf compares a span that skips repeated seconds with a parse of every line.
func checkSpanOf(t *testing.T, f Format, text []byte) (Span, []Stamp) {
	t.Helper()
	want, stamps := spanOf(f, text, nil)
	span, _ := spanOf(f, text, NewLastSecond())
	if span != want {
		t.Fatalf("the span of %q is %+v, want %+v", text, span, want)
	}
	if encoded := span.Append(nil); len(encoded) != SpanBytes || DecodeSpan(encoded) != span {
		t.Fatalf("%+v does not survive as %x", span, encoded)
	}
	return span, stamps
}

func TestASpanRulesOutNoLineInRange(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	kept, ruledOut, covered := 0, 0, 0
	for range 3000 {
		next, some := timesNear(r), []writer{pick(r, writers...), pick(r, writers...), pick(r, writers...)}[:1+r.IntN(3)]
		var span Span
		var stamps []Stamp
		for range 1 + r.IntN(2) {
			var text []byte
			for range r.IntN(5) {
				line := pick(r, some...).line(next())
				text = append(text, pick(r, line, line, line, "\tat a.B.c(B.java:1)", "")+pick(r, "\n", "\r\n")...)
			}
			block, more := checkSpanOf(t, everyWriter, text)
			span.Merge(block)
			stamps = append(stamps, more...)
		}
		layout, since := pick(r, time.RFC3339Nano, "2006-01-02 15:04:05.000"), next()
		until := since.Add(time.Duration(r.Int64N(pick(r, second, 60*minute, 20*day))))
		times := mustRange(t, since.Format(layout), until.Format(layout), pick(r, "UTC", "-03:30", "-03:30", "Europe/Berlin"))
		clock := times.Clock(next())
		earliest, latest := clock.Bounds(span)
		for _, s := range stamps {
			if at := clock.Instant(s); at < earliest || at > latest || clock.Contains(s) && !clock.Overlaps(span) ||
				!clock.Contains(s) && clock.Covers(span) {
				t.Fatalf("%+v leaves out %+v, from %v to %v", span, s, since, until)
			}
			if clock.Contains(s) {
				kept++
			}
		}
		if !clock.Overlaps(span) && !span.Empty() {
			ruledOut++
		}
		if clock.Covers(span) {
			covered++
		}
	}
	if kept < 500 || ruledOut < 500 || covered < 20 {
		t.Errorf("only %d lines were in range, %d spans ruled out and %d covered", kept, ruledOut, covered)
	}
}

func TestASpanIsTightToTheSecond(t *testing.T) {
	span, _ := checkSpanOf(t, Format{}, []byte("2026-03-01T14:05:09.5Z b\n2026-03-01T14:05:06.5Z a\n"))
	for bounds, want := range map[[2]string]bool{
		{"", "2026-03-01 14:05:06"}: false, {"", "2026-03-01 14:05:06.6"}: true,
		{"2026-03-01T14:05:10Z", ""}: false, {"2026-03-01T14:05:09.5Z", ""}: true,
	} {
		if got := mustRange(t, bounds[0], bounds[1], "UTC").Clock(sampleMtime).Overlaps(span); got != want {
			t.Errorf("Overlaps(%q) = %t", bounds, got)
		}
	}
}

func TestStoredSpansArePinned(t *testing.T) {
	span, _ := checkSpanOf(t, Format{}, []byte("1970-01-01T00:00:01+01:00\n1970-01-01T00:00:02-00:15\nJan  1 00:00:03\n"))
	const want = "01580f02" + "02580f02" + "03580f02" + "03580f02" + "f1ff" + "3c00" + "03"
	if got := fmt.Sprintf("%x", span.Append(nil)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// mutated changes a few of the bytes in and just after a line's time.
func mutated(r *rand.Rand, line string) string {
	for range r.IntN(3) {
		i := r.IntN(min(len(line), scan.HeadBytes))
		piece := pick(r, "0", "1", "6", "9", ":", ";", "/", ".", ",", " ", "-", "+", "Z", "T", "\"", "\xb0", "\xff", "\x00",
			" PM", " UTC", " CST", "+01", " +01 [", " GMT+2 ", "\x1b[0m", " \x1b[1mUTC ")
		line = line[:i] + piece + line[i+r.IntN(2):]
	}
	return line
}

func checkShortCut(t *testing.T, f Format, line []byte) {
	t.Helper()
	got, ok := f.Parse(line)
	bare := uncoloured(line)
	if m := f.locate(bare); ok != m.found() || ok && got != f.place(bare, m).Stamp {
		t.Fatalf("Parse(%q) = %+v, %t; the general parser finds %+v", line, got, ok, m.stamp)
	}
	if _, after, ok := bytes.Cut(line, []byte("[")); ok {
		fast, slow := parseFixedAccess(after), f.parseTime(after, layoutAccess)
		if fast.found() && (fast.stamp != slow.stamp || fast.length != slow.length) {
			t.Fatalf("parseFixedAccess(%q) = %+v, want %+v", after, fast.stamp, slow.stamp)
		}
	}
	if start := isoStart(line); start < len(line) {
		fast, n := parseFixedISO(line[start:])
		if slow := f.parseTime(line[start:], layoutISO); n > 0 && (fast != slow.stamp || n != slow.length) {
			t.Fatalf("parseFixedISO(%q) = %+v, want %+v", line[start:], fast, slow)
		}
	}
}

func TestShortCutsAgreeWithTheGeneralParser(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for range 30_000 {
		f, line := pick(r, Format{}, everyWriter), mutated(r, pick(r, append(writers[:7:7], writers[10])...).line(timesNear(r)()))
		second := mutated(r, line)
		checkShortCut(t, f, []byte(second))
		checkSpanOf(t, f, []byte(line+"\n"+second+"\n"))
	}
}

func FuzzTimes(f *testing.F) {
	for _, s := range samples {
		f.Add([]byte(strings.Repeat(s.line+" and some more words to fill the line\n", 2)))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		detected, _ := Detect(text)
		for _, format := range []Format{detected, {layouts: anyLayout, style: anyStyle, depth: maxDepth, order: yearFirst}} {
			var previous []byte
			for line := range bytes.SplitSeq(text, []byte("\n")) {
				checkShortCut(t, format, line[:len(line):len(line)])
				ContinuesByShape(previous, line)
				ReadHeader(previous, line, true).Message()
				previous = line
			}
			span, stamps := checkSpanOf(t, format, text)
			clock := Range{}.Clock(sampleMtime)
			earliest, latest := clock.Bounds(span)
			for _, s := range stamps {
				if at := clock.Time(s).UnixNano(); !s.NoDate() && s.Unordered() == 0 && (at < earliest || at > latest) {
					t.Fatalf("%+v leaves out %+v", span, s)
				}
			}
		}
	})
}
