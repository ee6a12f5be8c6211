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
	for range 400 {
		zone, form := pick("Z", "Z", "", "+01:00"), pick("%s %s ", "[%s] %s ", `{"ts":"%s","level":"%s","msg":"`)
		var text []byte
		for range 1 + rng.IntN(60) {
			second, ownZone, ownForm := "05", zone, form
			if rng.IntN(30) == 0 {
				second, ownZone, ownForm = pick("04", "05", "06"), pick(zone, "Z", " CET", "-02:00"), pick(form, "%s %s ", `{"ts":"%s","level":"%s","msg":"`)
			}
			written := fmt.Sprintf("2026-03-01T14:00:%s.%03d%s", second, rng.IntN(1000), ownZone)
			text = fmt.Appendf(text, ownForm+"%s\"}\n", written, pick("INFO", "INFO", "DEBUG", "WARN", "ERROR", "FATAL"), strings.Repeat("x", rng.IntN(200)))
		}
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
}
