package victoria

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// Quote writes any text as a LogsQL string, which is spelled as Go's are. All that a user has
// typed, field names too, goes into a query through it.
func Quote(text string) string { return strconv.Quote(text) }

// QuoteAll writes a list of strings, with commas between them.
func QuoteAll(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = Quote(text)
	}
	return strings.Join(quoted, ", ")
}

// Filters that select every entry, and none.
const (
	All  = "*"
	None = "!*"
)

// And joins filters that must all hold.
func And(filters ...string) string { return join(filters, " AND ", All, None) }

// Or joins filters of which one must hold.
func Or(filters ...string) string { return join(filters, " OR ", None, All) }

func join(filters []string, operator, neutral, decisive string) string {
	filters = slices.DeleteFunc(slices.Clone(filters), func(f string) bool { return f == neutral })
	switch {
	case len(filters) == 0:
		return neutral
	case slices.Contains(filters, decisive):
		return decisive
	case len(filters) == 1:
		return filters[0]
	}
	return "(" + strings.Join(filters, operator) + ")"
}

// Not negates a filter.
func Not(filter string) string {
	switch filter {
	case All:
		return None
	case None:
		return All
	}
	return "!(" + filter + ")"
}

// Has selects the entries that have a field.
func Has(name string) string { return Quote(name) + ":*" }

// Equals selects the entries whose field is exactly value.
func Equals(name, value string) string { return Quote(name) + ":=" + Quote(value) }

// StartsWith selects the entries whose field begins with prefix.
func StartsWith(name, prefix string) string { return Equals(name, prefix) + "*" }

// Matches selects the entries in whose field a regexp finds a match. A user's must come from Regexp.
func Matches(name, expr string) string { return Quote(name) + ":~" + Quote(expr) }

// From selects the entries whose field is not before text, byte by byte. Before selects the others.
func From(name, text string) string { return Not(Before(name, text)) }

// Before selects the entries whose field is before text, byte by byte.
func Before(name, text string) string { return Quote(name) + `:string_range("", ` + Quote(text) + ")" }

// Time selects the entries whose time compares with an instant as the operator says: >, >=, < or <=.
func Time(operator string, instant int64) string {
	return TimeField + ":" + operator + time.Unix(0, instant).UTC().Format("2006-01-02T15:04:05.000000000Z")
}

// At selects the entries of one instant.
func At(instant int64) string { return And(Time(">=", instant), Time("<=", instant)) }
