package where

import (
	"bytes"
	"cmp"
	"context"
	"regexp"
	"strings"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/base/limits"
	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/logs/field"
	"github.com/rapidread/rapidread/internal/logs/template"
)

// An Operator is what a Condition asks of a field.
type Operator uint8

// The operators.
const (
	Present Operator = iota
	Absent
	NotEqual
	NotMatch
	AtMost
	AtLeast
	Equal
	Match
	Less
	Greater
)

// spellings has those of two characters first, so that the first to fit is the longest.
var spellings = [...]string{
	NotEqual: "!=", NotMatch: "!~", AtMost: "<=", AtLeast: ">=", Equal: "=", Match: "~", Less: "<", Greater: ">",
}

const examples = "status>=500, route=/cart, user!=bot, path~^/api/, agent!~curl, trace_id or !trace_id"

// A Condition is a test of one field.
type Condition struct {
	Name     string
	Operator Operator
	Value    string
	// Numeric says that the Operator orders, and that Value is this Number.
	Numeric bool
	Number  field.Number

	text          []byte
	regexp        *pattern
	level         logs.Level // if the field is @level, and Value names one
	caseSensitive bool
}

// ParseCondition reads a condition such as status>=500.
func ParseCondition(text string, caseSensitive bool) (Condition, error) {
	if len(text) > limits.QueryBytes {
		return Condition{}, fault.New(fault.TooLarge, "a condition of %d bytes exceeds the limit of %d; compare a part with ~", len(text), limits.QueryBytes)
	}
	c := cutOperator(text)
	c.text, c.caseSensitive = []byte(c.Value), caseSensitive
	switch {
	case c.Name == "":
		return c, fault.New(fault.Argument, "condition %.60q names no field; write one such as %s", text, examples)
	case c.Name[0] == '!':
		return c, fault.New(fault.Argument, "condition %.60q has ! before a name, which takes no value; write user!=bot, agent!~curl or !trace_id", text)
	case c.Value == "" && c.Operator > Absent && c.Operator != Equal && c.Operator != NotEqual:
		return c, fault.New(fault.Argument, "condition %.60q has no value; write one such as %s", text, examples)
	case c.Operator == Match || c.Operator == NotMatch:
		var err error
		c.regexp, err = compilePattern(c.Value, caseSensitive, "condition", text, "path~^/api/")
		return c, err
	case c.orders():
		c.Number, c.Numeric = field.ParseNumber(c.text)
	}
	if c.Name == Level {
		c.level = logs.LevelNamed(c.text)
	}
	return c, nil
}

// cutOperator splits a condition at its first operator. Spaces after that belong to the value,
// unless there are some before it too.
func cutOperator(text string) Condition {
	for at := range len(text) {
		for operator, spelling := range spellings {
			if value, ok := strings.CutPrefix(text[at:], spelling); ok && spelling != "" {
				if strings.HasSuffix(text[:at], " ") {
					value = strings.TrimSpace(value)
				}
				return Condition{Name: strings.TrimSpace(text[:at]), Operator: Operator(operator), Value: value}
			}
		}
	}
	if name, ok := strings.CutPrefix(strings.TrimSpace(text), "!"); ok {
		return Condition{Name: strings.TrimSpace(name), Operator: Absent}
	}
	return Condition{Name: strings.TrimSpace(text), Operator: Present}
}

func (c *Condition) orders() bool {
	return c.Operator == Less || c.Operator == AtMost || c.Operator == Greater || c.Operator == AtLeast
}

// maxArrayDepth is how many arrays deep elements are tried. A deeper array is tried as text.
const maxArrayDepth = 8

// Holds tests a field's value. It may overwrite *scratch.
func (c *Condition) Holds(v field.Value, scratch *[]byte) bool {
	return c.holds(context.Background(), v, scratch)
}

// holds may be wrong once ctx has ended.
func (c *Condition) holds(ctx context.Context, v field.Value, scratch *[]byte) bool {
	if c.Operator <= Absent {
		return v.Present() == (c.Operator == Present)
	}
	return c.holdsForAny(ctx, v, scratch, maxArrayDepth)
}

func (c *Condition) holdsForAny(ctx context.Context, v field.Value, scratch *[]byte, depth int) bool {
	switch {
	case !v.Present():
		return false
	case v.Kind == field.Array && depth > 0:
		for element := field.Elements(v.Raw); element.Next(); {
			if c.holdsForAny(ctx, element.Value, scratch, depth-1) {
				return true
			}
		}
		return false
	case c.Numeric:
		n, ok := v.Number()
		return ok && c.accepts(n.Compare(c.Number))
	}
	text := v.Text(scratch)
	switch {
	case c.regexp != nil:
		return c.regexp.matches(ctx, text) == (c.Operator == Match)
	case c.level != 0:
		return c.accepts(cmp.Compare(logs.LevelNamed(text), c.level))
	case c.orders():
		return c.accepts(bytes.Compare(text, c.text))
	}
	return c.equals(text) == (c.Operator == Equal)
}

func (c *Condition) equals(text []byte) bool {
	if string(text) == c.Value || !c.caseSensitive && bytes.EqualFold(text, c.text) {
		return true
	}
	// A template that was copied from a summary stands for all that were joined in it.
	return c.Name == Template && template.Covers(c.Value, string(text))
}

// accepts tests the outcome of comparing a field's value with the condition's.
func (c *Condition) accepts(order int) bool {
	switch c.Operator {
	case Less:
		return order < 0
	case AtMost:
		return order <= 0
	case Greater:
		return order > 0
	case AtLeast:
		return order >= 0
	}
	return (order == 0) == (c.Operator == Equal)
}

var joinedConditions = regexp.MustCompile(`(?i)(,| and | or |&&|\|\|) ?[\w.@-]+ ?[!=<>~]`)

// Slip names the likely mistake in a condition that is valid but written in another language's
// way. It returns "" if there is none.
func (c *Condition) Slip() string {
	value := c.Value
	switch {
	case c.Operator <= Absent:
		return ""
	case c.regexp == nil && value != "" && strings.ContainsRune("=<>~", rune(value[0])):
		return "the operators are = != < <= > >= ~ and !~, and all that follows the first is the value"
	case joinedConditions.MatchString(value):
		return "give each condition as an item of its own, and alternatives as a regexp: route~^(/cart|/pay)$"
	case len(value) >= 2 && value[0] == value[len(value)-1] && (value[0] == '"' || value[0] == '\''):
		return "quotes are part of the value, so leave them out"
	case c.Operator == Equal && c.Name != Template && strings.ContainsAny(value, "*|"):
		return "= compares the whole text, and ~ takes a regexp: path~^/api/"
	}
	return ""
}

// String returns the condition as it is written.
func (c *Condition) String() string {
	if c.Operator == Absent {
		return "!" + c.Name
	}
	return c.Name + spellings[c.Operator] + c.Value
}
