package aggregate

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/logs/field"
	"github.com/rapidread/rapidread/internal/testutil/must"
)

// fill gives a table lines of key=value pairs, in batches of that size. at is a time in seconds.
func fill(table *Table, side Side, lines []string, batchSize int) {
	finder := field.NewFinder(append(slices.Clone(table.plan.Fields), "at")...)
	for some := range slices.Chunk(lines, batchSize) {
		batch := table.plan.NewBatch()
		for _, line := range some {
			finder.Reset()
			finder.Pairs([]byte(line))
			at, timed := finder.Values[len(table.plan.Fields)].Number()
			batch.Add(finder.Values, int64(at.Float*1e9), timed)
		}
		batch.Finish()
		if err := table.Add(batch, side); err != nil {
			panic(err)
		}
	}
}

func compute(spec Spec, batchSize int, sides ...[]string) Result {
	table := must.Get(NewPlan(spec, logs.Range{}, len(sides) == 2)).NewTable()
	for pass := 0; pass == 0 || pass == 1 && table.Dropped(); pass++ {
		if pass == 1 {
			table.Recount()
		}
		for side, lines := range sides {
			fill(table, Side(side), lines, batchSize)
		}
	}
	return table.Finish()
}

func show(r Result) string {
	var rows []string
	for _, row := range r.Rows {
		var cells []string
		for _, cell := range row {
			if cell.Kind == Null {
				cell.Text = "null"
			}
			cells = append(cells, cell.Text)
		}
		rows = append(rows, strings.Join(cells, " "))
	}
	return strings.Join(rows, "; ")
}

func TestRows(t *testing.T) {
	split := func(s string) []string { return strings.Split(s, "|") }
	now := split("at=1 g=a v=0.1|at=2 g=a v=0.2|at=61 g=a v=1.5s|at=62 g=b v=-3|g=b v=x|at=3 v=7|at=4 g=c")
	then := split("at=1 g=a v=1|at=1 g=d v=1|at=1 g=d v=2|at=1 g=d v=3")
	g := []string{"g"}
	for _, c := range []struct {
		spec  Spec
		sides [][]string
		want  string
	}{
		{Spec{}, [][]string{nil}, "0"},
		{Spec{GroupBy: g}, [][]string{now}, "a 3; b 2; c 1; null 1"},
		{Spec{GroupBy: g, Sort: "g", Top: 2}, [][]string{now}, "c 1; b 2"},
		{Spec{GroupBy: g, Metrics: split("sum(v)|min(v)|max(v)|avg(v)|p50(v)|distinct(v)"), Sort: "+ SUM(v)"}, [][]string{now},
			"b -3 -3 -3 -3 -3 2; null 7 7 7 7 7 1; a 1500.3 0.1 1500 500.09999999999997 0.2 3; c null null null null null null"},
		{Spec{GroupBy: g, Every: "1m", Top: 2}, [][]string{now}, "1970-01-01T00:00:00Z a 2; 1970-01-01T00:01:00Z a 1; 1970-01-01T00:01:00Z b 1"},
		{Spec{GroupBy: g, Top: 3}, [][]string{now, then}, "d 0 3 0; a 3 1 3; b 2 0 null"},
		{Spec{GroupBy: g, Top: 1, Sort: "ratio:count"}, [][]string{now, then}, "a 3 1 3"},
		{Spec{Metrics: split("sum(v)|max(v)")}, [][]string{split("v=9007199254740993|v=9007199254740992|v=2")}, "18014398509481987 9007199254740993"},
		{Spec{Metrics: split("sum(v)")}, [][]string{split("v=1e30|v=1|v=-1e30")}, "1"},
		{Spec{Metrics: split("sum(v)")}, [][]string{slices.Repeat([]string{"v=-1e18"}, 2000)}, "-2e+21"},
	} {
		if got := show(compute(c.spec, 2, c.sides...)); got != c.want {
			t.Errorf("%+v:\ngot  %s\nwant %s", c.spec, got, c.want)
		}
	}
}

func TestSketchesKeepTheirBounds(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{100, ExactValues, 2 * ExactValues} {
		var lines []string
		var values []float64
		for i := range n {
			x := math.Round(math.Exp(rng.NormFloat64()*2+5)) - 20
			values, lines = append(values, x), append(lines, fmt.Sprintf("v=%.0f u=%d", x, i))
		}
		slices.Sort(values)
		got := compute(Spec{Metrics: []string{"p7(v)", "p50(v)", "p99.9(v)", "distinct(u)"}}, 1000, lines)
		for i, want := range []float64{values[(n*7+99)/100-1], values[n/2-1], values[(n*999+999)/1000-1], float64(n)} {
			bound := 0.0
			if n > ExactValues {
				bound = []float64{0.01, 0.01, 0.01, 0.03}[i]
			}
			if x := got.Rows[0][i].Float; math.Abs(x-want) > bound*math.Abs(want) || got.Approximate != (n > ExactValues) {
				t.Errorf("%d values, metric %d: got %v, want %v; approximate %v", n, i, x, want, got.Approximate)
			}
		}
	}
}

func TestDroppingKeepsTheHeaviestExactly(t *testing.T) {
	var lines []string
	for i := range 30_000 {
		group := "once" + strconv.Itoa(i)
		switch {
		case i < 6000:
			group = "early" + strconv.Itoa(i/10)
		case i%150 == 0:
			group = "thin"
		}
		lines = append(lines, fmt.Sprintf("at=%d g=%s v=%d", i, group, i*7919%30_000))
	}
	for _, spec := range []Spec{
		{Metrics: []string{"count", "sum(v)", "p50(v)"}, Top: 1},
		{Metrics: []string{"max(v)", "count"}, Top: 3},
		{Metrics: []string{"count"}, Top: 1, Every: "4h"},
		{Sort: "+g", Top: 3},
	} {
		spec.GroupBy = []string{"g"}
		want := compute(spec, 1000, lines)
		was := TableBytes
		TableBytes = 64 << 10
		got, again := compute(spec, 1000, lines), compute(spec, 77, lines)
		TableBytes = was
		if show(got) != show(want) || show(again) != show(want) || !got.Approximate || want.Approximate {
			t.Errorf("%+v:\ngot  %s\nand  %s\nwant %s", spec, show(got), show(again), show(want))
		}
		if got.Groups != again.Groups || math.Abs(float64(got.Groups-want.Groups)) > 0.03*float64(want.Groups) {
			t.Errorf("%+v: %d and %d groups, want %d", spec, got.Groups, again.Groups, want.Groups)
		}
	}
}

func TestRenameMergesGroups(t *testing.T) {
	spec := Spec{GroupBy: []string{"g"}, Metrics: []string{"count", "sum(v)", "min(v)", "p90(v)", "distinct(v)"}, Every: "1d"}
	var apart, together []string
	for i := range 22_000 {
		apart = append(apart, fmt.Sprintf("at=1 g=%s v=%d", []string{"x1", "x2", "x2", "y"}[i%4], i))
		together = append(together, fmt.Sprintf("at=1 g=%s v=%d", []string{"x", "x", "x", "y"}[i%4], i))
	}
	table := must.Get(NewPlan(spec, logs.Range{}, false)).NewTable()
	fill(table, Current, apart, 1000)
	table.Rename(0, func(values []string) []string {
		for i := range values {
			values[i] = values[i][:1]
		}
		return values
	})
	if got, want := show(table.Finish()), show(compute(spec, 1000, together)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestLongValuesStayApart(t *testing.T) {
	long := "g=" + strings.Repeat("é", 40_000)
	got := compute(Spec{GroupBy: []string{"g"}}, 1, []string{long + "a", long + "b", long + "a"})
	if got.Groups != 2 || got.Rows[0][1].Text != "2" || len(got.Rows[0][0].Text) > MaxValueBytes+30 {
		t.Errorf("got %d groups: %.200s", got.Groups, show(got))
	}
}

func TestBadSpecsTeach(t *testing.T) {
	specs := map[string][]Spec{
		"p95(took)": nil, "5m": {{Every: "5"}, {Every: "0s"}}, "+count": {{Sort: "took"}, {Sort: "ratio:count"}},
		"at most": {{Top: 1001}, {GroupBy: strings.Fields("a b c d e")}}, `"route"`: {{GroupBy: []string{""}}},
	}
	for _, metric := range strings.Fields("p95 p101(x) p(x) p5s(x) avg() median(x) sum(x count(x) min(a),max(a)") {
		specs["p95(took)"] = append(specs["p95(took)"], Spec{Metrics: []string{metric}})
	}
	for example, list := range specs {
		for _, spec := range list {
			if _, err := NewPlan(spec, logs.Range{}, false); fault.HintOf(err) == "" || !strings.Contains(err.Error(), example) {
				t.Errorf("%+v: %v", spec, err)
			}
		}
	}
}
