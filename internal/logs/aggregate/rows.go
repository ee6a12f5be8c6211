package aggregate

import (
	"bytes"
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rapidread/rapidread/internal/logs/field"
)

// A Side is one of the two sets of entries that are compared.
type Side int

// The sides.
const (
	Current Side = iota
	Baseline
)

// A Figure is the value of a metric. The zero Figure is null.
type Figure struct {
	field.Number
	Valid bool
	// Approximate says that it comes from a sketch.
	Approximate bool
}

// Count returns n as a Figure.
func Count(n uint64) Figure {
	return Figure{Number: field.Number{Float: float64(n), Digits: n, Exact: true}, Valid: true}
}

// Float returns x as a Figure, or null if it has overflowed.
func Float(x float64) Figure {
	if math.IsInf(x, 0) || math.IsNaN(x) {
		return Figure{}
	}
	return Figure{Number: field.Number{Float: x}, Valid: true}
}

func ratio(now, then Figure) Figure {
	if !now.Valid || !then.Valid || then.Float == 0 {
		return Figure{}
	}
	return Float(now.Float / then.Float)
}

// A Group is the entries with equal values, in all or in one bucket of time.
type Group struct {
	Values  []field.Value // without escapes; one for each of Plan.GroupBy
	Bucket  int64         // its start, in nanoseconds since 1970
	Metrics [2][]Figure   // for each Side, one for each of Plan.Metrics
}

// A CellKind says what a Cell holds.
type CellKind uint8

// The kinds of cell.
const (
	Null CellKind = iota
	Text
	Numeric
)

// A Cell is one value of a result's row.
type Cell struct {
	Kind CellKind
	// Text is a group's value, a bucket's start, or a number in JSON's syntax with all its digits.
	Text  string
	Float float64
}

// MarshalJSON writes null, a string, or a number with all its digits, which a float64 would round.
func (c Cell) MarshalJSON() ([]byte, error) {
	switch c.Kind {
	case Null:
		return []byte("null"), nil
	case Numeric:
		return []byte(c.Text), nil
	}
	var quoted bytes.Buffer
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false) // that is for the caller's encoder to decide
	err := encoder.Encode(c.Text)
	return bytes.TrimSpace(quoted.Bytes()), err
}

func (f Figure) cell() Cell {
	if !f.Valid {
		return Cell{}
	}
	if !f.Exact {
		format := byte('f')
		if size := math.Abs(f.Float); size != 0 && (size < 1e-6 || size >= 1e21) {
			format = 'e'
		}
		return Cell{Numeric, strconv.FormatFloat(f.Float+0, format, -1, 64), f.Float}
	}
	text := strconv.FormatUint(f.Digits, 10)
	if places := int(f.Scale); places > 0 {
		text = strings.Repeat("0", max(0, places+1-len(text))) + text
		point := len(text) - places
		text = strings.TrimSuffix(text[:point]+"."+strings.TrimRight(text[point:], "0"), ".")
	}
	if f.Negative {
		text = "-" + text
	}
	return Cell{Numeric, text, f.Float}
}

// Best sorts groups as the Plan asks, and returns the first Top of them.
func (p *Plan) Best(groups []Group) []Group {
	slices.SortFunc(groups, p.compareGroups)
	return groups[:min(len(groups), p.Top)]
}

func (p *Plan) compareGroups(a, b Group) int {
	x, y := p.order.rank(&a), p.order.rank(&b)
	return p.order.compare(&x, &y)
}

// Rows lays out the Best groups or, if the Plan has buckets, each bucket of each of those.
// approximate says that a figure in them comes from a sketch.
func (p *Plan) Rows(groups []Group) (rows [][]Cell, approximate bool) {
	slices.SortFunc(groups, func(a, b Group) int {
		if a.Bucket != b.Bucket {
			return cmp.Compare(a.Bucket, b.Bucket)
		}
		return p.compareGroups(a, b)
	})
	rows = make([][]Cell, len(groups))
	width := len(p.Columns())
	for i, g := range groups {
		row := make([]Cell, 0, width)
		if p.Every > 0 {
			row = append(row, Cell{Kind: Text, Text: p.Buckets.Time(g.Bucket).Format(time.RFC3339Nano)})
		}
		for _, v := range g.Values {
			var cell Cell
			if v.Present() {
				cell = Cell{Kind: Text, Text: strings.ToValidUTF8(string(v.Raw), "\uFFFD")}
			}
			row = append(row, cell)
		}
		for m, now := range g.Metrics[Current] {
			row = append(row, now.cell())
			approximate = approximate || now.Approximate
			if p.Compared {
				then := g.Metrics[Baseline][m]
				row = append(row, then.cell(), ratio(now, then).cell())
				approximate = approximate || then.Approximate
			}
		}
		rows[i] = row
	}
	return rows, approximate
}
