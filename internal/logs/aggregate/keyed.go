package aggregate

import (
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/rapidread/rapidread/internal/logs/field"
)

// keyedStates is a hash table from keys to the states of some metrics. Keys are numbered in the
// order of their arrival, and each has one cell of every column for each side. A Go map would take
// several times the memory, and could not be thinned out in place.
type keyedStates struct {
	plan  *Plan
	sides int

	slots []uint32 // a key's number plus one, by open addressing
	keys  []keyRef
	text  []byte

	columns  []column
	inputs   []int // for each column, its index in Plan.inputs or -1
	ofMetric []int // for each of Plan.Metrics, its column or -1
	size     int   // in bytes
}

type keyRef struct {
	hash uint32
	end  uint32 // in text
}

// keyBytes is what a key takes beside its text: its keyRef, and up to four slots.
const keyBytes = 24

func newKeyedStates(p *Plan, wanted func(metric int) bool) *keyedStates {
	k := &keyedStates{plan: p, sides: p.sides(), slots: make([]uint32, 64)}
	columns := map[[2]string]int{}
	for i, m := range p.Metrics {
		f := functions[m.Function]
		id := [2]string{f.state, m.Field}
		c, ok := columns[id]
		switch {
		case !wanted(i):
			c = -1
		case !ok:
			c, columns[id] = len(k.columns), len(k.columns)
			k.columns = append(k.columns, f.newColumn())
			k.inputs = append(k.inputs, slices.Index(p.inputs, p.inputOf(m)))
		}
		k.ofMetric = append(k.ofMetric, c)
	}
	return k
}

func (k *keyedStates) key(number int) []byte {
	start := uint32(0)
	if number > 0 {
		start = k.keys[number-1].end
	}
	return k.text[start:k.keys[number].end]
}

// find returns a key's number, or -1.
func (k *keyedStates) find(key []byte, hash uint64) int {
	mask := uint32(len(k.slots) - 1)
	for slot := uint32(hash) & mask; ; slot = (slot + 1) & mask {
		number := int(k.slots[slot]) - 1
		if number < 0 || k.keys[number].hash == uint32(hash) && string(k.key(number)) == string(key) {
			return number
		}
	}
}

// insert adds a key that is not there yet, and returns its number.
func (k *keyedStates) insert(key []byte, hash uint64) int {
	k.addKey(key, uint32(hash))
	k.size += keyBytes + len(key)
	for _, c := range k.columns {
		k.size += c.extend(k.sides)
	}
	return len(k.keys) - 1
}

func (k *keyedStates) addKey(key []byte, hash uint32) {
	k.text = append(k.text, key...)
	k.keys = append(k.keys, keyRef{hash, uint32(len(k.text))})
	if 2*len(k.keys) <= len(k.slots) {
		k.place(len(k.keys) - 1)
		return
	}
	k.slots = make([]uint32, 2*len(k.slots))
	for number := range k.keys {
		k.place(number)
	}
}

func (k *keyedStates) place(number int) {
	mask := uint32(len(k.slots) - 1)
	slot := k.keys[number].hash & mask
	for k.slots[slot] != 0 {
		slot = (slot + 1) & mask
	}
	k.slots[slot] = uint32(number + 1)
}

// update gives one entry to a key's states. samples has nil for an input that the entry lacks.
func (k *keyedStates) update(number int, side Side, samples *[MaxMetrics]*field.Number) {
	cell := number*k.sides + int(side)
	for i, c := range k.columns {
		if in := k.inputs[i]; in < 0 {
			c.update(cell, nil)
		} else if samples[in] != nil {
			k.size += c.update(cell, samples[in])
		}
	}
}

// keep drops the keys that are not wanted, and numbers the rest anew. wanted is called for each
// key in order, and may read only that key and its states.
func (k *keyedStates) keep(wanted func(number int, key []byte) bool) {
	keys, text := k.keys, k.text
	k.keys, k.text = keys[:0], text[:0]
	clear(k.slots)
	start := uint32(0)
	for number, ref := range keys {
		key := text[start:ref.end]
		start = ref.end
		if wanted(number, key) {
			k.eachCell(len(k.keys), number, column.move)
			k.addKey(key, ref.hash)
		}
	}
	k.measure(false)
}

// rekey gives every key a new spelling, and merges the states of those that become equal.
func (k *keyedStates) rekey(respell func(key []byte) []byte) {
	old := *k
	k.keys, k.text = nil, nil
	clear(k.slots)
	for number := range old.keys {
		key := respell(old.key(number))
		hash := xxh3.Hash(key)
		if to := k.find(key, hash); to >= 0 {
			k.eachCell(to, number, column.merge)
		} else {
			k.eachCell(len(k.keys), number, column.move)
			k.addKey(key, uint32(hash))
		}
	}
	k.measure(false)
}

func (k *keyedStates) eachCell(to, from int, do func(c column, to, from int)) {
	for _, c := range k.columns {
		for side := range k.sides {
			do(c, to*k.sides+side, from*k.sides+side)
		}
	}
}

// measure frees the states past the last key and sets size. With sketch, large states turn to sketches.
func (k *keyedStates) measure(sketch bool) {
	k.size = keyBytes*len(k.keys) + len(k.text)
	for _, c := range k.columns {
		k.size += c.truncate(len(k.keys)*k.sides, sketch)
	}
}

// reset empties every state, and keeps the keys.
func (k *keyedStates) reset() {
	for _, c := range k.columns {
		c.truncate(0, false)
		c.extend(len(k.keys) * k.sides)
	}
	k.measure(false)
}

// finish sets one metric of g from a key's states.
func (k *keyedStates) finish(g *Group, number, metric int) {
	if c := k.ofMetric[metric]; c >= 0 {
		for side := range k.sides {
			g.Metrics[side][metric] = k.columns[c].finish(number*k.sides+side, &k.plan.Metrics[metric])
		}
	}
}

func (k *keyedStates) newGroup() Group {
	g := Group{Values: make([]field.Value, len(k.plan.GroupBy))}
	for side := range k.sides {
		g.Metrics[side] = make([]Figure, len(k.plan.Metrics))
	}
	return g
}

// group returns a key's values and metrics.
func (k *keyedStates) group(number int) Group {
	g := k.newGroup()
	readValues(k.key(number), g.Values)
	for metric := range k.plan.Metrics {
		k.finish(&g, number, metric)
	}
	return g
}

// rank finishes only the metric that ranks a key, in a Group that it overwrites.
func (k *keyedStates) rank(scratch *Group, number int, key []byte) rank {
	readValues(key, scratch.Values)
	k.finish(scratch, number, k.plan.order.metric)
	return k.plan.order.rank(scratch)
}
