package summary

import (
	"cmp"
	"slices"
)

const (
	maxValues     = 1 << 15 // counted exactly
	maxValueBytes = 256
)

// topValues counts values exactly until there are more than maxValues. Then it drops the less
// frequent half whenever it is full (lossy counting): a count may be too low, by at most
// 2/maxValues of all values, and no value more frequent than that is lost. It takes values one by
// one, since what it drops depends on their order.
type topValues struct {
	places map[string]int32 // indexes counts
	counts []valueCount
	floor  int64 // the most that a value can have had before it was dropped
}

type valueCount struct {
	Value
	missed int64 // the floor when it was admitted
}

func (v valueCount) most() int64 { return v.Count + v.missed }

func (t *topValues) add(value []byte) {
	if i, ok := t.places[string(value)]; ok {
		t.counts[i].Count++
		return
	}
	if t.places == nil {
		t.places = map[string]int32{}
	}
	if len(t.counts) == maxValues {
		t.dropHalf()
	}
	text := string(value)
	t.places[text] = int32(len(t.counts))
	t.counts = append(t.counts, valueCount{Value{text, 1}, t.floor})
}

func (t *topValues) dropHalf() {
	mosts := make([]int64, len(t.counts))
	for i, v := range t.counts {
		mosts[i] = v.most()
	}
	slices.Sort(mosts)
	t.floor = mosts[len(mosts)/2]
	t.counts = slices.DeleteFunc(t.counts, func(v valueCount) bool { return v.most() <= t.floor })
	clear(t.places)
	for i, v := range t.counts {
		t.places[v.Value.Value] = int32(i)
	}
}

// top returns the n most frequent values, and whether they or their counts may be wrong.
func (t *topValues) top(n int) (values []Value, approximate bool) {
	values = make([]Value, len(t.counts))
	for i, v := range t.counts {
		values[i] = v.Value
	}
	slices.SortFunc(values, func(a, b Value) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Value, b.Value))
	})
	return slices.Clone(values[:min(n, len(values))]), t.floor > 0
}
