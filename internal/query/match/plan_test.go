package match

import (
	"strings"
	"testing"
)

func TestPlans(t *testing.T) {
	for _, c := range []struct {
		spec Spec
		plan string
	}{
		{literal("10.0.0.1"), `probes 10.0.0.1`},
		{literal("Get"), `probes [Gg][Ee][Tt]`},
		{regex(`(?i)Get`), `probes [Gg][Ee][Tt]`},
		{exactCase(regex(`(?i)Get`)), `probes [Gg][Ee][Tt]`},
		{exactCase(literal("ask")), `probes ask`},
		{literal("ask"), `probes [Aa][Ss][Kk], strays \xC5\xBF|\xE2\x84\xAA`},
		{literal("已"), `probes \xE5\xB7\xB2`},
		{exactCase(literal("b\u00e4r")), `probes b\xC3\xA4r|ba\xCC\x88r`},
		{wholeWords(exactCase(literal("id"))), `probes id, DFA from 0 before`},
		{exactCase(literal("panic", "fatal", "error")), `buckets panic|fatal|error`},
		{exactCase(regex(`(GET|PUT) /a`)), `probes GET /a|PUT /a`},
		{exactCase(regex(`after 1[01][0-9]{2}ms`)), `probes after 1[01][0-9][0-9]ms`},
		{exactCase(regex(`[a-z]{2}[0-9]{2}[xyz]`)), `probes [a-z][a-z][0-9][0-9][x-z]`},
		{exactCase(regex(`[0-9a-f]{4}`)), `buckets [0-9a-f][0-9a-f][0-9a-f][0-9a-f]`},
		{exactCase(regex(`.*timeout.*`)), `probes timeout`},
		{exactCase(regex(`code=\d+`)), `probes code=[0-9]`},
		{exactCase(regex(`^timeout$`)), `probes timeout, DFA from 0 before`},
		{exactCase(regex(`a.timeout`)), `probes timeout, DFA from 5 before`},
		{exactCase(regex(`a.*timeout after`)), `probes timeout after, DFA from the line's start`},
		{exactCase(regex(`ab\x{FFFD}`)), `probes ab, DFA from 0 before`},
		{regex(`\pL{3}`), `DFA only`},
		{regex(`needle|.`), `DFA only`},
		{regex(`x*`), `DFA only`},
	} {
		if got := compile(t, c.spec).required[0].filter.String(); got != c.plan {
			t.Errorf("%+v\n got %s\nwant %s", c.spec, got, c.plan)
		}
	}
}

func TestRarestTermProposesLines(t *testing.T) {
	m := compile(t, exactCase(Spec{Terms: []string{"e"}, Also: []string{"to", "checksum"}})).Matcher()
	if got := m.driver.filter.String(); got != "probes checksum" {
		t.Errorf("got %s", got)
	}
}

func TestRequiredTreesAreWhole(t *testing.T) {
	var got []string
	for _, tree := range compile(t, exactCase(Spec{Terms: []string{`a+`, `bc`}, Also: []string{`d*e`}, Without: []string{`f`}, Regex: true})).Required() {
		got = append(got, tree.String())
	}
	if strings.Join(got, " ") != "a+|bc d*e" {
		t.Errorf("got %q", got)
	}
}
