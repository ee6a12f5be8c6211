package grep

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/pflag"

	"github.com/rapidread/rapidread/internal/code"
	"github.com/rapidread/rapidread/internal/engine/api"
)

// symbolOptions are the flags that find declarations in place of a pattern.
type symbolOptions struct {
	definition, kind string
	// findsSymbols is set by --definition and --outline.
	findsSymbols, body bool
}

func (o *symbolOptions) declareSymbols(f *pflag.FlagSet) {
	f.Func("definition", "show where `NAME` is declared, best first; Type.method and * work, and every argument is then a PATH",
		func(name string) error {
			o.definition, o.findsSymbols = name, true
			if strings.TrimSpace(name) == "" {
				return errors.New("the name is empty; use --outline to list all declarations")
			}
			return nil
		})
	declareSwitch(f, "outline", "", "show the line of each declaration; every argument is then a PATH", func() { o.findsSymbols = true })
	f.StringVar(&o.kind, "kind", "", "with those two, show only this `KIND`: "+strings.Join(code.KindNames, ", "))
	f.BoolVar(&o.body, "body", false, "with those two, show each declaration whole")
}

func (o *options) checkSymbols() error {
	switch {
	case !o.findsSymbols && (o.kind != "" || o.body):
		return errors.New("--kind and --body concern declarations; add --definition NAME or --outline")
	case !o.findsSymbols:
	case o.patternsGiven() || o.invert || o.casing != caseSensitive || o.since != "" || o.until != "" || o.maxCount > 0:
		return errors.New("--definition and --outline select by exact name; leave out -e, -f, -v, -i, -S, -m, --since and --until")
	case o.before+o.after > 0:
		return errors.New("--definition and --outline show no context; use --body")
	case o.mode != modeLines && o.mode != modeFiles && o.mode != modeCount:
		return errors.New("--definition and --outline print lines, or files with -l or -c; leave out the other kind of output")
	}
	return nil
}

// listSymbols prints the line that holds the name of each symbol.
func (r *runner) listSymbols(ctx context.Context, request api.Request, spell speller) (*api.Report, error) {
	request.Name, request.Kind, request.Body = r.definition, r.kind, r.body
	request.MaxMatches, request.MaxPerFile, request.MaxLineBytes = api.Unlimited, 0, api.Unlimited
	list, err := r.files.engine.Symbols(ctx, request)
	if err != nil {
		return nil, err
	}
	if !r.wantsLines() {
		r.countSymbols(list.Symbols, spell)
		return &list.Report, nil
	}
	defer r.end()
	var last api.Symbol
	for _, s := range list.Symbols {
		if s.Path != last.Path {
			r.begin(spell(s.Path))
		} else if s.Line == last.Line || r.body && s.StartLine >= last.StartLine && s.EndLine <= last.EndLine {
			continue // it has been shown
		}
		last = s
		if !r.body {
			s.Body = append(s.Body, s.NameLine)
		}
		for _, line := range s.Body {
			if !r.showLine(api.Line{Path: s.Path, Number: line.Number, Offset: line.Start, Text: line.Text, Context: line.Number != s.Line}) {
				return &list.Report, nil
			}
		}
	}
	return &list.Report, nil
}

func (r *runner) countSymbols(symbols []api.Symbol, spell speller) {
	counts := map[string]int64{}
	for _, s := range symbols {
		counts[s.Path]++
	}
	for _, s := range symbols {
		if count := counts[s.Path]; count > 0 {
			r.showCount(spell(s.Path), count)
			delete(counts, s.Path)
		}
	}
}
