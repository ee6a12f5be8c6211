package entry

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/content/chunk"
)

// shrinkBlocks makes an entry of a few lines a long one. tuning.Shrink would also shrink the buffers
// below the chunks that these tests read.
func shrinkBlocks(t testing.TB) {
	block := tuning.BlockBytes
	t.Cleanup(func() { tuning.BlockBytes = block })
	tuning.BlockBytes = 48
}

// randomTraces is a log of stack traces, in which the lines of two sources may be mixed.
func randomTraces(rng *rand.Rand) string {
	header := []string{"2026-03-01 14:%02d:00", "14:%02d:00", "13/03/2026 14:%02d:00"}[rng.IntN(3)]
	sources := [][]string{{""}, {"web-1  | ", "db-1   | "}}[rng.IntN(2)]
	var text strings.Builder
	for minute := 0; minute < 12; {
		text.WriteString(sources[rng.IntN(len(sources))])
		switch kind := rng.IntN(12); {
		case kind == 0 || minute < 4:
			minute++
			fmt.Fprintf(&text, header+" ERROR cannot charge\n", minute)
		case kind == 1:
			text.WriteString(`{"level":"warn","msg":"an entry without a time"}` + "\n")
		default:
			text.WriteString("\tat shop.Cart.total(Cart.java:12)\n")
		}
	}
	return text.String()
}

func TestTheShortcutGivesALineItsEntrysTime(t *testing.T) {
	shrinkBlocks(t)
	rng, deepLines := rand.New(rand.NewPCG(3, 1)), 0
	for range 60 {
		text := randomTraces(rng)
		file, whole := openText(t, text, Overrides{}), chunk.Chunk{Body: []byte(text), AtEnd: true}
		quick, slow := file.NewReader(), file.NewReader()
		slow.Reset(t.Context(), whole)
		for at, next := 0, 0; next < len(text); at = next {
			next = at + strings.IndexByte(text[at:], '\n') + 1
			if at == 0 || rng.IntN(4) == 0 {
				quick.Reset(t.Context(), chunk.Chunk{Body: whole.Body[at:], Offset: int64(at), AtEnd: true})
			}
			if got, timed, deep := quick.DeepStamp(int64(at)); deep {
				deepLines++
				if want, ok := slow.At(int64(at), int64(next)).Stamp(); ok != timed || ok && got != want {
					t.Fatalf("at %d: got %v, %t; want %v, %t; in:\n%s", at, got, timed, want, ok, text)
				}
			}
		}
		quick.Release()
		slow.Release()
	}
	if deepLines < 1000 {
		t.Errorf("only %d lines took the shortcut", deepLines)
	}
}
