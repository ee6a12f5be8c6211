package segment

import (
	"bytes"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/base/scan"
	"github.com/rapidread/rapidread/internal/logs/plain"
	"github.com/rapidread/rapidread/internal/query/match"
	"github.com/rapidread/rapidread/internal/query/plan"
	"github.com/rapidread/rapidread/internal/testutil/must"
)

// formats returns a segment of each format with one block for each text.
func formats(t *testing.T, texts ...string) []*Segment {
	var segments []*Segment
	for _, file := range [][]byte{encodeFormat1(texts...), encode(texts...)} {
		s := must.Get(open(filepath.Join(t.TempDir(), "s"), file))
		t.Cleanup(s.Release)
		segments = append(segments, s)
	}
	return segments
}

// encodeFormat1 signs only the stored text, as the release that wrote format 1 did.
func encodeFormat1(texts ...string) []byte {
	content := le.AppendUint32(le.AppendUint32([]byte(magic), 1), uint32(len(texts)))
	content = append(content, make([]byte, headerBytes-len(content))...)
	content = append(content, bytes.Repeat([]byte{10}, len(texts))...)
	content = append(content, make([]byte, blockBytes*len(texts))...)
	stride := rowBytes(len(texts))
	matrix := make([]byte, 64<<10*stride)
	for i, text := range texts {
		long, short := scan.Format1GramBits(plan.FoldText([]byte(text)))
		for _, bit := range append(long, short...) {
			matrix[int(bit)*stride+i/8] |= 1 << (i % 8)
		}
	}
	var file bytes.Buffer
	pages := newPageWriter(&file, testID)
	pages.write(append(content, matrix...))
	return must.Get(&file, pages.close()).Bytes()
}

func plainFilter(term string) *Filter {
	pattern := must.Get(match.Compile(match.Spec{Terms: []string{term}}))
	return NewPlainFilter(func() *plan.Node { return plan.New(pattern.Required()) })
}

func TestPlainTextIsNeverRuledOut(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	parts := []string{"disk", "full", "init", "a1b2c3", "42", " ", "-", "\x1b[31m", "\x1b[0m", `\u003c`, `\n`, `\"`, `\\`, `\u001b[1m`, `\u0061`, `\u212a`, `\u017f`, "\u212a", `\u00e9`, "é"}
	texts := make([]string, 60)
	for i := range texts {
		var message strings.Builder
		for range 12 {
			message.WriteString(parts[rng.IntN(len(parts))])
		}
		texts[i] = strings.Replace([]string{"? done\n", `{"msg":"?"}` + "\n"}[i%2], "?", message.String(), 1)
	}
	for _, s := range formats(t, texts...) {
		for range 1000 {
			block := rng.IntN(len(texts))
			line := bytes.Runes(plain.Append(nil, []byte(strings.TrimSpace(texts[block])), rng.IntN(4) == 0))
			from := rng.IntN(len(line))
			term := string(line[from:min(from+3+rng.IntN(14), len(line))])
			if !must.Get(plainFilter(term).Candidates(s)).HasAny(block, block+1) {
				t.Fatalf("format %d rules %q out of %q", s.version, term, texts[block])
			}
		}
	}
}

func TestPlainFilterPrunesAllButSplitLines(t *testing.T) {
	const stamp = "2026-03-01T14:05:02.000000000Z"
	texts := []string{
		stamp + " stdout P req=16a1c3\n",
		`{"log":"req=16a1","stream":"stderr","time":"` + stamp + "\"}\n",
		"req=\x1b[1m16a1c3cf\x1b[0m-c5cc-4051-a3b1-b544385828ca\n",
		stamp + " stdout F req=9be04d27-81f6-4a93-b07e-3c5d1f62e840\n",
		`{"msg":"\u003cinit\u003e"}` + "\n",
	}
	const id = "16a1c3cf-c5cc-4051-a3b1-b544385828ca"
	for _, s := range formats(t, texts...) {
		if got := must.Get(plainFilter(id).Candidates(s)); got[0] != 0b111 {
			t.Errorf("format %d: the candidates are %05b", s.version, got[0])
		}
		if got := must.Get(NewFilter(plainFilter(id).plan).Candidates(s)); got[0]&0b11 != 0 {
			t.Errorf("format %d: a search of the stored text has the candidates %05b", s.version, got[0])
		}
	}
}
