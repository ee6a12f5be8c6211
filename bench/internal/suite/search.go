package suite

import (
	"context"
	"slices"

	"github.com/rapidread/rapidread/bench/internal/corpus"
	"github.com/rapidread/rapidread/bench/internal/mcp"
	"github.com/rapidread/rapidread/bench/internal/peer"
	"github.com/rapidread/rapidread/bench/internal/proc"
)

const (
	// noTimeout, in milliseconds, lets the slowest row finish in one call.
	noTimeout = 600_000

	// The default pages of rr.search_then_page and rr.search, and the largest of the latter.
	lookupPage, searchPage, largestPage = 5, 30, 1000
)

// A shape is how much of a search's result is wanted, which decides the tool that gives it.
type shape int

const (
	lookup    shape = iota // rr.search_then_page with its defaults
	firstPage              // rr.search with its defaults
	lastPage               // newest first
	allLines               // by following cursors
	count
)

// A question is a search that both Rapidread and the greps can make.
type question struct {
	peer.Query
	shape shape
}

func (l *lab) ask(want shape, regex bool, terms ...string) question {
	// Like Rapidread, a grep may stop once it knows that there is another page.
	limit := map[shape]int{lookup: lookupPage + 1, firstPage: searchPage + 1}[want]
	return question{peer.Query{Path: l.path, Tree: l.tree, Terms: terms, Regex: regex, Count: want == count, Limit: limit, Cold: l.cold}, want}
}

// put asks a server.
func (q question) put(ctx context.Context, c client, s *sample) error {
	tool, args := q.toolCall()
	for {
		result, err := c.search(ctx, tool, args, s)
		if err != nil {
			return err
		}
		for _, m := range result.Matches {
			l, err := matchedLine(q.Query, m)
			if err != nil {
				return err
			}
			s.answer.lines = append(s.answer.lines, l)
		}
		s.answer.total, s.answer.more = result.Total, result.HasMore
		if q.shape != allLines || !result.HasMore {
			break
		}
		args = mcp.Args{Cursor: result.Cursor, MaxMatches: largestPage, TimeoutMS: noTimeout}
	}
	if q.Tree {
		s.answer = s.answer.sorted()
	}
	return nil
}

func (q question) toolCall() (string, mcp.Args) {
	args := mcp.Args{Path: q.Path, CaseSensitive: q.Regex, TimeoutMS: noTimeout}
	args.Query, args.Regex = q.Pattern()
	switch q.shape {
	case lookup:
		return "rr.search_then_page", args
	case lastPage:
		args.Reverse = true
	case allLines:
		args.MaxMatches = largestPage
	case count:
		args.Mode = "count"
	}
	return "rr.search", args
}

// parse reads a grep's output.
func (q question) parse(out string) (answer, error) {
	a, err := parseGrep(q.Query, out)
	switch q.shape {
	case lookup, firstPage:
		a = a.page(q.Limit - 1)
	case lastPage:
		slices.Reverse(a.lines)
		a = a.page(searchPage)
	}
	return a, err
}

// questions are those of a race: one for all its trials, or one for each.
type questions []question

func (qs questions) at(trial int) question { return qs[trial%len(qs)] }

func (qs questions) call(ctx context.Context, c client, trial int, s *sample) error {
	return qs.at(trial).put(ctx, c, s)
}

// putTo returns a contender for each peer.
func (qs questions) putTo(peers peer.Set, role role) []contender {
	var all []contender
	for _, p := range peers {
		all = append(all, contender{name: p.Name, role: role, run: func(ctx context.Context, trial int) (sample, error) {
			q := qs.at(trial)
			return execute(ctx, p.Search(q.Query), q.parse)
		}})
	}
	return all
}

// execute times a command, and only then parses its output, if there is a parser.
func execute(ctx context.Context, c proc.Command, parse func(string) (answer, error)) (sample, error) {
	out, usage, err := c.Output(ctx)
	s := sample{elapsed: usage.Elapsed, peak: usage.Peak}
	if err == nil && parse != nil {
		s.answer, err = parse(string(out))
	}
	return s, err
}

// searchRace puts each question once to the servers and the greps; a single one, several times.
func (l *lab) searchRace(qs ...question) *race {
	r := &race{lab: l, trials: len(qs), distinct: len(qs) > 1}
	if !r.distinct {
		r.trials = l.Runs
	}
	r.contenders = append(l.bothWays(questions(qs).call), questions(qs).putTo(l.Peers.Greps(), rival)...)
	return r
}

// askEach makes a question of each term.
func (l *lab) askEach(shape shape, regex bool, terms []string) questions {
	var qs questions
	for _, term := range terms {
		qs = append(qs, l.ask(shape, regex, term))
	}
	return qs
}

// slow makes the contenders keep to the time budget.
func slow(contenders ...contender) []contender {
	for i := range contenders {
		contenders[i].slow = true
	}
	return contenders
}

// ripgrepScan is the unit in which work on a whole corpus is measured.
func (l *lab) ripgrepScan() []contender {
	return questions{l.ask(allLines, false, corpus.AbsentID)}.putTo(l.Peers.Only(peer.Ripgrep), yardstick)
}
