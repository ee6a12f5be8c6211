package aggregate

import (
	"bytes"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/rapidread/rapidread/internal/logs/field"
)

// A Tally counts entries, and what they lacked.
type Tally struct {
	Entries int64
	// Untimed counts those that are in no bucket, for want of a time.
	Untimed int64
	// Malformed counts those that are unbalanced JSON.
	Malformed int64
	// These have a count for each of Plan.Fields. A field that is absent is not also NotNumeric.
	Absent, NotNumeric [MaxGroupBy + MaxMetrics]int64
	// Commas has a bit for each field with a value such as 1,5 or 1,234, which could be read two ways.
	Commas uint32
}

func (t *Tally) add(other *Tally) {
	t.Entries += other.Entries
	t.Untimed += other.Untimed
	t.Commas |= other.Commas
	t.Malformed += other.Malformed
	for i := range t.Absent {
		t.Absent[i] += other.Absent[i]
		t.NotNumeric[i] += other.NotNumeric[i]
	}
}

// A Batch holds some entries in the form in which a Table takes them. It belongs to one goroutine
// at a time, and refers to none of their text.
type Batch struct {
	plan    *Plan
	tally   Tally
	entries []batchEntry
	keys    []byte
	samples []field.Number
	scratch []byte
}

type batchEntry struct {
	hash   uint64 // of the group's key
	keyEnd uint32
	inputs uint32 // a bit for each of Plan.inputs of which there is a sample
}

var batches = sync.Pool{New: func() any { return new(Batch) }}

// NewBatch returns an empty Batch.
func (p *Plan) NewBatch() *Batch {
	b := batches.Get().(*Batch)
	*b = Batch{plan: p, entries: b.entries[:0], keys: b.keys[:0], samples: b.samples[:0]}
	return b
}

// Add takes an entry's values, one for each of Plan.Fields. Its time, in nanoseconds since 1970,
// matters only if the Plan has buckets.
func (b *Batch) Add(values []field.Value, at int64, timed bool) {
	p := b.plan
	b.tally.Entries++
	values = values[:len(p.Fields)]
	for i := range values {
		if values[i].Kind == field.Absent {
			b.tally.Absent[i]++
		}
	}
	firstSample := len(b.samples)
	inputs := b.addSamples(values)
	if p.Every > 0 && !timed {
		b.tally.Untimed++
		b.samples = b.samples[:firstSample]
		return
	}
	keys := b.keys
	for i := range p.GroupBy {
		switch v := &values[i]; {
		case v.Kind == field.Absent:
			keys = appendNull(keys)
		case v.Kind != field.Escaped && fitsShort(keys, v.Raw):
			keys = appendShort(keys, v.Raw)
		default:
			keys = appendValue(keys, v.Text(&b.scratch))
		}
	}
	if p.Every > 0 {
		keys = appendStart(keys, p.Buckets.Start(at))
	}
	b.keys = keys
	b.entries = append(b.entries, batchEntry{keyEnd: uint32(len(keys)), inputs: inputs})
}

// NoteMalformed counts the entry last added as unbalanced JSON.
func (b *Batch) NoteMalformed() { b.tally.Malformed++ }

func (b *Batch) addSamples(values []field.Value) (inputs uint32) {
	for i, in := range b.plan.inputs {
		v := &values[in.field]
		if v.Kind == field.Absent {
			continue
		}
		text := v.Raw
		if v.Kind == field.Escaped {
			text = v.Text(&b.scratch)
		}
		b.samples = append(b.samples, field.Number{})
		if sample := &b.samples[len(b.samples)-1]; !in.numeric {
			sample.Digits = xxh3.Hash(text)
		} else if !sample.Parse(text) {
			b.samples = b.samples[:len(b.samples)-1]
			b.tally.NotNumeric[in.field]++
			if bytes.IndexByte(text, ',') > 0 && len(bytes.Trim(text, "0123456789,.-")) == 0 {
				b.tally.Commas |= 1 << in.field
			}
			continue
		}
		inputs |= 1 << i
	}
	return inputs
}

// Finish hashes the keys, which is the last of the work that any core can do. Hashing each key as
// it is written would make the processor wait for the write.
func (b *Batch) Finish() {
	start, suffix := uint32(0), uint32(0)
	if b.plan.Every > 0 {
		suffix = startBytes
	}
	for i := range b.entries {
		e := &b.entries[i]
		e.hash, start = xxh3.Hash(b.keys[start:e.keyEnd-suffix]), e.keyEnd
	}
}
