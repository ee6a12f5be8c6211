package source

import (
	"slices"

	"github.com/rapidread/rapidread/internal/content/text"
)

// maxStreamPoints bounds a stream's restart points to 8 MiB.
const maxStreamPoints = 256

// streamPoints are restart points into a gzip that is read all over, for the part that its spool
// has no room for. Without them, each step back would decode the file from its start. They are
// evenly spaced, and every other one is dropped when there are too many.
type streamPoints struct {
	stride int64 // in blocks; 0 before the first point
	points []streamPoint
}

type streamPoint struct {
	block int64
	state []byte
}

// notePoint may keep a point for d's next block. The caller holds s.decoding.
func (s *stream) notePoint(d *decoder) {
	p, format := &s.points, s.guess.Load().Format
	if !s.seeking.Load() || format.Compression != text.Gzip || !format.Restartable() || d.ahead != nil || s.spool.blocks() >= d.next {
		return
	}
	p.stride = max(p.stride, 1)
	if last := len(p.points) - 1; d.next%p.stride != 0 || last >= 0 && p.points[last].block >= d.next {
		return
	}
	p.points = append(p.points, streamPoint{d.next, d.appendPoint(nil)})
	if len(p.points) > maxStreamPoints {
		p.stride *= 2
		p.points = slices.DeleteFunc(p.points, func(point streamPoint) bool { return point.block%p.stride != 0 })
	}
}

// shortcut returns a decoder that is nearer to a block than d, which may be nil, or else d. Only a
// decoder that began at the start verifies the checksum, so there is none before the end is known.
func (s *stream) shortcut(c *caller, d *decoder, number int64) *decoder {
	if s.end.Load() == nil {
		return d
	}
	for _, point := range slices.Backward(s.points.points) {
		if point.block > number {
			continue
		}
		if d != nil && point.block <= d.next && d.next <= number {
			break
		}
		nearer := newDecoder(c.ctx, c.file, s.guess.Load().Format)
		if nearer.content.Resume(&nearer.input, point.state) == nil {
			nearer.text, nearer.next = nearer.content, point.block
			return nearer
		}
	}
	return d
}
