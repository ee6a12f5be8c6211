package suite

import (
	"context"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rapidread/rapidread/bench/internal/mcp"
	"github.com/rapidread/rapidread/bench/internal/peer"
)

// tool returns a contender for the named peer, if it was found.
func (l *lab) tool(name string, args func(trial int) []string, parse func(trial int, out string) (answer, error)) []contender {
	var found []contender
	for _, p := range l.Peers.Only(name) {
		found = append(found, contender{name: name, role: rival, run: func(ctx context.Context, trial int) (sample, error) {
			return execute(ctx, p.Command(args(trial)...), func(out string) (answer, error) { return parse(trial, out) })
		}})
	}
	return found
}

// known is a witness for a total that the survey found.
func known(total int64) contender {
	return contender{name: "a plain count", role: witness, run: func(context.Context, int) (sample, error) {
		return sample{answer: answer{total: total}}, nil
	}}
}

func (l *logLab) deepLinesRace(context.Context) (*race, error) {
	const deepest, lines = 25_000_000, 100
	survey, err := l.survey()
	if err != nil {
		return nil, err
	}
	// Each trial reads other lines, within 1% of the same depth.
	depth := min(deepest, survey.Lines*97/100)
	start := func(trial int) int64 { return 1 + depth + depth/100*int64(trial)/int64(l.Queries) }
	ours := l.firstCalls(func(ctx context.Context, c client, trial int, s *sample) error {
		result, err := c.Call(ctx, "rr.read_lines", mcp.Args{Path: l.path, StartLine: start(trial), MaxLines: lines})
		if err == nil {
			s.answer.lines, err = parseRows(result.Content, "|")
		}
		return err
	})
	ours[1].slow = true
	numbered := func(trial int, text string) answer {
		var a answer
		for row := range strings.Lines(text) {
			a.lines = append(a.lines, newLine("", start(trial)+int64(len(a.lines)), row))
		}
		return a
	}
	truth := contender{name: "a plain read", role: witness, run: func(_ context.Context, trial int) (sample, error) {
		text, err := survey.Read(start(trial), lines)
		return sample{answer: numbered(trial, text)}, err
	}}
	sed := l.tool(peer.Sed, func(trial int) []string {
		return []string{"-n", fmt.Sprintf("%d,%dp;%[2]dq", start(trial), start(trial)+lines-1), l.path}
	}, func(trial int, out string) (answer, error) { return numbered(trial, out), nil })
	return &race{lab: l.lab, contenders: slices.Concat(ours, []contender{truth}, slow(sed...)), trials: l.Queries, distinct: true}, nil
}

// tailRace is run against wc, because numbering the last lines means counting all of them.
func (l *logLab) tailRace(context.Context) (*race, error) {
	survey, err := l.survey()
	if err != nil {
		return nil, err
	}
	ours := l.firstCalls(func(ctx context.Context, c client, _ int, s *sample) error {
		result, err := c.Call(ctx, "rr.read_tail", mcp.Args{Path: l.path})
		if err == nil {
			s.answer.total = result.TotalLines
		}
		return err
	})
	wc := l.tool(peer.Wc, func(int) []string { return []string{"-l", l.path} }, func(_ int, out string) (answer, error) {
		a, err := parseCount(out)
		if survey.Unterminated {
			a.total++
		}
		return a, err
	})
	return &race{lab: l.lab, contenders: append(append(ours, known(survey.Lines)), wc...), trials: l.Runs}, nil
}

// cursorWalkRace keeps to a part of the log, since a walk's cost is the same for every page.
func (l *logLab) cursorWalkRace(context.Context) (*race, error) {
	head, err := l.Cache.Head(l.log, 64<<20)
	if err != nil {
		return nil, err
	}
	lab, err := l.newLab(head.Path, false)
	if err != nil {
		return nil, err
	}
	ours := lab.bothWays(func(ctx context.Context, c client, _ int, s *sample) error {
		sum := crc32.NewIEEE()
		page, err := c.Call(ctx, "rr.make_cursor", mcp.Args{Path: head.Path})
		for err == nil && !page.EOF {
			if page, err = c.Call(ctx, "rr.read_next", mcp.Args{Cursor: page.Cursor}); err == nil {
				_, err = sum.Write([]byte(page.Content))
			}
		}
		s.answer.total = int64(sum.Sum32())
		return err
	})
	cat := lab.tool(peer.Cat, func(int) []string { return []string{head.Path} }, func(_ int, out string) (answer, error) {
		if !utf8.ValidString(out) {
			return answer{}, skip("the log is not valid UTF-8, so its pages can't equal its bytes")
		}
		return answer{total: int64(crc32.ChecksumIEEE([]byte(strings.TrimPrefix(out, "\uFEFF"))))}, nil
	})
	return &race{lab: lab, contenders: append(ours, cat...), trials: l.Runs}, nil
}
