package read

import "fmt"

// SetIndex gives p an index that no public option could.
func (p *Pager) SetIndex(index Index) { p.index = index }

// SpansMade returns how many spans all Pagers have counted.
func SpansMade() int64 { return spansMade.Load() }

// DescribeByteCursor prints the fields of a token.
func DescribeByteCursor(token string) (string, error) {
	c, err := parseByteCursor(token)
	return fmt.Sprintln(c.name, c.offset, c.maxBytes, c.encoding, c.errors, c.raw), err
}
