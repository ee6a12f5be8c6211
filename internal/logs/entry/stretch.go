package entry

import (
	"github.com/rapidread/rapidread/internal/base/scan"
	"github.com/rapidread/rapidread/internal/logs/plain"
)

// A stretch is a range of the text in which some bytes are known not to occur.
type stretch struct{ start, end int64 }

// holds reports whether a row has the byte c or d. It looks some way past the row, and notes in
// without how far there is none, which spares the next rows their search.
func (r *Reader) holds(row *row, c, d byte, without *stretch) bool {
	return (row.start < without.start || row.next > without.end) && r.search(row, c, d, without)
}

func (r *Reader) search(row *row, c, d byte, without *stretch) bool {
	const lookAhead = 4 << 10
	from, to := row.start-r.chunk.Offset, row.next-r.chunk.Offset
	if from < 0 || to > int64(len(r.chunk.Body)) {
		return scan.IndexEither(row.stored, c, d) >= 0
	}
	text := r.chunk.Body[from:min(to+lookAhead, int64(len(r.chunk.Body)))]
	n := scan.IndexEither(text, c, d)
	if n < 0 {
		n = len(text)
	}
	*without = stretch{row.start, row.start + int64(n)}
	return without.end < row.next
}

func (r *Reader) hasCodes(row *row) bool { return r.holds(row, plain.Escape, plain.Escape, &r.noCode) }
