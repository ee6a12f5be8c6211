package search_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/testutil/must"
	"github.com/rapidread/rapidread/search"
)

var (
	sequences     = flag.Uint64("sequences", 60, "how many sequences of events TestEventsInTheLifeOfALogEqualTheOracle tries")
	firstSequence = flag.Uint64("first-sequence", 0, "the seed of the first of them")
)

// A liveLog is current/app.log, where current is a link, and what is known of its lines.
type liveLog struct {
	*world
	dir    string // that the link leads to
	lines  []string
	times  []time.Time
	layout int
}

const livePath = "current/app.log"

var layouts = []struct{ line, time string }{
	{"[%s] [7] [INFO]", "2006-01-02 15:04:05 -0700"},
	{`10.0.0.1 - - [%s] "GET / HTTP/1.1" 200`, "02/Jan/2006:15:04:05 -0700"},
	{"%s INFO", time.RFC3339},
}

func (l *liveLog) word() string { return fmt.Sprintf("w%06x", l.rng.Uint32()>>8) }

func (l *liveLog) text() string { return strings.Join(l.lines, "") }

// grow adds lines to the model, and returns them.
func (l *liveLog) grow(count int) string {
	for range count {
		at := dawn.Add(time.Duration(len(l.lines)+l.rng.IntN(3)) * time.Second)
		layout := layouts[l.layout]
		l.lines, l.times = append(l.lines, fmt.Sprintf(layout.line+" hit %s\n", at.Format(layout.time), l.word())), append(l.times, at)
	}
	return strings.Join(l.lines[len(l.lines)-count:], "")
}

func (l *liveLog) startAnew(count int) {
	l.lines, l.times = nil, nil
	l.write(livePath, l.grow(count))
}

// editMiddle changes the word of one line, and returns the new word.
func (l *liveLog) editMiddle() string {
	line, word := &l.lines[l.rng.IntN(len(l.lines))], l.word()
	*line = (*line)[:len(*line)-len(word)-1] + word + "\n"
	return word
}

// saveAnew writes the file as sed -i does. Done twice, that mostly gives it its first inode again.
func (l *liveLog) saveAnew() {
	l.write("current/new", l.text())
	check(os.Rename("current/new", livePath))
}

func (l *liveLog) repoint() {
	l.dir = map[string]string{"a": "b", "b": "a"}[l.dir]
	check(os.MkdirAll(l.dir, 0o755))
	check(os.Symlink(l.dir, "next"))
	check(os.Rename("next", "current"))
	l.startAnew(20 + l.rng.IntN(20))
}

// regrowInMidSearch expects the old lines alone, or a failure.
func (l *liveLog) regrowInMidSearch() {
	old, got := l.text(), ""
	_, err := l.indexed.Stream(l.Context(), search.Request{Path: livePath, Terms: []string{"hit"}}, func(line search.Line) bool {
		if got == "" {
			l.startAnew(len(l.lines) + 1 + l.rng.IntN(5))
		}
		got += string(line.Text) + "\n"
		return true
	})
	if !strings.HasPrefix(old, got) || got != old && !errors.Is(err, search.ErrChanged) {
		l.Fatalf("a search of a file that was regrown under it gave %v and\n%s", err, got)
	}
}

// happen draws an event, and returns a word that it may have hidden.
func (l *liveLog) happen() (event, word string) {
	event = []string{"append", "reused inode", "regrowth", "edit and append", "new time format", "repointed link"}[l.rng.IntN(6)]
	switch event {
	case "reused inode":
		word = l.editMiddle()
		l.saveAnew()
		l.grow(1)
		l.saveAnew()
	case "regrowth":
		l.regrowInMidSearch()
	case "edit and append":
		word = l.editMiddle()
		l.grow(1 + l.rng.IntN(3))
		f := must.Get(os.OpenFile(livePath, os.O_WRONLY, 0))
		must.Get(f.WriteString(l.text()))
		check(f.Close())
		l.find(l.indexed, search.Request{Path: livePath, Terms: []string{word}})
		must.Get(l.store.Wait(l.Context(), livePath, nil))
	case "repointed link":
		l.repoint()
	case "new time format":
		l.layout = (l.layout + 1 + l.rng.IntN(2)) % len(layouts)
		fallthrough
	default:
		l.append(livePath, l.grow(1+l.rng.IntN(10)))
	}
	if word == "" {
		word = strings.TrimSpace(l.lines[l.rng.IntN(len(l.lines))])
		word = word[strings.LastIndexByte(word, ' ')+1:]
	}
	return event, word
}

func (l *liveLog) compare(history []string, word string) {
	since := l.times[l.rng.IntN(len(l.times))]
	var wantLines, gotLines []int64
	wantCount := int64(0)
	for i, line := range l.lines {
		if strings.Contains(line, word) {
			wantLines = append(wantLines, int64(i+1))
		}
		if !l.times[i].Before(since) {
			wantCount++
		}
	}
	path := []string{livePath, "current"}[l.rng.IntN(2)]
	for _, m := range l.find(l.indexed, search.Request{Path: path, Terms: []string{word}}).Matches {
		gotLines = append(gotLines, m.Line)
	}
	gotCount := *l.find(l.indexed, search.Request{Path: path, Since: since.Format(time.RFC3339), Mode: search.ModeCount}).Total
	if !slices.Equal(gotLines, wantLines) || gotCount != wantCount {
		l.Fatalf("after %q, in %s: %s is on lines %d, want %d; %d lines are since %v, want %d", history, path, word, gotLines, wantLines, gotCount, since, wantCount)
	}
}

func TestEventsInTheLifeOfALogEqualTheOracle(t *testing.T) {
	t.Cleanup(tuning.ShrinkSample(256)) // so that an edit in the middle escapes the sample
	l := &liveLog{world: newWorld(t, 0, 64), dir: "a"}
	must.Symlink(t, ".", "current")
	for seed := *firstSequence; seed < *firstSequence+*sequences; seed++ {
		l.rng = rand.New(rand.NewPCG(seed, 0))
		l.layout = l.rng.IntN(len(layouts))
		check(os.RemoveAll("a"))
		check(os.RemoveAll("b"))
		l.repoint()
		l.build(livePath)
		history := []string{fmt.Sprint("seed ", seed)}
		for range 1 + l.rng.IntN(3) {
			event, word := l.happen()
			history = append(history, event)
			l.compare(history, word)
		}
		if seed%100 == 99 {
			_, _, err := l.store.Prune(t.Context())
			check(err)
		}
	}
}
