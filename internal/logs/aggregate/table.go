package aggregate

import (
	"github.com/zeebo/xxh3"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/logs/field"
)

// TableBytes is about the most memory that a Table holds. Tests lower it.
var TableBytes = 48 << 20

// MaxRows is the most rows of a result with buckets. The groups that rank last make way.
const MaxRows = 100_000

// A Table gathers the metrics of every group, in bounded memory. It is not for concurrent use.
//
// When it is full it first turns large states into sketches, and then drops groups (drop.go).
// A group that was dropped and came back has lost entries, so after Dropped the caller should
// call Recount and give it all batches again.
type Table struct {
	plan *Plan
	// With buckets, groups has only the metric that ranks them.
	groups, buckets *keyedStates
	starts          map[int64]struct{} // of the buckets
	tallies         [2]Tally

	limit int
	// These are set once groups have been dropped.
	dropped *dropped
	closed  bool // no new group is taken
}

// NewTable returns an empty Table.
func (p *Plan) NewTable() *Table {
	t := &Table{plan: p, limit: TableBytes, starts: map[int64]struct{}{}}
	t.groups = newKeyedStates(p, func(metric int) bool { return p.Every == 0 || metric == p.order.metric && len(p.GroupBy) > 0 })
	t.buckets = newKeyedStates(p, func(int) bool { return true })
	if len(p.GroupBy) == 0 && p.Every == 0 {
		t.groups.insert(nil, xxh3.Hash(nil)) // a count of nothing is 0, not no row
	}
	return t
}

// Add takes a finished batch, which must not be used again.
func (t *Table) Add(b *Batch, side Side) error {
	defer batches.Put(b)
	t.tallies[side].add(&b.tally)
	var samples [MaxMetrics]*field.Number
	keyStart, nextSample, timed := uint32(0), 0, t.plan.Every > 0
	for _, e := range b.entries {
		key := b.keys[keyStart:e.keyEnd]
		keyStart = e.keyEnd
		for i := range t.plan.inputs {
			samples[i] = nil
			if e.inputs>>i&1 != 0 {
				samples[i] = &b.samples[nextSample]
				nextSample++
			}
		}
		groupKey := key
		if timed {
			groupKey, _ = cutStart(key)
		}
		number := t.groups.find(groupKey, e.hash)
		if number < 0 {
			if t.closed {
				continue
			}
			number = t.groups.insert(groupKey, e.hash)
			t.dropped.admit(e.hash)
		}
		t.groups.update(number, side, &samples)
		if timed {
			if err := t.addToBucket(key, side, &samples); err != nil {
				return err
			}
		}
		if t.size() > t.limit {
			t.makeRoom()
		}
	}
	return nil
}

func (t *Table) size() int { return t.groups.size + t.buckets.size }

func (t *Table) addToBucket(key []byte, side Side, samples *[MaxMetrics]*field.Number) error {
	hash := xxh3.Hash(key)
	number := t.buckets.find(key, hash)
	if number < 0 {
		_, start := cutStart(key)
		t.starts[start] = struct{}{}
		if len(t.starts) > MaxBuckets {
			return fault.New(fault.TooLarge, "every makes more than %d buckets of time; lengthen it, or narrow the range with since and until", MaxBuckets)
		}
		number = t.buckets.insert(key, hash)
	}
	t.buckets.update(number, side, samples)
	return nil
}

// Tally returns the counts of one side's entries.
func (t *Table) Tally(side Side) *Tally { return &t.tallies[side] }

// Rename merges groups. rename gets the different values of one of Plan.GroupBy, and returns
// what each is to become.
func (t *Table) Rename(groupBy int, rename func(values []string) []string) {
	values := make([]field.Value, len(t.plan.GroupBy))
	position := map[string]int{}
	var names []string
	for number := range t.groups.keys {
		readValues(t.groups.key(number), values)
		if _, ok := position[string(values[groupBy].Raw)]; !ok && values[groupBy].Present() {
			name := string(values[groupBy].Raw)
			position[name], names = len(names), append(names, name)
		}
	}
	names = rename(names)
	respell := func(key []byte) []byte {
		start := readValues(key, values)
		if v := &values[groupBy]; v.Present() {
			v.Raw = []byte(names[position[string(v.Raw)]])
		}
		return append(appendValues(nil, values), start...)
	}
	t.groups.rekey(respell)
	t.buckets.rekey(respell)
}

// A Result is the best groups of a Table, laid out.
type Result struct {
	Rows [][]Cell
	// Groups is how many there were in all. It is an estimate if some were dropped.
	Groups int64
	// Shown is how many of them have rows.
	Shown int
	// Approximate says that groups were dropped, or that a figure in Rows comes from a sketch.
	Approximate bool
}

// Finish returns the result. The Table must not be used afterwards.
func (t *Table) Finish() Result {
	result := Result{Groups: int64(len(t.groups.keys))}
	if t.Dropped() {
		result.Groups = max(result.Groups, int64(t.dropped.groups.finish(nil).Digits))
	}
	groups := t.best()
	result.Shown = len(groups)
	if t.plan.Every > 0 {
		groups, result.Shown = t.bucketsOf(groups)
	}
	result.Rows, result.Approximate = t.plan.Rows(groups)
	result.Approximate = result.Approximate || t.Dropped()
	return result
}

// best finishes only those groups that can still be among the best.
func (t *Table) best() []Group {
	var best []Group
	var last *rank
	o, scratch := t.plan.order, t.groups.newGroup()
	for number := range t.groups.keys {
		if last != nil {
			if r := t.groups.rank(&scratch, number, t.groups.key(number)); o.compare(&r, last) > 0 {
				continue
			}
		}
		best = append(best, t.groups.group(number))
		if len(best) == 2*t.plan.Top {
			best = t.plan.Best(best)
			last = new(o.rank(&best[len(best)-1]))
		}
	}
	return t.plan.Best(best)
}

// bucketsOf returns every bucket of as many of the best groups as MaxRows allows.
func (t *Table) bucketsOf(best []Group) (buckets []Group, groups int) {
	numbers := make(map[string][]int, len(best))
	keys := make([]string, len(best))
	for i, g := range best {
		keys[i] = string(appendValues(nil, g.Values))
		numbers[keys[i]] = nil
	}
	for number := range t.buckets.keys {
		key, _ := cutStart(t.buckets.key(number))
		if list, ok := numbers[string(key)]; ok {
			numbers[string(key)] = append(list, number)
		}
	}
	for groups < len(keys) && len(buckets)+len(numbers[keys[groups]]) <= MaxRows {
		for _, number := range numbers[keys[groups]] {
			g := t.buckets.group(number)
			_, g.Bucket = cutStart(t.buckets.key(number))
			buckets = append(buckets, g)
		}
		groups++
	}
	return buckets, groups
}
