package entry

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/rapidread/rapidread/internal/content/chunk"
	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/logs/field"
	"github.com/rapidread/rapidread/internal/testutil/must"
)

// FuzzEntries checks that no text's entries depend on its chunks, that an entry is found again from
// each of its lines, and that the span of a line holds its entry's time.
func FuzzEntries(f *testing.F) {
	for _, path := range must.Get(filepath.Glob("testdata/*.*")) {
		f.Add(must.Get(os.ReadFile(path)))
	}
	const list = `{"logs":[{"time":"2026-03-01T14:05:02Z","msg":"whole"}]}` + "\n"
	for _, after := range []string{" ", " \r\n", "\n" + list} {
		f.Add([]byte(list + `{"logs":[{"time":"2026-03-01T14:05:03Z","msg":"cut short` + after))
	}
	const damaged = "2026-03-01T1?:05:03.000000000Z stdout F a frame whose time is damaged\n"
	f.Add([]byte(damaged + "2026-03-01T14:05:02.000000000Z no frame\n" + damaged + "no time"))
	shrinkBlocks(f)
	f.Fuzz(func(t *testing.T, text []byte) {
		file := openText(t, string(text), Overrides{})
		_, err := file.Any(t.Context(), func(e *Entry) bool {
			e.Stamp()
			return false
		})
		if err != nil || file.text.Binary() || !file.text.Format().Plain() {
			return // the order of its dates is unclear, or it is not read as it is stored
		}
		describe(t, string(text), Overrides{})
		other, finder := file.NewReader(), field.NewFinder("a", "time")
		defer other.Release()
		eachInChunks(t, file, 1<<16, func(e *Entry, _ int) {
			e.Find(finder)
			e.Walk(new(field.Walker), func([]byte, field.Value) {})
			e.Plain()
			if again := other.StartingAt(t.Context(), e.Offset()); again == nil || !bytes.Equal(again.Text(), e.Text()) {
				t.Fatalf("the entry at %d is not found again", e.Offset())
			}
			if !e.IsElement() {
				checkLines(t, file, other, e, text)
			}
		})
	})
}

func checkLines(t *testing.T, file *File, other *Reader, e *Entry, text []byte) {
	stamp, timed := e.Stamp()
	for line := range e.EachLine() {
		c := chunk.Chunk{Body: text[line.Start:line.Next], Offset: line.Start}
		other.Reset(t.Context(), c)
		if got, ok, deep := other.DeepStamp(line.Start); deep && (ok != timed || ok && got != stamp) {
			t.Fatalf("the shortcut gives the line at %d another time than its entry has", line.Start)
		}
		if again := other.At(line.Start, line.Next); again == nil || again.Offset() != e.Offset() {
			t.Fatalf("the line at %d does not lead to its entry at %d", line.Start, e.Offset())
		}
		earliest, latest := file.Clock().Bounds(must.Get(file.SpanOf(t.Context(), c)))
		if at := file.Clock().Instant(stamp); timed && (at < earliest || at > latest) {
			t.Fatalf("the span of the line at %d leaves out its time", line.Start)
		}
	}
}

func FuzzTimeFormat(f *testing.F) {
	f.Add("%d/%b/%Y:%T %z", []byte("[01/Mar/2026:14:05:06 -0700]"))
	f.Add("%y%j %I.%M%p %s", []byte("26060 2.05PM 1772373906"))
	f.Fuzz(func(t *testing.T, text string, line []byte) {
		format, err := logs.ParseTimeFormat(text)
		if err != nil {
			return
		}
		if place, ok := format.Locate(line); ok && (place.Start >= place.End || int(place.End) > len(line)) {
			t.Fatalf("%q in %q = %+v", text, line, place)
		}
	})
}
