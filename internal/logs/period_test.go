package logs

import (
	"testing"
	"time"

	"github.com/rapidread/rapidread/internal/testutil/must"
)

func TestEarlier(t *testing.T) {
	now := time.Date(2026, 3, 1, 15, 0, 0, 0, time.UTC)
	for _, c := range [][5]string{
		{"2026-03-01 14:20", "2026-03-01 14:30", "previous", "2026-03-01 14:10:00", "2026-03-01 14:20:00"},
		{"2026-03-01 15:20", "", "Previous", "2026-03-01 14:40:00", "2026-03-01 15:20:00"},
		{"15m", "", "1d", "2026-02-28T14:45:00Z", "2026-02-28T15:00:00Z"},
	} {
		since, until, err := must.Get(ParseRange(c[0], c[1], "+01:00", now)).Earlier(c[2], now)
		if err != nil || since != c[3] || until != c[4] {
			t.Errorf("%q: got %s to %s, %v", c, since, until, err)
		}
	}
}

func TestBucketsFollowTheZonesClock(t *testing.T) {
	for _, c := range [][4]string{
		{"Asia/Kolkata", "1h", "2026-03-01T14:05:00Z", "2026-03-01T19:00:00+05:30"},
		{"UTC", "7m", "2026-03-02T00:08:00Z", "2026-03-02T00:07:00Z"},
		{"UTC", "1w", "2026-03-01T14:05:00Z", "2026-02-23T00:00:00Z"},
		{"America/New_York", "1h", "2026-11-01T05:30:00Z", "2026-11-01T01:00:00-04:00"},
		{"America/New_York", "1h", "2026-11-01T06:30:00Z", "2026-11-01T01:00:00-05:00"},
		{"America/New_York", "1d", "2026-11-02T04:30:00Z", "2026-11-01T00:00:00-04:00"},
		{"America/New_York", "6h", "2026-03-08T10:30:00Z", "2026-03-08T06:00:00-04:00"},
	} {
		length, _ := ParseDuration(c[1])
		buckets := must.Get(ParseRange("", "", c[0], time.Time{})).Buckets(length)
		start := buckets.Start(must.Get(time.Parse(time.RFC3339, c[2])).UnixNano())
		if got := buckets.Time(start).Format(time.RFC3339); got != c[3] {
			t.Errorf("%q: got %s", c, got)
		}
	}
}
