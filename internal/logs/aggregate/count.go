package aggregate

import "github.com/rapidread/rapidread/internal/logs/field"

// count is the number of entries.
type count uint64

func (c *count) update(*field.Number) int {
	*c++
	return 0
}

func (c *count) merge(other *count)    { *c += *other }
func (c *count) finish(*Metric) Figure { return Count(uint64(*c)) }
func (*count) shrink(bool) int         { return 0 }
