package aggregate

import (
	"github.com/axiomhq/hyperloglog"

	"github.com/rapidread/rapidread/internal/logs/field"
)

const (
	// sketchPrecision gives a standard error of 0.6%, a fifth of what is promised.
	sketchPrecision = 15
	sketchBytes     = 1 << sketchPrecision

	setBytes, bytesPerHash = 192, 24
)

// distinct counts different values by their 64-bit hashes: in a set, and then in a HyperLogLog sketch.
type distinct struct {
	hashes map[uint64]struct{}
	sketch *hyperloglog.Sketch // replaces hashes
}

func (d *distinct) update(sample *field.Number) int { return d.add(sample.Digits) }

func (d *distinct) add(hash uint64) (grown int) {
	if d.sketch != nil {
		d.sketch.InsertHash(hash)
		return 0
	}
	before := d.shrink(false)
	if d.hashes == nil {
		d.hashes = map[uint64]struct{}{}
	}
	d.hashes[hash] = struct{}{}
	return d.shrink(len(d.hashes) > ExactValues) - before
}

func (d *distinct) shrink(sketch bool) int {
	if sketch && len(d.hashes) > sketchBytes/bytesPerHash {
		d.toSketch()
	}
	switch {
	case d.sketch != nil:
		return sketchBytes
	case d.hashes != nil:
		return setBytes + bytesPerHash*len(d.hashes)
	}
	return 0
}

func (d *distinct) toSketch() {
	if d.sketch == nil {
		// The sparse form would depend on the order in which a map gives its keys.
		d.sketch, _ = hyperloglog.NewSketch(sketchPrecision, false)
	}
	for hash := range d.hashes {
		d.sketch.InsertHash(hash)
	}
	d.hashes = nil
}

func (d *distinct) merge(other *distinct) {
	for hash := range other.hashes {
		d.add(hash)
	}
	if other.sketch != nil {
		d.toSketch()
		_ = d.sketch.Merge(other.sketch) // fails only if the precisions differ
	}
}

func (d *distinct) finish(*Metric) Figure {
	switch {
	case d.sketch != nil:
		figure := Count(d.sketch.Estimate())
		figure.Approximate = true
		return figure
	case len(d.hashes) > 0:
		return Count(uint64(len(d.hashes)))
	}
	return Figure{}
}
