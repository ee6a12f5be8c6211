package match

import (
	"math/bits"
	"slices"

	"github.com/rapidread/rapidread/internal/base/scan"
)

const (
	bucketCount = 8

	// A finder reviews its kernel after every reviewMisses false alarms.
	reviewMisses = 32
	// With fewer bytes than this between false alarms, it tries other offsets.
	poorGap = 2048
	// With fewer than this, and gapPerSequence more for each sequence that an alarm makes it
	// check, the DFA is faster.
	hopelessGap    = 10
	gapPerSequence = 3
	// An alarm costs about as much as a sampler takes for this many samples, and
	// samplesPerSequence more for each sequence checked.
	samplesPerAlarm, samplesPerSequence = 30, 5
	// Moving slots may help, so the sampler waits for this many costly reviews in a row.
	samplerPatience = 4
)

// A finder searches for a list of sequences. A vector kernel tests a few bytes of each
// position, and the finder checks those that pass. It learns from the text, so each
// goroutine works on its own copy.
type finder struct {
	sequences []sequence
	columns   sequence // at each offset that all sequences have, the union of their sets
	longest   int

	offsets   [scan.Slots]int
	bucketed  bool // which of the two kernels is in use
	complete  bool // the probes test all that there is to test
	probes    scan.Probes
	buckets   scan.Buckets
	bucketEnd [bucketCount + 1]int // bucket b holds sequences[bucketEnd[b]:bucketEnd[b+1]]

	sampler       *sampler // once set, it takes the kernels' place
	costlyReviews int
	shared        *sharedBytes // while set, it takes the kernels' place
	triedShared   bool

	misses, scanned int // since the last review
	nextSlot        int
}

func newFinder(sequences []sequence) finder {
	f := finder{sequences: sequences, columns: sequences[0], longest: len(sequences[0])}
	if len(sequences) > 1 {
		f.columns = slices.Clone(f.columns)
	}
	for _, q := range sequences[1:] {
		f.longest = max(f.longest, len(q))
		f.columns = f.columns[:min(len(f.columns), len(q))]
		for i := range f.columns {
			f.columns[i].merge(&q[i])
		}
	}
	offsets := rareOffsets(f.columns)
	f.bucketed = !f.probesSuffice(offsets)
	if f.bucketed {
		f.fillBuckets()
		if len(f.columns) < scan.Slots {
			for slot := range offsets {
				offsets[slot] = min(slot, f.longest-1)
			}
		}
	}
	for slot, offset := range offsets {
		f.aim(slot, offset)
	}
	f.complete = !f.bucketed && len(sequences) == 1
	for i := 0; f.complete && i < len(f.columns); i++ {
		f.complete = slices.Contains(offsets[:], i) && f.columns[i].widened() == f.columns[i]
	}
	return f
}

// rareOffsets picks the columns that seem least likely to pass together. Neighbours tend to
// pass together, as do equal sets, such as the dashes of a UUID.
func rareOffsets(columns sequence) (offsets [scan.Slots]int) {
	const neighbour, equal, taken = 2, 3, 1e6
	var space [maxSequenceBytes]float64
	shares := space[:len(columns)]
	for i := range columns {
		shares[i] = columns[i].share()
	}
	for slot := range offsets {
		best := slices.Index(shares, slices.Min(shares))
		offsets[slot] = best
		for i := range shares {
			switch {
			case i == best:
				shares[i] *= taken
			case columns[i] == columns[best]:
				shares[i] *= equal
			case i == best-1 || i == best+1:
				shares[i] *= neighbour
			}
		}
	}
	return offsets
}

// probesSuffice reports whether probes, which are twice as fast as buckets but less
// selective, would raise few more false alarms.
func (f *finder) probesSuffice(offsets [scan.Slots]int) bool {
	const tolerable = 3e-4
	slices.Sort(offsets[:])
	distinct := slices.Compact(offsets[:])
	probed, bucketed := 1.0, 0.0
	for _, offset := range distinct {
		wide := f.columns[offset].widened()
		probed *= wide.share()
	}
	for _, q := range f.sequences {
		chance := 1.0
		for _, offset := range distinct {
			chance *= q[offset].share()
		}
		bucketed += chance
	}
	return probed <= tolerable+1.1*bucketed
}

// fillBuckets puts like sequences together, since a bucket accepts any mixture of its members.
func (f *finder) fillBuckets() {
	f.sequences = slices.SortedFunc(slices.Values(f.sequences), func(p, q sequence) int {
		if d := min(len(p), scan.Slots) - min(len(q), scan.Slots); d != 0 {
			return d
		}
		return slices.CompareFunc(p, q, func(s, t byteSet) int { return slices.Compare(s[:], t[:]) })
	})
	for b := range f.bucketEnd {
		f.bucketEnd[b] = b * len(f.sequences) / bucketCount
	}
}

func (f *finder) bucket(b int) []sequence { return f.sequences[f.bucketEnd[b]:f.bucketEnd[b+1]] }

// aim makes one of the kernel's slots test the byte at offset.
func (f *finder) aim(slot, offset int) {
	f.offsets[slot] = offset
	if !f.bucketed {
		mask, value := f.columns[offset].probe()
		f.probes.Set(slot, offset, mask, value)
		return
	}
	var nibbles scan.Nibbles
	for b := range bucketCount {
		for _, q := range f.bucket(b) {
			if offset < len(q) {
				for c := range q[offset].all() {
					nibbles.Add(c, 1<<b)
				}
				continue
			}
			for half := range byte(16) {
				nibbles.Add(half<<4|half, 1<<b) // q has ended, so any byte will do
			}
		}
	}
	f.buckets.Set(slot, offset, &nibbles)
}

// index returns the first occurrence of a sequence that starts in text[from:to], or a start
// of -1. If it gives up, it returns an empty range before which there is none.
func (f *finder) index(text []byte, from, to int) (start, end int) {
	window := text[:min(len(text), to+f.longest-1)]
	for from < to {
		if f.shared != nil {
			return f.indexShared(window, from, to)
		}
		if f.sampler != nil {
			return f.indexSampled(window, from, to)
		}
		var i int
		var buckets byte
		if f.bucketed {
			i, buckets = f.buckets.Index(window[from:])
		} else {
			i = f.probes.Index(window[from:])
		}
		if i < 0 || from+i >= to {
			break
		}
		start = from + i
		f.passed(i + 1)
		n, found := f.check(text[start:], buckets)
		if found {
			return start, start + n
		}
		f.misses++
		if f.misses == reviewMisses && !f.review(n) {
			return start, start
		}
		from = start + 1
	}
	f.passed(to - from)
	return -1, -1
}

// countLines counts the lines of text[:done] that hold a sequence. Unless it gives up, that is all.
func (f *finder) countLines(text []byte) (n, done int) {
	if f.complete {
		return f.probes.CountLines(text), len(text)
	}
	for ; ; n++ {
		start, end := f.index(text, done, len(text))
		if start < 0 {
			return n, len(text)
		}
		if start == end {
			return n, done
		}
		done = scan.NextLine(text, end)
	}
}

func (f *finder) passed(n int) { f.scanned = min(f.scanned+n, unbounded) }

// check returns the length of a sequence that text starts with, or else an offset at which one failed.
func (f *finder) check(text []byte, buckets byte) (n int, found bool) {
	if !f.bucketed {
		return startsWithAny(text, f.sequences)
	}
	for ; buckets != 0 && !found; buckets &= buckets - 1 {
		n, found = startsWithAny(text, f.bucket(bits.TrailingZeros8(buckets)))
	}
	return n, found
}

func startsWithAny(text []byte, sequences []sequence) (n int, found bool) {
	for _, q := range sequences {
		n = q.matched(text)
		if n == len(q) {
			return n, true
		}
	}
	return n, false
}

// review reports whether the finder is worth running. If false alarms are frequent it turns to the
// bytes that the sequences share or to a sampler, or moves a slot to the offset that exposed the last one, and keeps trying offsets until they are rare.
func (f *finder) review(failedAt int) bool {
	gap, checked := f.takeGap(), len(f.sequences)
	if gap < sharedGap && len(f.sequences) > 1 && strideFor(len(f.columns)) <= sharedStride && !f.triedShared {
		f.triedShared = true
		f.shared = newSharedBytes(f.sequences, f.columns)
		if f.shared != nil {
			return true
		}
	}
	if f.bucketed {
		checked /= bucketCount
	}
	if gap < strideFor(len(f.columns))*(samplesPerAlarm+samplesPerSequence*checked) {
		f.costlyReviews++
	} else if f.costlyReviews < samplerPatience {
		f.costlyReviews = 0
	}
	if f.costlyReviews == samplerPatience && len(f.sequences) > 1 {
		f.costlyReviews++ // one try is enough
		f.sampler = newSampler(f.sequences, len(f.columns))
		if f.sampler != nil {
			return true
		}
	}
	if gap < poorGap && failedAt < len(f.columns) && !slices.Contains(f.offsets[:], failedAt) {
		f.nextSlot = (f.nextSlot + scan.Slots - 1) % scan.Slots
		f.aim(f.nextSlot, failedAt)
	}
	return gap >= hopelessGap+gapPerSequence*checked
}

// takeGap returns the bytes between recent false alarms, and starts a new count.
func (f *finder) takeGap() int {
	gap := f.scanned / reviewMisses
	f.misses, f.scanned = 0, 0
	return gap
}
