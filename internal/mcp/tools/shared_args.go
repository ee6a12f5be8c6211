package tools

import (
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/base/limits"
	"github.com/rapidread/rapidread/internal/engine/api"
)

type encodingArg struct {
	Encoding string `arg:"encoding"`
}

// lineArgs belong to every tool that returns lines.
type lineArgs struct {
	MaxLineBytes int `arg:"max_line_bytes" default:"2000" doc:"Longer lines are clipped"`
	encodingArg
}

// lineBytes keeps one line within the budget.
func (c *call) lineBytes(a lineArgs) int { return min(a.MaxLineBytes, c.budget) }

type timeArgs struct {
	Since    string `arg:"since" doc:"Inclusive: RFC 3339, '2026-03-01 14:05', a date, or 15m, 2h, 1d ago"`
	Until    string `arg:"until" doc:"Exclusive"`
	Timezone string `arg:"timezone" doc:"Of a log that names none"`
}

func (a timeArgs) bounded() bool { return a.Since != "" || a.Until != "" }

// overrideArgs replace what is detected of a log.
type overrideArgs struct {
	TimeField  string `arg:"time_field"`
	LevelField string `arg:"level_field"`
	TimeFormat string `arg:"time_format" doc:"strftime"`
}

func (a overrideArgs) override(r *api.Request) {
	r.TimeField, r.LevelField, r.TimeFormat = a.TimeField, a.LevelField, a.TimeFormat
}

type rawArg struct {
	Raw bool `arg:"raw" doc:"Match only the stored text, undecoded"`
}

type levelArg struct {
	Level string `arg:"level" doc:"The least, such as warn"`
}

type whereArgs struct {
	Where   []string `arg:"where" doc:"Field tests: status>=500, route=/a, path~^/api, !user"`
	Extract string   `arg:"extract" doc:"Regexp whose (?P<name>) groups are fields"`
}

type timeoutArg struct {
	TimeoutMS int64 `arg:"timeout_ms" default:"30000"`
}

const defaultTimeout = 30 * time.Second

func (a timeoutArg) timeout() time.Duration {
	if a.TimeoutMS == 0 {
		return defaultTimeout
	}
	const never = 1 << 40 // 35 years, and far from overflow
	return time.Duration(min(a.TimeoutMS, never)) * time.Millisecond
}

// fileArgs choose the files of a call.
type fileArgs struct {
	Path           string   `arg:"path" default:"." doc:"A file, directory, zip or tar"`
	Paths          []string `arg:"paths" doc:"Several, in place of path"`
	Pattern        []string `arg:"pattern,single" doc:"Glob of files, such as *.{go,md} or src/**"`
	Exclude        []string `arg:"exclude,single" doc:"Glob of files to leave out"`
	Types          []string `arg:"types" doc:"As ripgrep's: go, py, ts, log"`
	IncludeIgnored bool     `arg:"include_ignored" doc:"Also what .gitignore hides"`
	FollowLinks    bool     `arg:"follow_links"`
	Archives       bool     `arg:"archives" doc:"Also inside zip and tar files"`
}

// choose sets the fields of r that choose files.
func (a *fileArgs) choose(r *api.Request) {
	r.Path, r.Paths, r.Patterns, r.Excludes, r.Types = a.Path, a.Paths, a.Pattern, a.Exclude, a.Types
	r.IncludeIgnored, r.FollowLinks, r.Archives = a.IncludeIgnored, a.FollowLinks, a.Archives
}

// filterArgs choose the lines of a search or a summary.
type filterArgs struct {
	Query         *string  `arg:"query" doc:"Literal text in any case, unless regex or case_sensitive"`
	Regex         bool     `arg:"regex" doc:"Go syntax, one line at a time"`
	CaseSensitive bool     `arg:"case_sensitive"`
	WholeWord     bool     `arg:"whole_word"`
	Also          []string `arg:"also" doc:"Terms it must hold too"`
	Without       []string `arg:"without" doc:"Terms it must not hold"`
	Scope         string   `arg:"scope" enum:"line|entry|file" doc:"Where the terms must hold. entry is a whole log event"`
	levelArg
	whereArgs
	rawArg
	fileArgs
	timeArgs
	overrideArgs
	timeoutArg
}

func (c *call) request(a *filterArgs) (api.Request, error) {
	if n := len(a.Also) + len(a.Without); n > limits.Terms {
		return api.Request{}, fault.New(fault.TooLarge, "also and without hold %d terms; give at most %d in all", n, limits.Terms)
	}
	r := api.Request{
		Terms: terms(a.Query), Also: a.Also, Without: a.Without,
		Regex: a.Regex, CaseSensitive: a.CaseSensitive, WholeWord: a.WholeWord,
		Since: a.Since, Until: a.Until, Timezone: a.Timezone,
		Timeout: a.timeout(), Workspace: c.files,
	}
	r.Scope, r.Level, r.Plain = api.Scope(a.Scope), a.Level, !a.Raw
	r.Where, r.Extract = a.Where, a.Extract
	a.override(&r)
	a.choose(&r)
	return r, nil
}

func terms(query *string) []string {
	if query == nil || *query == "" {
		return nil
	}
	return []string{*query}
}

func requireQuery(query *string) error {
	switch {
	case query == nil:
		return fault.New(fault.Argument, "query is required; give the text to find")
	case *query == "":
		return fault.New(fault.Range, "query is empty; give the text to find")
	}
	return nil
}
