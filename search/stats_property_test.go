package search_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/big"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/testutil/must"
	"github.com/rapidread/rapidread/search"
)

func pick[T any](rng *rand.Rand, items ...T) T { return items[rng.IntN(len(items))] }

// randomEntry writes a JSON object with escapes, nesting, repeated and missing keys, and numbers as strings.
func randomEntry(rng *rand.Rand, depth int) string {
	var members []string
	for range 1 + rng.IntN(6) {
		key := pick(rng, "a", "a", "n", "n", "o", "o.a", "o.n", `\u0061`, "pad")
		var value string
		switch {
		case key == "o" && depth < 2:
			value = randomEntry(rng, depth+1)
		case key == "pad":
			value = `"` + strings.Repeat(`a=decoy \"n\":7 {[`, rng.IntN(5)) + `"`
		case strings.HasSuffix(key, "n"):
			value = pick(rng, strconv.Itoa(rng.IntN(20)-5), fmt.Sprintf("%.2f", rng.Float64()*10), `"7"`, `"2.50"`, "1e1", `"n/a"`, "null", "[1,30]")
		default:
			value = pick(rng, `"cart"`, `"CART"`, `"\/pay\/now"`, `"/pay/now"`, `"c\u0061rt"`, `"caf\u00e9"`, `"x\ny"`, `""`, "true", "null", `["cart","tag"]`,
				fmt.Sprintf(`"id%05d"`, rng.IntN(300)), fmt.Sprintf(`"id%05d"`, rng.IntN(300)), fmt.Sprintf(`"\u0069d%05d"`, rng.IntN(300)))
		}
		members = append(members, `"`+key+`"`+pick(rng, ":", ":", ": ")+value)
	}
	return "{" + strings.Join(members, ",") + "}"
}

// naiveField returns a field as encoding/json decodes it, or nil.
func naiveField(object map[string]any, path string) any {
	if value := object[path]; value != nil {
		return value
	}
	if head, rest, ok := strings.Cut(path, "."); ok {
		if inner, ok := object[head].(map[string]any); ok {
			return naiveField(inner, rest)
		}
	}
	return nil
}

func naiveText(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	return string(must.Get(json.Marshal(value)))
}

func naiveNumber(value any) (*big.Rat, bool) {
	if value == nil {
		return nil, false
	}
	return new(big.Rat).SetString(naiveText(value))
}

type naiveCondition struct{ name, operator, value string }

func (c naiveCondition) String() string {
	if c.operator == "!" {
		return "!" + c.name
	}
	return c.name + c.operator + c.value
}

func (c naiveCondition) holds(value any) bool {
	if c.operator == "" || c.operator == "!" {
		return (value != nil) == (c.operator == "")
	}
	if list, ok := value.([]any); ok || value == nil {
		return slices.ContainsFunc(list, c.holds)
	}
	switch c.operator {
	case "=", "!=":
		return strings.EqualFold(naiveText(value), c.value) == (c.operator == "=")
	case "~", "!~":
		return regexp.MustCompile("(?i)"+c.value).MatchString(naiveText(value)) == (c.operator == "~")
	}
	n, ok := naiveNumber(value)
	limit, _ := naiveNumber(c.value)
	return ok && (n.Cmp(limit) >= 0) == (c.operator == ">=")
}

func randomCondition(rng *rand.Rand) naiveCondition {
	text, number := pick(rng, "a", "o.a"), pick(rng, "n", "o.n")
	id := fmt.Sprintf("id%05d", rng.IntN(300))
	return pick(rng,
		naiveCondition{text, "=", id}, naiveCondition{text, "=", id}, naiveCondition{text, "~", "^" + id[:6]},
		naiveCondition{text, pick(rng, "=", "!="), pick(rng, "cart", "/pay/now", "CAFÉ", "decoy", "true")},
		naiveCondition{text, pick(rng, "~", "!~"), pick(rng, "^/pay", "car+t", `x\ny`)},
		naiveCondition{number, pick(rng, ">=", "<"), pick(rng, "2.5", "7", "-1")},
		naiveCondition{text, pick(rng, "", "!"), ""})
}

// naiveRows computes count, sum, min, max, p90 and distinct of a measure, in the order of rr.stats.
func naiveRows(entries []map[string]any, groupBy []string, measure string) (rows []string) {
	const null = "\xff" // sorts last
	groups := map[string][]any{}
	for _, e := range entries {
		var key []string
		for _, name := range groupBy {
			key = append(key, null)
			if value := naiveField(e, name); value != nil {
				key[len(key)-1] = naiveText(value)
			}
		}
		joined := strings.Join(key, "\x00")
		groups[joined] = append(groups[joined], naiveField(e, measure))
	}
	keys := slices.SortedFunc(maps.Keys(groups), func(a, b string) int { return cmp.Or(len(groups[b])-len(groups[a]), strings.Compare(a, b)) })
	for _, key := range keys {
		sum, texts := new(big.Rat), map[string]bool{}
		var numbers []float64
		for _, value := range groups[key] {
			if value != nil {
				texts[naiveText(value)] = true
			}
			if n, ok := naiveNumber(value); ok {
				sum.Add(sum, n)
				numbers = append(numbers, must.Get(strconv.ParseFloat(naiveText(value), 64)))
			}
		}
		slices.Sort(numbers)
		figures := []any{len(groups[key]), nil, nil, nil, nil, nil}
		if n := len(numbers); n > 0 {
			figures[1], _ = sum.Float64()
			figures[2], figures[3], figures[4] = numbers[0], numbers[n-1], numbers[int(math.Ceil(float64(n*9)/10))-1]
		}
		if len(texts) > 0 {
			figures[5] = len(texts)
		}
		var row []any
		for value := range strings.SplitSeq(key, "\x00") {
			row = append(row, value)
			if value == null {
				row[len(row)-1] = nil
			}
		}
		rows = append(rows, naiveText(append(row, figures...)))
	}
	return rows
}

func TestStatsEqualNaiveJSON(t *testing.T) {
	w := newWorld(t, 13, 512)
	var entries []map[string]any
	var places []string
	for _, name := range []string{"logs/a.log", "logs/b.log"} {
		var text strings.Builder
		for line := range 350 {
			entry := randomEntry(w.rng, 0)
			text.WriteString(entry + "\n")
			decoder := json.NewDecoder(strings.NewReader(entry))
			decoder.UseNumber()
			entries, places = append(entries, nil), append(places, fmt.Sprintf("%s:%d", name, line+1))
			check(decoder.Decode(&entries[len(entries)-1]))
		}
		w.write(name, text.String())
	}
	w.build("logs")
	pruned := false
	for range 30 {
		req := search.Request{Path: "logs", MaxMatches: 200}
		conditions := make([]naiveCondition, w.rng.IntN(3))
		for i := range conditions {
			conditions[i] = randomCondition(w.rng)
			req.Where = append(req.Where, conditions[i].String())
		}
		var selected []map[string]any
		var wantPlaces []string
		for i, e := range entries {
			if !slices.ContainsFunc(conditions, func(c naiveCondition) bool { return !c.holds(naiveField(e, c.name)) }) {
				selected, wantPlaces = append(selected, e), append(wantPlaces, places[i])
			}
		}
		measure := pick(w.rng, "n", "o.n")
		opt := search.StatsOptions{GroupBy: pick(w.rng, []string{"a"}, []string{"o.a", "n"}), Metrics: []string{"count"}, Top: 1000}
		for _, function := range []string{"sum", "min", "max", "p90", "distinct"} {
			opt.Metrics = append(opt.Metrics, function+"("+measure+")")
		}
		want := naiveRows(selected, opt.GroupBy, measure)
		for name, e := range w.engines() {
			what, table := fmt.Sprintf("%s: %q %+v", name, req.Where, opt), must.Get(e.Stats(t.Context(), req, opt))
			w.equal(what, rowsOf(table), want)
			if table.Entries != int64(len(selected)) || table.Groups != int64(len(want)) || table.Approximate || !table.Complete || table.Malformed > 0 {
				t.Fatalf("%s: %+v", what, table)
			}
			pruned = pruned || table.Stats.BytesScanned < table.Stats.BytesTotal
			if len(conditions) > 0 {
				w.equal(what, spots(w.all(e, req).Matches), wantPlaces)
			}
		}
	}
	if !pruned {
		t.Error("the index never spared a block")
	}
}

func rowsOf(table *search.Table) (rows []string) {
	for _, row := range table.Rows {
		rows = append(rows, naiveText(row))
	}
	return rows
}
