package aggregate

import (
	"slices"

	"github.com/zeebo/xxh3"
)

// A full Table drops the half of its groups that rank last so far. For a minimum or a maximum that
// loses nothing that could come out on top. For a count or a sum it is Manku and Motwani's lossy
// counting: a new group may have been dropped before, so it is credited with what it may have had
// then. A group is therefore kept if it has more than a few of every million entries, wherever in
// the text they lie.

// pivotSample is how many groups are sorted to find one of middle rank.
const pivotSample = 255

// dropped is what a Table knows once it has dropped groups.
type dropped struct {
	groups  distinct  // all that ever came
	credits []float64 // for each group, or nil if the ranking needs none
	credit  float64   // of the next new group
}

// admit notes a new group. d may be nil.
func (d *dropped) admit(hash uint64) {
	if d == nil {
		return
	}
	d.groups.add(hash)
	if d.credits != nil {
		d.credits = append(d.credits, d.credit)
	}
}

// Dropped reports whether the Table has had to drop groups.
func (t *Table) Dropped() bool { return t.dropped != nil }

// Recount forgets all entries, and from then on takes only those of the groups that it holds.
func (t *Table) Recount() {
	t.closed, t.tallies, t.dropped.credits = true, [2]Tally{}, nil
	t.groups.reset()
	t.buckets.keep(func(int, []byte) bool { return false })
}

func (t *Table) makeRoom() {
	t.groups.measure(true)
	t.buckets.measure(true)
	for t.size() > t.limit*3/4 && len(t.groups.keys) > 1 {
		if !t.Dropped() {
			t.startDropping()
		}
		t.dropWorseHalf()
	}
	// The buckets of a single group are bounded by their number, and must stay.
	t.limit = max(TableBytes, t.size()*4/3)
}

func (t *Table) startDropping() {
	t.dropped = new(dropped)
	for number := range t.groups.keys {
		t.dropped.groups.add(xxh3.Hash(t.groups.key(number)))
	}
	o := t.plan.order
	if o.by == byMetric && !o.rising && functions[t.plan.Metrics[o.metric].Function].grows {
		t.dropped.credits = make([]float64, len(t.groups.keys))
	}
}

// dropWorseHalf drops at least one group of two or more.
func (t *Table) dropWorseHalf() {
	credits := t.dropped.credits
	o, g := t.plan.order, t.groups.newGroup()
	rankOf := func(number int, key []byte) rank {
		r := t.groups.rank(&g, number, key)
		if credits != nil && r.score.Valid {
			r.score = Float(r.score.Float + credits[number])
		}
		return r
	}
	count := len(t.groups.keys)
	sample := make([]rank, min(count, pivotSample))
	for i := range sample {
		number := i * count / len(sample)
		sample[i] = rankOf(number, slices.Clone(t.groups.key(number)))
	}
	slices.SortFunc(sample, func(a, b rank) int { return o.compare(&a, &b) })
	pivot := &sample[(len(sample)-1)/2]

	kept := credits[:0]
	t.groups.keep(func(number int, key []byte) bool {
		r := rankOf(number, key)
		if o.compare(&r, pivot) > 0 {
			return false
		}
		if credits != nil {
			kept = append(kept, credits[number])
		}
		return true
	})
	t.buckets.keep(func(_ int, key []byte) bool {
		group, _ := cutStart(key)
		return t.groups.find(group, xxh3.Hash(group)) >= 0
	})
	if credits != nil {
		// Less one, so that groups of one entry stay tied, and are kept by their values.
		t.dropped.credits, t.dropped.credit = kept, max(t.dropped.credit, pivot.score.Float-1)
	}
}
