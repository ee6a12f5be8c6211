package search_test

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rapidread/rapidread/internal/testutil/must"
	"github.com/rapidread/rapidread/search"
)

// An event is one entry of a story, which every format has to tell alike.
type event struct {
	at     time.Time
	level  string
	source int
	lines  []string // the message, and then its trace
}

var storyLevels = []string{"DEBUG", "INFO", "WARN", "ERROR"}

func randomStory(rng *rand.Rand, length int) (story []event) {
	at := time.Date(2026, 3, 1, 14, 0, 0, 0, time.UTC)
	for i := range length {
		at = at.Add(time.Duration(1+rng.IntN(9000)) * time.Millisecond)
		e := event{at: at, level: storyLevels[rng.IntN(4)], source: rng.IntN(2)}
		e.lines = []string{fmt.Sprintf("%s order %d", []string{"cannot charge", "served <cart>", `said "no" to`}[rng.IntN(3)], 1000+i)}
		switch rng.IntN(4) {
		case 0:
			e.lines = append(e.lines, "java.io.IOException: card declined")
			for range 1 + rng.IntN(6) {
				e.lines = append(e.lines, fmt.Sprintf("\tat shop.Pay.<init>(Pay.java:%d)", rng.IntN(99)))
			}
		case 1:
			e.lines = append(e.lines, "Traceback (most recent call last):", `  File "pay.py", line 3`, "    run()", "KeyError: declined")
		}
		story = append(story, e)
	}
	return story
}

func (e event) iso() string     { return e.at.Format("2006-01-02T15:04:05.000Z") }
func (e event) nanos() string   { return e.at.Format("2006-01-02T15:04:05.000000000Z") }
func (e event) message() string { return strings.Join(e.lines, "\n") }
func (e event) stream() string  { return []string{"stdout", "stderr"}[e.source] }

func quoted(text string) string { return string(must.Get(json.Marshal(text))) }

type storyWriter func(rng *rand.Rand, story []event) string

func eachEvent(write func(e event) string) storyWriter {
	return func(_ *rand.Rand, story []event) string {
		var b strings.Builder
		for _, e := range story {
			b.WriteString(write(e) + "\n")
		}
		return b.String()
	}
}

// wrapped writes each line of an event in a frame, or several. The lines of two sources are mixed.
func wrapped(header func(e event) string, frames func(rng *rand.Rand, e event, line string) []string) storyWriter {
	return func(rng *rand.Rand, story []event) string {
		var out []string
		var waiting [2][]string
		flush := func(source, count int) {
			out, waiting[source] = append(out, waiting[source][:count]...), waiting[source][count:]
		}
		for _, e := range story {
			flush(e.source, len(waiting[e.source]))
			for i, line := range e.lines {
				if i == 0 {
					line = header(e) + line
				}
				waiting[e.source] = append(waiting[e.source], frames(rng, e, line)...)
			}
			flush(e.source, 1+rng.IntN(len(waiting[e.source])))
			flush(1-e.source, min(len(waiting[1-e.source]), 1+rng.IntN(3)))
		}
		return strings.Join(slices.Concat(out, waiting[0], waiting[1]), "\n") + "\n"
	}
}

func levelHeader(e event) string { return e.level + " shop.App - " }

func prefixed(prefix func(e event) string) storyWriter {
	return wrapped(levelHeader, func(_ *rand.Rand, e event, line string) []string { return []string{prefix(e) + line} })
}

func split(frame func(e event, piece string, last bool) string) storyWriter {
	return wrapped(levelHeader, func(rng *rand.Rand, e event, line string) (frames []string) {
		for len(line) > 1 && rng.IntN(3) == 0 {
			n := 1 + rng.IntN(len(line)-1)
			frames, line = append(frames, frame(e, line[:n], false)), line[n:]
		}
		return append(frames, frame(e, line, true))
	})
}

func listed(open, between, end string, write func(e event) string) storyWriter {
	return func(_ *rand.Rand, story []event) string {
		var elements []string
		for _, e := range story {
			elements = append(elements, write(e))
		}
		return open + strings.Join(elements, between) + end
	}
}

func table(separator rune) storyWriter {
	return func(_ *rand.Rand, story []event) string {
		var b strings.Builder
		w := csv.NewWriter(&b)
		w.Comma, w.UseCRLF = separator, separator == ','
		check(w.Write([]string{"message", "severity", "logged at"}))
		for _, e := range story {
			check(w.Write([]string{e.message(), strings.ToLower(e.level), e.iso()}))
		}
		w.Flush()
		return b.String()
	}
}

func jsonEvent(e event) string {
	return fmt.Sprintf(`{"msg":%s,"level":%q,"time":%q}`, quoted(e.message()), strings.ToLower(e.level), e.iso())
}

func textEvent(e event) string {
	return e.at.Format("2006-01-02 15:04:05,000 ") + levelHeader(e) + e.message()
}

func colouredEvent(e event) string {
	return "\x1b[2m" + e.iso() + "\x1b[0m \x1b[31m" + e.level + "\x1b[0m \x1b[1m" + strings.Replace(e.message(), " ", "\x1b[0m ", 1)
}

func otlpRecord(e event) string {
	number := 5 + 4*slices.Index(storyLevels, e.level)
	return fmt.Sprintf(`{"timeUnixNano":"%d","severityNumber":%d,"body":{"stringValue":%s}}`, e.at.UnixNano(), number, quoted(e.message()))
}

var storyWriters = map[string]storyWriter{
	"text":   eachEvent(textEvent),
	"colour": eachEvent(colouredEvent),
	"JSON":   eachEvent(jsonEvent),
	"mixed": eachEvent(func(e event) string {
		return []func(event) string{textEvent, jsonEvent, colouredEvent}[e.at.UnixMilli()%3](e)
	}),
	"epochs, then text": eachEvent(func(e event) string {
		if e.at.Minute() > 0 {
			return textEvent(e)
		}
		return fmt.Sprintf("%d %s %s", e.at.UnixMilli(), e.level, e.message())
	}),
	"Docker": split(func(e event, piece string, last bool) string {
		if last {
			piece += "\n"
		}
		return fmt.Sprintf(`{"log":%s,"stream":%q,"time":%q}`, quoted(piece), e.stream(), e.at.Format(time.RFC3339Nano))
	}),
	"CRI": split(func(e event, piece string, last bool) string {
		return e.nanos() + " " + e.stream() + map[bool]string{true: " F ", false: " P "}[last] + piece
	}),
	"kubectl": prefixed(func(e event) string { return fmt.Sprintf("[pod/shop-%d/app] %s ", e.source, e.nanos()) }),
	"journalctl": prefixed(func(e event) string {
		return fmt.Sprintf("%s web1 shop[%d]: ", e.at.Format("2006-01-02T15:04:05.000000-0700"), 800+e.source)
	}),
	"GitHub": prefixed(func(e event) string { return fmt.Sprintf("job %d\tRun the tests\t%s ", e.source, e.nanos()) }),
	"compose": wrapped(func(e event) string { return e.iso() + " " + levelHeader(e) },
		func(_ *rand.Rand, e event, line string) []string {
			return []string{fmt.Sprintf("shop-%d  | %s", e.source, line)}
		}),
	"Splunk": eachEvent(func(e event) string {
		return fmt.Sprintf(`{"preview":false,"result":{"_raw":%s,"_time":%q}}`, quoted(levelHeader(e)+e.message()), e.iso())
	}),
	"OTLP": func(rng *rand.Rand, story []event) (text string) {
		for batch := range slices.Chunk(story, 1+rng.IntN(5)) {
			text += listed(`{"resourceLogs":[{"scopeLogs":[{"logRecords":[`, ",", "]}]}]}\n", otlpRecord)(rng, batch)
		}
		return text
	},
	"array on one line": listed(`{"events":[`, ",", `],"nextToken":"x"}`, jsonEvent),
	"array of lines":    listed("[\n", ",\n", "\n]\n", jsonEvent),
	"printed array": listed("[ ", ", ", " ]\n", func(e event) string {
		return string(must.Get(json.MarshalIndent(json.RawMessage(jsonEvent(e)), "", "  ")))
	}),
	"CSV": table(','),
	"TSV": table('\t'),
}

// A question is a request, and the events that answer it.
type question struct {
	search.Request
	answers func(e event) bool
}

func randomQuestion(rng *rand.Rand, story []event) question {
	phrases := []string{"cannot charge", "<init>", "served <cart>", "declined", "order 101", "pay.py"}
	q := question{Request: search.Request{Path: "app.log", Scope: search.ScopeEntry, Plain: true, Timezone: "UTC", MaxMatches: 1 + rng.IntN(25)}}
	for _, terms := range []*[]string{&q.Terms, &q.Also, &q.Without} {
		if rng.IntN(3) == 0 {
			*terms = []string{phrases[rng.IntN(len(phrases))]}
		}
	}
	least, from, to := 0, time.Time{}, story[len(story)-1].at.Add(time.Second)
	if rng.IntN(2) == 0 {
		least = rng.IntN(4)
		q.Level = storyLevels[least]
	}
	if rng.IntN(2) == 0 {
		from = story[rng.IntN(len(story))].at
		to = from.Add(time.Duration(1+rng.IntN(90)) * time.Second)
		q.Since, q.Until = from.Format(time.RFC3339Nano), to.Format(time.RFC3339Nano)
	}
	q.Reverse, q.Order = rng.IntN(3) == 0, []search.Order{search.OrderPath, search.OrderPath, search.OrderTime}[rng.IntN(3)]
	if rng.IntN(2) == 0 {
		q.Path = "."
	}
	if rng.IntN(3) == 0 {
		q.MaxPerFile = 1 + rng.IntN(12)
	}
	q.answers = func(e event) bool {
		holds := func(term string) bool { return strings.Contains(e.message(), term) }
		lacks := func(term string) bool { return !holds(term) }
		return !slices.ContainsFunc(slices.Concat(q.Terms, q.Also), lacks) && !slices.ContainsFunc(q.Without, holds) &&
			slices.Index(storyLevels, e.level) >= least && !e.at.Before(from) && e.at.Before(to)
	}
	return q
}

func (w *world) answers(q question, story []event) {
	var want []string
	for _, e := range story {
		if q.answers(e) {
			want = append(want, e.at.Format(time.RFC3339Nano)+" "+e.level)
		}
	}
	if q.Reverse {
		slices.Reverse(want)
	}
	if q.MaxPerFile > 0 {
		want = want[:min(len(want), q.MaxPerFile)]
	}
	var lineCounts []int64
	for name, engine := range w.engines() {
		var got []string
		for _, m := range w.all(engine, q.Request).Matches {
			got = append(got, m.Time+" "+m.Level)
		}
		w.equal(fmt.Sprintf("%s: %+v", name, q.Request), got, want)
		count := q.Request
		count.Mode = search.ModeCount
		if total := *w.find(engine, count).Total; total != int64(len(want)) {
			w.Fatalf("%s: %+v counts %d, want %d", name, count, total, len(want))
		}
		count.Scope = search.ScopeLine
		lineCounts = append(lineCounts, *w.find(engine, count).Total)
		count.Mode, count.MaxMatches = search.ModeLines, 1000
		lineCounts = append(lineCounts, int64(len(w.all(engine, count).Matches)))
	}
	if len(slices.Compact(lineCounts)) > 1 || len(q.Also)+len(q.Without) == 0 && len(want) > 0 && lineCounts[0] == 0 {
		w.Fatalf("%+v: in line scope, the counts are %d", q.Request, lineCounts)
	}
}

func TestEveryFormatTellsTheSameStory(t *testing.T) {
	for seed := range storySeeds() {
		for name, write := range storyWriters {
			t.Run(fmt.Sprintf("%s/%d", name, seed), func(t *testing.T) {
				rng := rand.New(rand.NewPCG(seed, 12))
				story := randomStory(rng, 40)
				w := newWorld(t, seed, []int{96, 400, 48}[seed%3])
				w.write("app.log", write(rng, story))
				w.build(".")
				for range 6 {
					w.answers(randomQuestion(rng, story), story)
				}
			})
		}
	}
}

// storySeeds is how many stories are told. RR_STORIES asks for more. Some cases need several, such as
// a backward search that meets an entry whose match lies in a later block.
func storySeeds() uint64 {
	if testing.Short() {
		return 1
	}
	n, _ := strconv.ParseUint(os.Getenv("RR_STORIES"), 10, 64) // unset is 0
	return max(n, 12)
}
