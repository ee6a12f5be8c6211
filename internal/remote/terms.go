package remote

// A pushed entry has all its text in one field. Other shippers spread it over all of them, beside
// which the server stores text of its own, where no term is sought. A wildcard also covers the
// fields that an entry lacks, as empty text.

import (
	"context"
	"fmt"
	"slices"

	"github.com/rapidread/rapidread/internal/query/match"
	vl "github.com/rapidread/rapidread/internal/remote/victoria"
)

// maxSpelledTerms keeps a query short. The first terms leave few entries for the others to be tried on.
const maxSpelledTerms = 2

var (
	pushed         = vl.Has(vl.IDField)
	hasPlaceholder = vl.And(vl.StartsWith(vl.TextField, vl.PlaceholderStart), vl.Not(pushed))
	serverFields   = []string{vl.TimeField, vl.StreamField, vl.StreamIDField}
)

// compileTerms returns a filter for the request's terms, and sets f.recheck if it needs one.
func (f *filter) compileTerms() (string, error) {
	r := &f.request
	groups := slices.Collect(slices.Chunk(r.Also, 1))
	for _, terms := range [][]string{r.Terms, r.Without} {
		if len(terms) > 0 {
			groups = append(groups, terms)
		}
	}
	all, inCopies := vl.All, vl.All
	f.misleading = vl.None
	for i, terms := range groups {
		pattern, err := match.Compile(match.Spec{Terms: terms, Regex: r.Regex, CaseSensitive: r.CaseSensitive, WholeWord: r.WholeWord})
		if err != nil {
			return "", err
		}
		holds, copyHolds := f.holds(pattern, i < maxSpelledTerms), f.matches(copyPrefix+"*", pattern)
		misleading := misleadingFor(pattern)
		if len(r.Without) > 0 && i == len(groups)-1 {
			f.termsAbsent, holds, copyHolds = pattern, vl.Or(vl.Not(holds), misleading), vl.Not(copyHolds)
		} else {
			f.terms = append(f.terms, pattern)
		}
		if misleading != vl.None {
			inCopies, f.misleading = vl.And(inCopies, copyHolds), vl.Or(f.misleading, misleading)
		}
		all = vl.And(all, holds)
	}
	if inCopies != vl.All {
		f.recheck = recheckInCopies(inCopies)
	}
	return all, nil
}

// misleadingFor selects the entries in which the server may find a pattern in text that nobody sent.
func misleadingFor(pattern *match.Pattern) string {
	switch {
	case foundIn(context.Background(), pattern, []byte("\n")):
		return vl.Not(pushed)
	case foundIn(context.Background(), pattern, []byte(vl.Placeholder)):
		return hasPlaceholder
	}
	return vl.None
}

// skipNeedlessRecheck spares the cost of f.recheck, which reads every field, where no entry needs it.
func (f *filter) skipNeedlessRecheck(ctx context.Context, at location) error {
	if f.recheck == "" {
		return nil
	}
	needed, err := at.has(ctx, vl.And(f.timeFilter(), f.misleading))
	if !needed {
		f.recheck = ""
	}
	return err
}

// copyPrefix begins the names of the copies that recheckInCopies searches.
const copyPrefix = vl.Prefix + "copy."

// recheckInCopies returns pipes that judge other shippers' entries by copies of the fields that were
// sent, since a wildcard cannot leave a field out. Dropping the empty fields, an emptied placeholder among
// them, also turns numbers into text, which a regexp in a pipe needs (see asText).
func recheckInCopies(inCopies string) string {
	unwanted := make([]string, len(serverFields))
	for i, name := range serverFields {
		unwanted[i] = copyPrefix + name
	}
	copies := vl.Quote(copyPrefix + "*")
	return fmt.Sprintf(` | format if (%s) "" as %s | drop_empty_fields | copy * as %s | delete %s | filter %s | delete %[3]s`,
		hasPlaceholder, vl.TextField, copies, vl.QuoteAll(unwanted), vl.Or(pushed, inCopies))
}

// matches selects the entries in whose field a pattern has a match. A name may end in a wildcard.
func (f *filter) matches(name string, pattern *match.Pattern) string {
	expr := vl.WithinLines(pattern.Required()[0])
	if f.request.WholeWord {
		return vl.MatchesWord(name, expr)
	}
	return vl.Matches(name, expr)
}

// holds selects the entries in which a pattern has a match, be it in a placeholder.
func (f *filter) holds(pattern *match.Pattern, spelled bool) string {
	var spellings []string
	if spelled {
		spellings = vl.Spellings(pattern.Required()[0])
	}
	in := func(name string) string {
		if spellings == nil {
			return f.matches(name, pattern)
		}
		plainly := make([]string, len(spellings))
		for i, spelling := range spellings {
			plainly[i] = vl.Matches(name, spelling)
		}
		return vl.And(vl.Or(plainly...), f.matches(name, pattern))
	}
	own := in(vl.TextField)
	if f.request.Plain {
		own = vl.Or(own, vl.And(vl.Has(vl.PlainField), in(vl.PlainField)))
	}
	return vl.Or(vl.And(pushed, own), vl.And(vl.Not(pushed), in("*")))
}

// contains reports whether our own matcher finds a pattern in an entry.
func (f *filter) contains(ctx context.Context, row vl.Row, pattern *match.Pattern) bool {
	isPushed := row.Get(vl.IDField) != nil
	return slices.ContainsFunc(row.Fields, func(stored vl.Field) bool {
		var sought bool
		switch name := string(stored.Name); {
		case name == vl.TextField:
			sought = hasText(row)
		case isPushed:
			sought = name == vl.PlainField && f.request.Plain
		default:
			sought = !slices.Contains(serverFields, name)
		}
		return sought && foundIn(ctx, pattern, stored.Value)
	})
}

func foundIn(ctx context.Context, pattern *match.Pattern, text []byte) bool {
	m := pattern.Matcher()
	defer m.Release()
	_, found := m.Find(ctx, text, 0)
	return found
}
