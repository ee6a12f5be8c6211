package where

import (
	"context"
	"regexp"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/logs/field"
	"github.com/rapidread/rapidread/internal/testutil/must"
)

func TestConditions(t *testing.T) {
	const line = `{"status":"503","id":9007199254740993,"took":"1.5s","size":3072,"route":"\/Cart","q":"a=b","e":"",` +
		`"tags":["x",[7],null],"none":[],"nil":null,"day":"2026-03-01","@level":"WARN"}`
	for want, conditions := range map[bool]string{
		true: `status>=500|status >= 500|status=503|id>9007199254740992|took>1s|took<=1500|size>=3KiB|route=/cart|route~^/c|route!~^/x|q=a=b|e=|` +
			`tags=X|tags>6|tags!=x|none|!nil|!gone|day>2026-02-28|route!=/pay|@level>=info|@level=warning|@level<error`,
		false: `status>503|status=503.0|id<=9007199254740992|route>5|route<5|route=/car|tags=null|none!=x|nil|gone!=x|gone!~x|gone<5|!e|Status=503|q= a=b`,
	} {
		for text := range strings.SplitSeq(conditions, "|") {
			c := must.Get(ParseCondition(text, false))
			if got := c.Holds(field.Lookup([]byte(line), c.Name), new([]byte)); got != want {
				t.Errorf("%s is %v", text, got)
			}
		}
	}
	for _, text := range []string{"route=/cart", "route~cart"} {
		if c := must.Get(ParseCondition(text, true)); c.Holds(field.Plain([]byte("/Cart")), nil) {
			t.Errorf("%s ignores case", text)
		}
	}
}

func TestLongTextIsMatchedUntilTheContextEnds(t *testing.T) {
	p := must.Get(compilePattern(`(?P<n>\d+)x{500}`, true, "", "", ""))
	text := []byte(strings.Repeat("é ", 10_000) + "42" + strings.Repeat("x", 500))
	ctx, cancel := context.WithCancel(t.Context())
	if groups := p.groups(ctx, text); !p.matches(ctx, text) || string(text[groups[2]:groups[3]]) != "42" {
		t.Errorf("got the groups %v", groups)
	}
	cancel()
	if p.matches(ctx, text) || p.groups(ctx, text) != nil {
		t.Error("it went on after its context had ended")
	}
}

func TestMistakesTeach(t *testing.T) {
	for example, spec := range map[string]Spec{
		"status>=500": {Where: []string{">=500"}}, "route=/cart": {Where: []string{"took>"}}, "user!=bot": {Where: []string{"!user=bot"}},
		"path~^/api/": {Where: []string{"path~(a"}}, "(?P<took>": {Extract: `took (\d+)`}, "RE2": {Extract: `(?=a)`},
		"repeat": {Where: []string{"a~" + strings.Repeat("x{1000}", 9)}},
	} {
		if _, err := Compile(spec); fault.HintOf(err) == "" || !strings.Contains(err.Error(), example) {
			t.Errorf("%+v: %v", spec, err)
		}
	}
	for text, slips := range map[string]bool{`a==5`: true, `a=>5`: true, `a="x"`: true, `a>1 AND b=2`: true, `a=/api/*`: true, `a=x, y`: false, `a~x|y`: false} {
		if c := must.Get(ParseCondition(text, false)); (c.Slip() != "") != slips {
			t.Errorf("%s: %q", text, c.Slip())
		}
	}
}

func TestOnlyEqualityAndRegexpsNeedText(t *testing.T) {
	for condition, want := range map[string]string{
		"id=9f3a1c": "9f3a1c", "route=/api/orders/v2": "orders", "ip=10.0.3.7": "10.0.3.7", `path~^/(shop)+/(items)?\d+`: "shop",
		"id!=9f3a1c": "", "id>9f3a1c": "", "id!~9f3a1c": "", "@level=error": "", "trace_id": "", "a~foo|bar": "",
	} {
		if got, _ := must.Get(Compile(Spec{Where: []string{condition}})).Needed(); got != want {
			t.Errorf("%s needs %q, want %q", condition, got, want)
		}
	}
}

// A value that meets a condition holds all the text that the condition is said to need.
func FuzzCondition(f *testing.F) {
	f.Add("a=/Disk", `"\/di\u017F\u212a"`)
	f.Add("a~^9f3+a", `["x","\u0039f33a"]`)
	f.Add("a>=1.5s", `2000`)
	f.Fuzz(func(t *testing.T, condition, stored string) {
		filter, err := Compile(Spec{Where: []string{condition}})
		if err != nil {
			return
		}
		value, _, _ := field.Parse([]byte(stored))
		if !filter.Conditions[0].Holds(value, new([]byte)) {
			return
		}
		if _, needed := filter.Needed(); !regexp.MustCompile("(?i)" + needed).MatchString(stored) {
			t.Fatalf("%s holds for %s, which lacks %s", condition, stored, needed)
		}
	})
}
