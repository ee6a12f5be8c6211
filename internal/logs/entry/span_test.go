package entry

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/content/chunk"
	"github.com/rapidread/rapidread/internal/testutil/must"
)

// Most lines of a busy log repeat the second of the one before, and are passed without being parsed.
func TestTheSpanOfManyLinesJoinsTheirOwn(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	pick := func(from ...string) string { return from[rng.IntN(len(from))] }
	for range 1000 {
		zone, form := pick("Z", "Z", "", "+01:00"), pick("%s %s ", "[%s] %s ", `{"ts":"%s","level":"%s","msg":"`)
		var text []byte
		for range 1 + rng.IntN(60) {
			second, ownZone, ownForm := "05", zone, form
			if rng.IntN(30) == 0 {
				second, ownZone, ownForm = pick("04", "05", "06"), pick(zone, "Z", " CET", "-02:00"), pick(form, "%s %s ", `{"ts":"%s","level":"%s","msg":"`)
			}
			written := fmt.Sprintf("2026-03-01T14:00:%s.%03d%s", second, rng.IntN(1000), ownZone)
			line := fmt.Sprintf(ownForm+"%s\"}\n", written, pick("INFO", "INFO", "DEBUG", "WARN", "ERROR", "FATAL"), strings.Repeat("x", rng.IntN(200)))
			if at := rng.IntN(200); at < min(len(line), 60) {
				line = line[:at] + "\x1b[0m" + pick("", "", "+03:00 ") + line[at:]
			}
			text = append(text, line...)
		}
		checkSpanJoinsLines(t, text)
	}
}

func TestAZoneBehindAColourCodeCountsInASpan(t *testing.T) {
	for _, form := range []string{"2026-03-01T14:00:05 %sINFO %s\n", `{"ts":"2026-03-01T14:00:05 %s","msg":"%s"}` + "\n"} {
		padding := strings.Repeat("x", 60)
		first := fmt.Sprintf(strings.Replace(form, ":05 ", ":04Z ", 1), "", padding)
		zoned, unzoned := fmt.Sprintf(form, "\x1b[0m+03:00 ", padding), fmt.Sprintf(form, "", padding)
		checkSpanJoinsLines(t, []byte(first+zoned+unzoned))
		checkSpanJoinsLines(t, []byte(first+unzoned+zoned))
	}
}

func checkSpanJoinsLines(t *testing.T, text []byte) {
	t.Helper()
	file := openText(t, string(text), Overrides{})
	whole := must.Get(file.SpanOf(t.Context(), chunk.Chunk{Body: text}))
	joined := must.Get(file.SpanOf(t.Context(), chunk.Chunk{}))
	offset := int64(0)
	for line := range strings.Lines(string(text)) {
		joined.Merge(must.Get(file.SpanOf(t.Context(), chunk.Chunk{Body: []byte(line), Offset: offset})))
		offset += int64(len(line))
	}
	if whole != joined {
		t.Fatalf("got %+v, want %+v of\n%s", whole, joined, text)
	}
}
