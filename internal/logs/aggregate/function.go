package aggregate

import (
	"unsafe"

	"github.com/rapidread/rapidread/internal/logs/field"
)

// A function is an aggregate function. To add one, write a state for it and list it here.
type function struct {
	// state names the state's type. Metrics of one field that have the same share one.
	state     string
	newColumn func() column
	numeric   bool // it reads numbers; otherwise a sample's Digits are a hash of the text
	// grows says that more entries make it larger, so that what a dropped group had is lost to it.
	grows bool
}

var functions = map[string]function{
	"count":    {state: "count", newColumn: newColumn[count], grows: true},
	"sum":      {state: "sum", newColumn: newColumn[sum], numeric: true, grows: true},
	"avg":      {state: "sum", newColumn: newColumn[sum], numeric: true},
	"min":      {state: "extremes", newColumn: newColumn[extremes], numeric: true},
	"max":      {state: "extremes", newColumn: newColumn[extremes], numeric: true},
	"p":        {state: "percentile", newColumn: newColumn[percentile], numeric: true},
	"distinct": {state: "distinct", newColumn: newColumn[distinct], grows: true},
}

// A state is what a function knows of one group. Its zero value has seen no entry.
type state[S any] interface {
	*S
	// update takes one entry's value, and returns by how many bytes the state grew.
	update(sample *field.Number) (grown int)
	// merge takes all that another state has seen.
	merge(other *S)
	finish(m *Metric) Figure
	// shrink gives up exactness where that saves memory, if asked to. It returns the bytes that
	// the state holds outside itself.
	shrink(sketch bool) (held int)
}

// A column holds one state for each cell of a table. They lie side by side, so that a million
// groups are not a million objects.
type column interface {
	// extend adds empty states, and returns their size.
	extend(cells int) (grown int)
	update(cell int, sample *field.Number) (grown int)
	merge(to, from int)
	move(to, from int)
	finish(cell int, m *Metric) Figure
	// truncate keeps the first cells, and returns their size after state.shrink.
	truncate(cells int, sketch bool) (size int)
}

type states[S any, P state[S]] struct{ of []S }

func newColumn[S any, P state[S]]() column { return new(states[S, P]) }

func (c *states[S, P]) extend(cells int) int {
	var empty S
	for range cells {
		c.of = append(c.of, empty)
	}
	return cells * int(unsafe.Sizeof(empty))
}

func (c *states[S, P]) update(cell int, sample *field.Number) int {
	return P(&c.of[cell]).update(sample)
}
func (c *states[S, P]) merge(to, from int)                { P(&c.of[to]).merge(&c.of[from]) }
func (c *states[S, P]) move(to, from int)                 { c.of[to] = c.of[from] }
func (c *states[S, P]) finish(cell int, m *Metric) Figure { return P(&c.of[cell]).finish(m) }

func (c *states[S, P]) truncate(cells int, sketch bool) (size int) {
	clear(c.of[cells:])
	c.of = c.of[:cells]
	for i := range c.of {
		size += int(unsafe.Sizeof(c.of[i])) + P(&c.of[i]).shrink(sketch)
	}
	return size
}
