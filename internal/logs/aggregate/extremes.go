package aggregate

import "github.com/rapidread/rapidread/internal/logs/field"

// extremes serves min and max.
type extremes struct {
	least, greatest field.Number
	seen            bool
}

func (e *extremes) update(n *field.Number) int {
	e.include(n)
	return 0
}

func (e *extremes) include(n *field.Number) {
	if !e.seen || n.Float <= e.least.Float && n.Compare(e.least) < 0 {
		e.least = *n
	}
	if !e.seen || n.Float >= e.greatest.Float && n.Compare(e.greatest) > 0 {
		e.greatest = *n
	}
	e.seen = true
}

func (e *extremes) merge(other *extremes) {
	if other.seen {
		e.include(&other.least)
		e.include(&other.greatest)
	}
}

func (e *extremes) finish(m *Metric) Figure {
	if m.Function == "min" {
		return Figure{Number: e.least, Valid: e.seen}
	}
	return Figure{Number: e.greatest, Valid: e.seen}
}

func (*extremes) shrink(bool) int { return 0 }
