package suite

import (
	"context"
	"fmt"
	"slices"

	"github.com/rapidread/rapidread/bench/internal/report"
)

// The varied row checks a tree's lines against a grep's for many kinds of query. Each means the
// same in Go's syntax, ripgrep's and POSIX's, and none fills more than a few pages in a kernel tree.

var variedLiterals = []string{
	"deadbeef", "copyright (c) 1993", "should never happen", "müller", "JÖRG", "内存", "µs", "qzx", "zq",
	"[0][0][0]", "/*?", "\t \t \t \t", `\033[`, "0x7fffffffffff",
}

var variedRegexps = []string{
	`TODO.*(remove|delete)`,
	`^#define [A-Z_]{100}`,
	`(GET|PUT|DEL|POST) /`,
	`[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-`,
	`0x(dead|cafe|f00d)[0-9a-f]{4}`,
	`^static (int|void) [a-z_]+_probe_[a-z]+\(`,
	`colou?r(ful|less)`,
	`;;$`,
	`[a-z]{5}[0-9]{12}[xyz]`,
	`e.xact|exotic`,
	`[A-Z][a-z]+(é|ö|ß)[a-z]+ <`,
	`flags \| 0xfff[0-3]\)`,
}

// nameShapes each take an identifier's head, middle and tail.
var nameShapes = []string{
	`%[1]s[A-Za-z0-9_]*%[3]s`,
	`%[1]s(%[2]s|_none_)%[3]s`,
	`^.*%[1]s%[2]s%[3]s[^;]*$`,
	`(%[1]s|__)%[2]s%[3]s[(, ]?`,
	`%[1]s.{1,3}%[3]s|%[3]s%[2]s%[1]s`,
	`\b%[1]s%[2]s%[3]s\b`,
}

func (l *treeLab) variedRace(context.Context) (*race, error) {
	const total = 50
	names, err := l.names(total - len(variedLiterals) - len(variedRegexps))
	if err != nil {
		return nil, err
	}
	qs := slices.Concat(l.askEach(allLines, false, variedLiterals), l.askEach(allLines, true, variedRegexps))
	for i, name := range names {
		middle := len(name) / 2
		if shape := i % (len(nameShapes) + 2); shape < len(nameShapes) {
			qs = append(qs, l.ask(allLines, true, fmt.Sprintf(nameShapes[shape], name[:middle-1], name[middle-1:middle+1], name[middle+1:])))
		} else {
			qs = append(qs, l.ask(allLines, false, name[1:len(name)-1]))
		}
	}
	// A search with no index gets no time here, as the few queries that it could afford would be no fair sample.
	judge := qs.putTo(l.Peers.Greps().First(), rival)
	if judge == nil {
		judge = []contender{l.served(unindexed, qs.call)}
	}
	r := &race{lab: l.lab, contenders: append([]contender{l.served(indexed, qs.call)}, judge...), trials: len(qs), distinct: true}
	r.facts = func(row *report.Row) error {
		row.Facts = append(row.Facts, report.Fact{Value: float64(row.Ours[0].Runs), Unit: "queries gave the same lines as " + judge[0].name})
		return nil
	}
	return r, nil
}
