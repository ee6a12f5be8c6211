package remote

// Entries are ordered by time and then by a key, so that a cursor can stop between two entries of
// the same instant. A pushed entry's key is its id, which the cluster can sort by. Another shipper's
// entry has no id: its key is a hash of its fields, so an instant that is cut by a page is fetched
// whole and sorted here. Those keys start with a digit, and so come before all ids.

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/zeebo/xxh3"

	vl "github.com/rapidread/rapidread/internal/remote/victoria"
)

// A position is the last entry that was returned. Its zero value is before the first.
type position struct {
	Instant int64  `json:"t,omitzero"`
	Key     string `json:"k,omitempty"`
	// Copies is how many entries with that very time and key have been returned.
	Copies int `json:"n,omitzero"`
}

func (p position) isPushed() bool { return p.Key >= "a" }

// A keyedRow is an entry with its place in the order.
type keyedRow struct {
	vl.Row
	position
}

func keyed(row vl.Row) keyedRow {
	key := string(row.Get(vl.IDField))
	if key == "" {
		var sum uint64 // the same in whatever order the fields come
		for _, f := range row.Fields {
			sum += xxh3.HashSeed(f.Value, xxh3.Hash(f.Name))
		}
		key = fmt.Sprintf("0%016x", sum)
	}
	return keyedRow{row, position{Instant: row.UnixNano(), Key: key}}
}

// An ordering reads the entries of a filter in order, a batch at a time.
type ordering struct {
	client  *vl.Client
	filter  *filter
	reverse bool
	batch   int
}

// maxBatch bounds the entries that are in memory at once.
const maxBatch = 10_000

func (o *ordering) compare(a, b position) int {
	order := cmp.Or(cmp.Compare(a.Instant, b.Instant), cmp.Compare(a.Key, b.Key))
	if o.reverse {
		return -order
	}
	return order
}

// after yields the selected entries that follow a position.
func (o *ordering) after(ctx context.Context, at position) iter.Seq2[keyedRow, error] {
	return func(yield func(keyedRow, error) bool) {
		emit := func(rows []keyedRow) bool {
			for _, row := range rows {
				row.Copies = 1
				if o.compare(row.position, at) == 0 {
					row.Copies = at.Copies + 1
				}
				at = row.position
				if o.filter.selects(ctx, row.Row) && !yield(row, nil) {
					return false
				}
			}
			return true
		}
		// inInstant says that the instant of at may have more entries without an id.
		for inInstant := at.Key != "" && !at.isPushed(); ; o.batch = min(2*o.batch, maxBatch) {
			var (
				rows []keyedRow
				more bool
				cut  position
				err  error
			)
			if inInstant {
				rows, more, err = o.restOfInstant(ctx, at)
			} else {
				rows, more, cut, err = o.nextBatch(ctx, at)
			}
			switch {
			case err != nil:
				yield(keyedRow{}, err)
				return
			case !emit(rows) || !more && !inInstant:
				return
			case cut.Key != "":
				at, inInstant = cut, true
			default:
				inInstant = inInstant && more
			}
		}
	}
}

// nextBatch returns entries that follow at, which must be past the entries without an id of its
// instant, if it is one of them. If the batch ends among such entries, it leaves them out and
// returns the position before them as cut.
func (o *ordering) nextBatch(ctx context.Context, at position) (rows []keyedRow, more bool, cut position, err error) {
	direction := ""
	if o.reverse {
		direction = " desc"
	}
	query := fmt.Sprintf("%s | sort by (%s%s, %s%[3]s) limit %[5]d", o.filter.within(o.following(at)), vl.TimeField, direction, vl.Quote(vl.IDField), o.batch)
	err = o.client.Query(ctx, query, func(row vl.Row) bool {
		rows = append(rows, keyed(row.Clone()))
		return true
	})
	slices.SortFunc(rows, func(a, b keyedRow) int { return o.compare(a.position, b.position) })
	more = len(rows) >= o.batch
	if more && !rows[len(rows)-1].isPushed() {
		cut = position{Instant: rows[len(rows)-1].Instant, Key: "0"}
		if o.reverse {
			cut.Key = "1"
		}
		rows = slices.DeleteFunc(rows, func(r keyedRow) bool { return r.Instant == cut.Instant && !r.isPushed() })
	}
	// A request that was repeated behind our back stores an id twice.
	rows = slices.CompactFunc(rows, func(a, b keyedRow) bool { return a.isPushed() && a.position == b.position })
	return rows, more, cut, err
}

func (o *ordering) following(at position) string {
	switch {
	case at.Key == "":
		return vl.All
	case o.reverse && !at.isPushed():
		return vl.Time("<", at.Instant)
	case o.reverse:
		return vl.And(vl.Time("<=", at.Instant), vl.Or(vl.Time("<", at.Instant), vl.Before(vl.IDField, at.Key)))
	}
	return vl.And(vl.Time(">=", at.Instant), vl.Or(vl.Time(">", at.Instant), vl.From(vl.IDField, at.Key+"\x00")))
}

// restOfInstant returns the next entries without an id that have the time of at.
func (o *ordering) restOfInstant(ctx context.Context, at position) (rows []keyedRow, more bool, err error) {
	trim := func() {
		slices.SortFunc(rows, func(a, b keyedRow) int { return o.compare(a.position, b.position) })
		more = more || len(rows) > o.batch
		rows = rows[:min(len(rows), o.batch)]
	}
	copies := 0
	err = o.client.Query(ctx, o.filter.within(vl.And(vl.At(at.Instant), vl.Not(pushed))), func(row vl.Row) bool {
		r := keyed(row)
		order := o.compare(r.position, at)
		if order == 0 {
			copies++
		}
		if order > 0 || order == 0 && copies > at.Copies {
			r.Row = row.Clone()
			rows = append(rows, r)
		}
		if len(rows) > 2*o.batch {
			trim()
		}
		return true
	})
	trim()
	return rows, more, err
}
