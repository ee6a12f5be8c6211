package suite

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/rapidread/rapidread/bench/internal/peer"
	"github.com/rapidread/rapidread/bench/internal/report"
)

// fake claims to take that many milliseconds. It answers with the trial's number, or in trial wrongAt with another.
func fake(name string, role role, ms, wrongAt int) contender {
	return contender{name: name, role: role, run: func(ctx context.Context, trial int) (sample, error) {
		s := sample{elapsed: time.Duration(ms) * time.Millisecond, answer: answer{total: int64(trial)}}
		if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) < s.elapsed {
			return s, context.DeadlineExceeded
		}
		if trial == wrongAt {
			s.answer.total = -1
		}
		return s, nil
	}}
}

const never = -1

func runs(row report.Row) map[string]int {
	counts := map[string]int{}
	for _, m := range append(row.Ours, row.Peers...) {
		counts[m.Name] = m.Runs
	}
	return counts
}

func TestOnlyBeatenPeersAreSpared(t *testing.T) {
	r := &race{trials: 20, distinct: true, contenders: []contender{
		fake("indexed", ours, 1, never), fake("no index", ours, 400, never), slow(fake("slow", ours, 900, never))[0],
		fake("rg", rival, 700, never), fake("leader", rival, 400, never), fake("close", rival, 440, never),
		fake("behind", rival, 500, never), fake("far behind", rival, 1200, never), fake("hopeless", rival, 9000, never),
	}}
	var row report.Row
	if err := r.run(t.Context(), time.Second, &row); err != nil {
		t.Fatal(err)
	}
	want := map[string]int{"indexed": 20, "no index": 20, "slow": 3, "rg": 20, "leader": 20, "close": 20, "behind": 3, "far behind": 1, "hopeless": 0}
	if got := runs(row); !maps.Equal(got, want) {
		t.Errorf("runs: %v", got)
	}
	if m := row.Ours[0]; m.VsRipgrep != 700 || m.VsFastest != 400 || !row.Peers[len(row.Peers)-1].Killed {
		t.Errorf("got %+v", row)
	}
}

func TestARepeatedQuestionKeepsToTheBudget(t *testing.T) {
	r := &race{trials: 9, contenders: []contender{
		fake("quick", ours, 1, never), fake("middling", ours, 250, never), fake("slow", ours, 1400, never),
		fake("very slow", ours, 3000, never), fake("rg", rival, 60_000, never),
	}}
	r.chill() // asks the first question each time
	r.trials = 9
	var row report.Row
	if err := r.run(t.Context(), time.Second, &row); err != nil {
		t.Fatal(err)
	}
	if got := runs(row); !maps.Equal(got, map[string]int{"quick": 9, "middling": 4, "slow": 3, "very slow": 1, "rg": 1}) {
		t.Errorf("runs: %v", got)
	}
}

func TestAWrongAnswerOfOursFailsTheRow(t *testing.T) {
	for _, judge := range []role{rival, witness, ours} {
		r := &race{trials: 20, distinct: true, contenders: []contender{fake("indexed", ours, 1, 17), fake("judge", judge, 5000, never)}}
		row := (&session{Suite: &Suite{Budget: time.Second}}).runRow(t.Context(), report.Row{}, r, nil)
		if !strings.Contains(row.Failed, `trial 18, "indexed" differs from judge`) || row.Ours != nil {
			t.Errorf("got %+v", row)
		}
	}
}

func TestAPeersWrongAnswerHasNoTime(t *testing.T) {
	r := &race{trials: 5, distinct: true, contenders: []contender{fake("indexed", ours, 1, never), fake("rg", rival, 9, never), fake("other", rival, 2, 3)}}
	var row report.Row
	if err := r.run(t.Context(), time.Second, &row); err != nil {
		t.Fatal(err)
	}
	if m := row.Peers[1]; m.Runs != 4 || m.Disagreed != 1 {
		t.Errorf("got %+v", m)
	}
}

func TestAnswersAreComparedLineByLine(t *testing.T) {
	file, tree := peer.Query{}, peer.Query{Tree: true, Path: "t"}
	long := strings.Repeat("x", wholeLineBytes)
	for _, c := range []struct {
		q          peer.Query
		got, want  string
		difference string
	}{
		{file, "1:a\n2:b:c\n", "1:a\r\n2:b:c", ""},
		{file, "1:a\n", "1:a\n2:b\n", "no line"},
		{file, "1:a\n2:b\n", "1:a\n", "the extra line"},
		{file, "1:a\n", "2:a\n", "in place of"},
		{file, "1:a\n", "1:A\n", "in place of"},
		{file, "1:a window\n", "1:" + long, ""},
		{file, "2:a window\n", "1:" + long, "in place of"},
		{tree, "b:1:x\na:10:y\na:9:z\n", "a:9:z\na:10:y\nb:1:x\n", ""},
		{tree, "a:1:x\n", "b:1:x\n", "in place of"},
		{peer.Query{Count: true}, "", "0\n", ""},
		{peer.Query{Count: true}, "12\n", "13\n", "the total 12"},
	} {
		got, err1 := parseGrep(c.q, c.got)
		want, err2 := parseGrep(c.q, c.want)
		difference := got.difference(want)
		if err1 != nil || err2 != nil || (difference == "") != (c.difference == "") || !strings.Contains(difference, c.difference) {
			t.Errorf("%.40q against %.40q: %q, %v", c.got, c.want, difference, fmt.Sprint(err1, err2))
		}
	}
}
