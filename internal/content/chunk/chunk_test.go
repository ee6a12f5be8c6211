package chunk

import (
	"bytes"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/testutil/oracle"
)

func linesOf(c Chunk, text []byte) (all []oracle.Line) {
	for _, line := range oracle.Lines(c.Body) {
		all = append(all, oracle.Line{Start: int(c.Offset) + line.Start, Next: int(c.Offset) + line.Next, Text: bytes.Clone(line.Text)})
	}
	if c.Long != nil {
		all = append(all, oracle.Line{Start: int(c.Long.Start), Next: int(c.Long.Next), Text: text[c.Long.Start:c.Long.End]})
	}
	return all
}

func TestGridYieldsEachLineOnce(t *testing.T) {
	t.Cleanup(tuning.Shrink(8))
	rng, buffer := rand.New(rand.NewPCG(1, 1)), NewBuffer()
	for range 2000 {
		var text []byte
		for range 1 + rng.IntN(12) {
			text = append(text, strings.Repeat("x", rng.IntN(1+[]int{3, 40, 400}[rng.IntN(3)]))+[]string{"\n", "\r\n", "\r", "y"}[rng.IntN(4)]...)
		}
		want := oracle.Lines(text)
		for i := range want {
			want[i].Number = 0
		}
		var read, inMemory []oracle.Line
		grid := Grid{To: int64(len(text))}
		for i := range grid.Len() {
			c, err := buffer.Read(t.Context(), bytes.NewReader(text), grid.Range(i))
			found := linesOf(c, text)
			if err != nil || c.Lines() != int64(len(found)) || len(found) > 0 && grid.Index(int64(found[0].Start)) != i ||
				c.AtEnd && len(read)+len(found) < len(want) {
				t.Fatalf("range %d of %q: %+v, %v", i, text, c, err)
			}
			read, inMemory = append(read, found...), append(inMemory, linesOf(cut(text, grid.Range(i)), text)...)
		}
		if !reflect.DeepEqual(read, want) || !reflect.DeepEqual(inMemory, want) {
			t.Fatalf("%q:\nread      %v\nin memory %v\nwant      %v", text, read, inMemory, want)
		}
	}
}
