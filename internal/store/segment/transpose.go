package segment

import (
	"context"
	"slices"
	"sync"

	"github.com/rapidread/rapidread/internal/base/parallel"
)

// bandWords is how much of each signature one task transposes: a cache line, which makes 512 rows.
const bandWords = 8

// groupColumns are transposed together, which gives each row one whole cache line.
const groupColumns = 512

type band struct {
	rows  []byte
	group [groupColumns][bandWords]uint64
}

var bands = sync.Pool{New: func() any { return new(band) }}

// writeMatrix writes signatures of one size as rows.
func writeMatrix(ctx context.Context, pages *pageWriter, columns [][]uint64, workers int) error {
	if len(columns) == 0 {
		return nil
	}
	words, next := len(columns[0]), 0
	return parallel.Job[int, *band]{
		Workers: workers,
		Next: func() (int, bool) {
			next += bandWords
			return next - bandWords, next-bandWords < words
		},
		Work: func(_ context.Context, first int) *band {
			b := bands.Get().(*band)
			b.fill(columns, first, min(bandWords, words-first))
			return b
		},
		Deliver: func(b *band) bool {
			pages.write(b.rows)
			bands.Put(b)
			return true
		},
	}.Run(ctx)
}

// fill makes the rows for the given words of every column.
func (b *band) fill(columns [][]uint64, first, words int) {
	stride := rowBytes(len(columns))
	b.rows = slices.Grow(b.rows[:0], 64*words*stride)[:64*words*stride]
	for at := 0; at < len(columns); at += groupColumns {
		group := b.group[:min(groupColumns, len(columns)-at)]
		// Nearly every read here misses the cache. In a loop this short, many misses overlap.
		for c, column := range columns[at:][:len(group)] {
			if words == bandWords {
				group[c] = [bandWords]uint64(column[first:])
			} else {
				copy(group[c][:], column[first:])
			}
		}
		for w := range words {
			writeRows(b.rows[64*w*stride+at/8:], stride, group, w)
		}
	}
}

// writeRows turns word w of each column of a group into 64 rows.
func writeRows(out []byte, stride int, group [][bandWords]uint64, w int) {
	var tiles [groupColumns / 64][64]uint64
	for c := range group {
		tiles[c/64][c%64] = group[c][w]
	}
	for i := range (len(group) + 63) / 64 {
		transpose(&tiles[i])
	}
	var row [groupColumns / 8]byte
	for r := range 64 {
		for i := range tiles {
			le.PutUint64(row[8*i:], tiles[i][r])
		}
		copy(out[r*stride:], row[:rowBytes(len(group))])
	}
}

// transpose makes bit c of word r what bit r of word c was. It swaps the two off-diagonal quarters
// of the square, then those of each quarter, and so on; three levels at a time stay in registers.
func transpose(t *[64]uint64) {
	for i := range 8 {
		a, b, c, d, e, f, g, h := t[i], t[i+8], t[i+16], t[i+24], t[i+32], t[i+40], t[i+48], t[i+56]
		const m32, m16, m8 = 0x00000000ffffffff, 0x0000ffff0000ffff, 0x00ff00ff00ff00ff
		a, e, b, f = swap(a, e, b, f, 32, m32)
		c, g, d, h = swap(c, g, d, h, 32, m32)
		a, c, b, d = swap(a, c, b, d, 16, m16)
		e, g, f, h = swap(e, g, f, h, 16, m16)
		t[i], t[i+8], t[i+16], t[i+24] = swap(a, b, c, d, 8, m8)
		t[i+32], t[i+40], t[i+48], t[i+56] = swap(e, f, g, h, 8, m8)
	}
	for i := 0; i < 64; i += 8 {
		q := (*[8]uint64)(t[i:])
		a, b, c, d, e, f, g, h := q[0], q[1], q[2], q[3], q[4], q[5], q[6], q[7]
		const m4, m2, m1 = 0x0f0f0f0f0f0f0f0f, 0x3333333333333333, 0x5555555555555555
		a, e, b, f = swap(a, e, b, f, 4, m4)
		c, g, d, h = swap(c, g, d, h, 4, m4)
		a, c, b, d = swap(a, c, b, d, 2, m2)
		e, g, f, h = swap(e, g, f, h, 2, m2)
		q[0], q[1], q[2], q[3] = swap(a, b, c, d, 1, m1)
		q[4], q[5], q[6], q[7] = swap(e, f, g, h, 1, m1)
	}
}

// swap trades the high fields of a for the low fields of b, and those of c for those of d.
func swap(a, b, c, d uint64, width uint, low uint64) (_, _, _, _ uint64) {
	x, y := (a>>width^b)&low, (c>>width^d)&low
	return a ^ x<<width, b ^ x, c ^ y<<width, d ^ y
}
