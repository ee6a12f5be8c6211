package segment

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/rapidread/rapidread/internal/base/scan"
	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/content/chunk"
	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/logs/plain"
	"github.com/rapidread/rapidread/internal/query/plan"
	"github.com/rapidread/rapidread/internal/testutil/must"
	"github.com/rapidread/rapidread/internal/testutil/oracle"
)

const testID = 7

// encode returns a segment with a small file for each text, under the keys 1, 2, and so on.
func encode(texts ...string) []byte {
	var builder Builder
	for i, text := range texts {
		signed := NewSigned()
		must.Get(0, signed.Add(context.Background(), nil, chunk.Chunk{Body: []byte(text)}, nil))
		builder.AddFile(Key{Lo: uint64(i + 1)}, int64(len(text)), Entry{Kind: Text}, signed)
		signed.Release()
	}
	var file bytes.Buffer
	return must.Get(&file, builder.Flush(context.Background(), &file, testID, 0)).Bytes()
}

func open(path string, file []byte) (*Segment, error) {
	must.Get(0, os.WriteFile(path, file, 0o600))
	return Open(path, testID)
}

func leaf(text string) *Filter {
	long, short := scan.GramBits([]byte(text))
	return NewFilter(func() *plan.Node { return &plan.Node{Bits: append(long, short...)} })
}

func TestTinySegmentByteByByte(t *testing.T) {
	noSpan := strings.Repeat("00", logs.SpanBytes)
	matrix := make([]byte, 192)
	for _, bit := range []int{11, 27} { // "abc"; "bc\n" is not in a word
		matrix[bit] = 1
	}
	content := must.Get(hex.DecodeString(strings.ReplaceAll(strings.Join([]string{
		"72727367 02000000 01000000 01000000 0408000000000000", noSpan, // "rrsg", version, blocks, entries, weight
		"00", // the block's class: 192 bits
		"0000000000000000 0100000000000000 00000000 01000000 00000000 01000000", // key, first, count, time format, kind
		"0000000000000000 0400000000000000 0100000000000000 01000000",           // offset, length, line, lines
		hex.EncodeToString(le.AppendUint64(nil, xxh3.HashString("abc\n"))), noSpan,
		hex.EncodeToString(matrix),
	}, ""), " ", "")))
	first, second := content[:payloadBytes:payloadBytes], content[payloadBytes:]
	want := le.AppendUint32(first, uint32(xxh3.Hash(first))^testID)
	want = le.AppendUint32(append(want, second...), uint32(xxh3.Hash(second))^(testID+1))
	if got := encode("abc\n"); !bytes.Equal(got, want) {
		t.Errorf("got\n%x\nwant\n%x", got, want)
	}
}

func TestCandidatesEqualThoseOfThePlainSignatures(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var texts []string
	for range 1300 { // some sizes then have more columns than are transposed at once
		text := oracle.RandomText(rng)
		texts = append(texts, string(text[:len(text)>>rng.IntN(3)])+"\n")
	}
	s := must.Get(open(filepath.Join(t.TempDir(), "s"), encode(texts...)))
	defer s.Release()
	signatures := make([][]uint64, len(texts))
	for i, text := range texts {
		var full scan.Signature
		full.Add(plan.FoldText([]byte(text)))
		full.Add(plan.FoldText(plain.AppendText(nil, []byte(text))))
		signatures[i] = shrink(full[:])
	}
	for range 300 {
		bit := rng.IntN(64 * scan.SignatureWords)
		got := must.Get(NewFilter(func() *plan.Node { return &plan.Node{Bits: []uint16{uint16(bit)}} }).Candidates(s))
		for i, words := range signatures {
			if want := words[bit/64%len(words)]>>(bit%64)&1 != 0; got.HasAny(i, i+1) != want {
				t.Fatalf("bit %d of block %d is not %v", bit, i, want)
			}
		}
	}
}

func TestEveryDamagedByteIsNoticed(t *testing.T) {
	sound, path := encode(strings.Repeat("one line\n", 9), "another\n", string(oracle.RandomText(rand.New(rand.NewPCG(2, 2))))), filepath.Join(t.TempDir(), "s")
	for at := 0; at < len(sound); at += 1 + at/100 {
		flipped := bytes.Clone(sound)
		flipped[at] ^= 4
		for _, file := range [][]byte{flipped, sound[:at]} {
			s, err := open(path, file)
			if err == nil {
				err = s.Verify(t.Context())
				s.Release()
			}
			if !errors.Is(err, ErrCorrupt) {
				t.Fatalf("byte %d of %d: %v", at, len(sound), err)
			}
		}
	}
}

// FuzzReader seals its input into pages, so that it gets past the checksums.
func FuzzReader(f *testing.F) {
	restore := tuning.Shrink(16)
	for _, file := range [][]byte{encode("abc\n"), encode("", "first line\nsecond line\nthird line\n", "abc")} {
		var content []byte
		for ; len(file) > 0; file = file[min(pageBytes, len(file)):] {
			content = append(content, file[:min(pageBytes, len(file))-checkBytes]...)
		}
		f.Add(content)
	}
	restore()
	path := filepath.Join(f.TempDir(), "s")
	f.Fuzz(func(t *testing.T, content []byte) {
		var file bytes.Buffer
		pages := newPageWriter(&file, testID)
		pages.write(content)
		s, err := open(path, must.Get(&file, pages.close()).Bytes())
		onlyCorrupt := func(err error) {
			if err != nil && !errors.Is(err, ErrCorrupt) {
				t.Fatal(err)
			}
		}
		if onlyCorrupt(err); err != nil {
			return
		}
		defer s.Release()
		for rest := s.entries; len(rest) > 0; rest = rest[entryBytes:] {
			ref := decodeEntry(rest)
			file := s.FileIndex(ref, onlyCorrupt)
			if file == nil {
				continue
			}
			file.Checkpoint(2)
			candidates, err := leaf("line").Candidates(s)
			onlyCorrupt(err)
			passes := candidates.HasAny(int(ref.First), int(ref.First+ref.Count))
			if file.Excludes(leaf("line")) == passes {
				t.Fatalf("entry %+v has a candidate: %v, and is excluded alike", ref, passes)
			}
			for _, reverse := range []bool{false, true} {
				for range file.Extents(Walk{Filter: leaf("line"), From: 1, To: math.MaxInt64, Reverse: reverse}) {
					if !passes {
						t.Fatalf("entry %+v has an extent, but does not pass", ref)
					}
				}
			}
		}
	})
}
