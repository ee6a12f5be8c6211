package logs

import (
	"strings"
	"testing"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
)

var sampleNow = time.Date(2026, 3, 1, 14, 5, 0, 0, time.UTC)

func mustRange(t testing.TB, since, until, timezone string) Range {
	t.Helper()
	r, err := ParseRange(since, until, timezone, sampleNow)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func mustStamp(t testing.TB, line string) Stamp {
	t.Helper()
	s, ok := Format{layouts: epochs}.Parse([]byte(line))
	if !ok {
		t.Fatalf("%q has no time", line)
	}
	return s
}

func TestBounds(t *testing.T) {
	// A wanted time that ends in Z is an instant, and any other is a clock as written.
	for text, want := range map[string]string{
		"2026-03-01T14:05:06Z":           "2026-03-01T14:05:06Z",
		"2026-03-01t14:05:06.25z":        "2026-03-01T14:05:06.25Z",
		"2026-03-01T14:05:06+05:30":      "2026-03-01T08:35:06Z",
		"2026-03-01 14:05 -0800":         "2026-03-01T22:05:00Z",
		"2026-03-01 14:05 UTC":           "2026-03-01T14:05:00Z",
		"2026-03-01T14:05:06.000000001Z": "2026-03-01T14:05:06.000000001Z",
		" 2026-03-01 14:05\n":            "2026-03-01T14:05:00",
		"2026-03-01 14:05:06,789":        "2026-03-01T14:05:06.789",
		"2026/03/01 2:05 PM":             "2026-03-01T14:05:00",
		"2026-03-01":                     "2026-03-01T00:00:00",
		"2024-2-29":                      "2024-02-29T00:00:00",
		"01/Mar/2026:14:05:06 -0700":     "2026-03-01T21:05:06Z",
		"Sun, 01 Mar 2026 14:05:06 GMT":  "2026-03-01T14:05:06Z",
		"Mar 1, 2026 2:05 PM":            "2026-03-01T14:05:00",
		"20260301T140506Z":               "2026-03-01T14:05:06Z",
		"1772373906":                     "2026-03-01T14:05:06Z",
		"1772373906.5":                   "2026-03-01T14:05:06.5Z",
		"1772373906049":                  "2026-03-01T14:05:06.049Z",
		"now":                            "2026-03-01T14:05:00Z",
		"15m":                            "2026-03-01T13:50:00Z",
		"2H":                             "2026-03-01T12:05:00Z",
		"1d":                             "2026-02-28T14:05:00Z",
		"-1h30m":                         "2026-03-01T12:35:00Z",
		"now-1.5h":                       "2026-03-01T12:35:00Z",
		"2 days ago":                     "2026-02-27T14:05:00Z",
		"1 week 500ms":                   "2026-02-22T14:04:59.5Z",
	} {
		b := mustRange(t, text, "", "UTC").since
		got := time.Unix(0, b.at).UTC().Format("2006-01-02T15:04:05.999999999")
		if b.kind == zoned {
			got += "Z"
		}
		if got != want {
			t.Errorf("%q = %s, want %s", text, got, want)
		}
	}
}

func TestBadRanges(t *testing.T) {
	for _, c := range [][4]string{
		{"yesterday", "", "", `since "yesterday" is not a time; write`},
		{"", "14:05", "", `until "14:05" is not a time`},
		{"Mar 1 14:05:06", "", "", "not a time"},
		{"03/04/2026 14:05", "", "", "not a time"},
		{"13/04/2026", "", "", "not a time"},
		{"2026-02-29", "", "", "not a time"},
		{"2026-03-01 25:00", "", "", "not a time"},
		{"2026-03-01 14:05 sharp", "", "", "not a time"},
		{"2026-03-01 14:05 +01:07", "", "", "not a time"},
		{"Mar 1 14:05:06 2026 sharp", "", "", "not a time"},
		{"1772373906 sharp", "", "", "not a time"},
		{"2026", "", "", "not a time"},
		{"15", "", "", "not a time"},
		{"3 months", "", "", "not a time"},
		{"2026-03-02", "2026-03-01", "", "swap them"},
		{"1h", "2h", "", "swap them"},
		{"", "", "Mars/Olympus", `unknown timezone "Mars/Olympus"; give`},
		{"", "", "CST", "unknown timezone"},
		{"", "", "+25:00", "unknown timezone"},
	} {
		_, err := ParseRange(c[0], c[1], c[2], sampleNow)
		if fault.HintOf(err) != fault.Time || !strings.Contains(err.Error(), c[3]) {
			t.Errorf("%q: error = %v", c, err)
		}
	}
}

func TestContains(t *testing.T) {
	for _, c := range []struct {
		name, since, until, timezone, stamp string
		want                                bool
	}{
		{"since is included", "2026-03-01 14:05", "", "UTC", "2026-03-01 14:05:00", true},
		{"just before since", "2026-03-01 14:05", "", "UTC", "2026-03-01 14:04:59.999999999", false},
		{"until is excluded", "", "2026-03-01 14:05", "UTC", "2026-03-01 14:05:00", false},
		{"just before until", "", "2026-03-01 14:05", "UTC", "2026-03-01 14:04:59.999999999", true},
		{"an empty range", "2026-03-01", "2026-03-01", "UTC", "2026-03-01 00:00:00", false},
		{"a clock as written", "2026-03-01 14:05", "2026-03-01 14:06", "Asia/Tokyo", "2026-03-01T14:05:30-08:00", true},
		{"the stamp's own zone", "2026-03-01T22:05Z", "2026-03-01T22:06Z", "Asia/Tokyo", "2026-03-01T14:05:30-08:00", true},
		{"an instant is no clock", "2026-03-01T14:05Z", "2026-03-01T14:06Z", "UTC", "2026-03-01T14:05:30-08:00", false},
		{"a zone in winter", "2026-03-01T13:05Z", "2026-03-01T13:06Z", "Europe/Berlin", "2026-03-01 14:05:30", true},
		{"a zone in summer", "2026-07-01T12:05Z", "2026-07-01T12:06Z", "Europe/Berlin", "2026-07-01 14:05:30", true},
		{"an hour that comes twice", "2026-10-25T00:30Z", "2026-10-25T00:31Z", "Europe/Berlin", "2026-10-25 02:30:00", true},
		{"an hour that is skipped", "2026-03-29T01:30Z", "2026-03-29T01:31Z", "Europe/Berlin", "2026-03-29 02:30:00", true},
		{"an offset as the zone", "2026-03-01T08:35Z", "2026-03-01T08:36Z", "utc+05:30", "2026-03-01 14:05:30", true},
		{"an abbreviation as the zone", "2026-03-01T22:05Z", "2026-03-01T22:06Z", "pst", "2026-03-01 14:05:30", true},
		{"an epoch shows the zone's clock", "2026-03-01 23:05", "2026-03-01 23:06", "Asia/Tokyo", "1772373906", true},
		{"an age", "15m", "", "UTC", "2026-03-01T13:50:00Z", true},
		{"older than an age", "15m", "", "UTC", "2026-03-01T13:49:59Z", false},
		{"one bound of each kind", "2026-03-01 14:00", "2026-03-01T13:10Z", "UTC", "2026-03-01T14:05:00+01:00", true},
		{"years that no stamp has", "0001-01-01", "9999-12-31T23:59:59Z", "UTC", "1970-01-01 00:00:00", true},
		{"a far future", "2500-01-01", "", "UTC", "2099-12-31 23:59:59", false},
		{"an enormous age", "99999999999999999999w", "", "UTC", "1970-01-01 00:00:00", true},
	} {
		clock := mustRange(t, c.since, c.until, c.timezone).Clock(sampleMtime)
		if got := clock.Contains(mustStamp(t, c.stamp)); got != c.want {
			t.Errorf("%s: Contains = %t", c.name, got)
		}
	}
}

func TestMissingYears(t *testing.T) {
	for _, c := range [][3]string{
		{"2027-01-01 00:00:05", "Dec 31 23:59:59", "2026-12-31 23:59:59"},
		{"2027-01-01 00:00:05", "Jan  1 00:00:01", "2027-01-01 00:00:01"},
		{"2026-12-31 15:30:00", "Jan  1 00:30:00", "2027-01-01 00:30:00"}, // written east of Greenwich
		{"2026-12-31 15:30:00", "I1231 23:59:59.000000", "2026-12-31 23:59:59"},
		{"2026-06-01 00:00:00", "Jun  3 00:00:00", "2026-06-03 00:00:00"},
		{"2026-06-01 00:00:00", "Jun  3 00:00:01", "2025-06-03 00:00:01"},
		{"2026-06-01 00:00:00", "Feb 29 12:00:00", "2024-02-29 12:00:00"},
		{"2025-01-10 00:00:00", "Mar  1 12:00:00", "2024-03-01 12:00:00"},
		{"2028-02-26 00:00:00", "Feb 29 12:00:00", "2024-02-29 12:00:00"},
		{"2028-02-29 13:00:00", "Feb 29 12:00:00", "2028-02-29 12:00:00"},
	} {
		mtime, _ := time.Parse(time.DateTime, c[0])
		if got := (Range{}).Clock(mtime).Time(mustStamp(t, c[1])).Format(time.DateTime); got != c[2] {
			t.Errorf("%q in a file last written %s = %s, want %s", c[1], c[0], got, c[2])
		}
	}
}

func TestZonesAgreeWithTheStandardLibrary(t *testing.T) {
	for _, name := range []string{"Europe/Berlin", "America/St_Johns", "Australia/Lord_Howe", "Pacific/Apia", "Africa/Casablanca"} {
		location, err := time.LoadLocation(name)
		if err != nil {
			t.Fatal(err)
		}
		z := zoneOf(location)
		for at := int64(0); at < daysToYear(lastYear)*day; at += 7*day + 67*minute {
			_, offset := time.Unix(0, at).In(location).Zone()
			clock := z.toClock.apply(at)
			if clock != at+int64(offset)*second {
				t.Fatalf("%s: the clock at %v is off", name, time.Unix(0, at).UTC())
			}
			if back := z.toInstant.apply(clock); back > at || z.toClock.apply(back) != clock {
				t.Fatalf("%s: the clock at %v leads to %v", name, time.Unix(0, at).UTC(), time.Unix(0, back).UTC())
			}
		}
	}
}

func FuzzRange(f *testing.F) {
	f.Add("2026-03-01 14:05", "15m", "+05:30")
	f.Add("1772373906.5", "01/Mar/2026:14:05:06 -0700", "Z")
	f.Add("0000-01-01", "now-1.5 days ago", "GMT-3")
	f.Fuzz(func(t *testing.T, since, until, offset string) {
		r, err := ParseRange(since, until, "UTC"+offset, sampleNow)
		if err != nil {
			if fault.HintOf(err) != fault.Time || len(err.Error()) > 2000 {
				t.Fatalf("unclear error %v", err)
			}
			return
		}
		if r.Bounded() != (strings.TrimSpace(since+until) != "") {
			t.Fatalf("Bounded = %t", r.Bounded())
		}
		want, err := time.Parse(time.RFC3339, since)
		if err == nil && want.Year() >= firstYear && want.Year() <= lastYear && r.since != (bound{want.UnixNano(), zoned}) {
			t.Fatalf("since = %+v, want %v", r.since, want)
		}
	})
}
