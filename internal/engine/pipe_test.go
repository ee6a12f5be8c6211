package engine

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/testutil/must"
	"github.com/rapidread/rapidread/internal/testutil/oracle"
	"github.com/rapidread/rapidread/internal/testutil/texttest"
)

func query(pattern, since string) api.Request {
	return api.Request{Path: "<stdin>", Terms: []string{pattern}, Regex: true, CaseSensitive: true, Since: since, Timezone: "UTC"}
}

func newEngine(t *testing.T) *Engine {
	e := must.Get(New(Options{}))
	t.Cleanup(e.Close)
	return e
}

func streamPipe(t *testing.T, r io.Reader, q api.Request, emit func(api.Line) bool) error {
	e := must.Get(New(Options{}))
	defer e.Close()
	q.Pipe = &api.Pipe{Reader: r}
	_, err := e.Stream(t.Context(), q, emit)
	return err
}

func row(number, offset int64, context bool, text string) string {
	return fmt.Sprintf("%d @%d context=%t %q", number, offset, context, text)
}

func rows(t *testing.T, r io.Reader, q api.Request) ([]string, error) {
	var got []string
	var text []byte
	err := streamPipe(t, r, q, func(l api.Line) bool {
		if text = append(text, l.Text...); !l.Partial {
			got, text = append(got, row(l.Number, l.Offset, l.Context, string(text))), nil
		}
		return true
	})
	return got, err
}

// naive selects lines one at a time. Times are compared as text.
func naive(input, pattern, since string, q api.Request) (want []string, selected int64) {
	re := regexp.MustCompile(pattern)
	lines := slices.Collect(strings.Lines(input))
	texts, picked, shown := make([]string, len(lines)), make([]bool, len(lines)), make([]bool, len(lines))
	stamp := ""
	for i, line := range lines {
		if texts[i] = line; strings.HasSuffix(line, "\n") {
			texts[i] = strings.TrimSuffix(line[:len(line)-1], "\r")
		}
		if strings.HasPrefix(line, "2026") {
			stamp = line[:19]
		}
		if picked[i] = re.MatchString(texts[i]) && stamp >= since && (q.MaxPerFile == 0 || selected < int64(q.MaxPerFile)); picked[i] {
			selected++
			for j := max(i-q.ContextBefore, 0); j <= min(i+q.ContextAfter, len(lines)-1); j++ {
				shown[j] = true
			}
		}
	}
	offset := int64(0)
	for i, line := range lines {
		if shown[i] {
			want = append(want, row(int64(i+1), offset, !picked[i], texts[i]))
		}
		offset += int64(len(line))
	}
	return want, selected
}

func randomLog(random *rand.Rand) string {
	words := []string{"ab", "c", "needle", "界", " ", "\r", "xxxxxxxxxxxxxxxxxxxxxxxx"}
	var log strings.Builder
	for i := range 1 + random.IntN(30) {
		if i == 0 || random.IntN(3) > 0 {
			fmt.Fprintf(&log, "2026-03-01 14:05:%02d ", random.IntN(60))
		}
		for range random.IntN(5) {
			log.WriteString(words[random.IntN(len(words))])
		}
		log.WriteString([]string{"\n", "\r\n"}[random.IntN(2)])
	}
	return log.String() + []string{"", "needle", "c"}[random.IntN(3)]
}

func TestPipeEqualsNaiveScan(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	random := rand.New(rand.NewPCG(1, 2))
	e := newEngine(t)
	for range 300 {
		restore := tuning.Shrink(16 + random.IntN(50))
		input := randomLog(random)
		pattern := []string{"needle", "c$", "^$", "", "界.*ab"}[random.IntN(5)]
		since := []string{"", "2026-03-01 14:05:30"}[random.IntN(2)]
		q := query(pattern, since)
		q.ContextBefore, q.ContextAfter, q.MaxPerFile = random.IntN(4), random.IntN(3), random.IntN(2)*random.IntN(4)
		want, selected := naive(input, pattern, since, q)
		got, err := rows(t, iotest.DataErrReader(iotest.HalfReader(strings.NewReader(input))), q)
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("%q since %q with %+v in %q: %v\ngot  %q\nwant %q", pattern, since, q, input, err, got, want)
		}
		q.Mode, q.Pipe = api.ModeCount, &api.Pipe{Reader: strings.NewReader(input)}
		if n := *must.Get(e.Search(t.Context(), q)).Total; n != selected {
			t.Fatalf("%q since %q in %q: counted %d; want %d", pattern, since, input, n, selected)
		}
		restore()
	}
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("temporary files were left: %v", left)
	}
}

func TestLiveLinesArriveAtOnce(t *testing.T) {
	for _, since := range []string{"", "2026-03-01"} {
		r, w := io.Pipe()
		q, seen, done := query("ERROR", since), make(chan int64), make(chan error)
		q.MaxPerFile = 2
		go func() { done <- streamPipe(t, r, q, func(l api.Line) bool { seen <- l.Number; return true }) }()
		for _, want := range []int64{2, 4} {
			fmt.Fprint(w, "2026-03-01 14:05:00 INFO a\n2026-03-01 14:05:01 ERROR b\n")
			if got := <-seen; got != want {
				t.Errorf("since %q: got line %d, want %d", since, got, want)
			}
		}
		if err := <-done; err != nil { // the limit ends the search although the pipe is open
			t.Error(err)
		}
		w.Close()
	}
}

type endless byte

func (e endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(e)
	}
	return len(p), nil
}

func TestLongLineIsNotKeptInMemory(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	const length = 96 << 20
	q := query("needle$", "")
	input := io.MultiReader(io.LimitReader(endless('x'), length), strings.NewReader("needle\r\n"))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	shown := 0
	err := streamPipe(t, input, q, func(l api.Line) bool { shown += len(l.Text); return true })
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; err != nil || shown != length+6 || used > length/4 {
		t.Errorf("showed %d bytes and allocated %d: %v", shown, used, err)
	}
}

func TestLinesBeforeAFailureAreDelivered(t *testing.T) {
	broken := errors.New("broken")
	got, err := rows(t, io.MultiReader(strings.NewReader("a\nab"), iotest.ErrReader(broken)), query("a", ""))
	if want := []string{row(1, 0, false, "a"), row(2, 2, false, "ab")}; !errors.Is(err, broken) || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestTimeFilterNeedsTimes(t *testing.T) {
	q := query("a", "1h")
	if _, err := rows(t, strings.NewReader("a\nb\n"), q); fault.HintOf(err) != fault.Time {
		t.Errorf("without times: %v", err)
	}
	if got, err := rows(t, strings.NewReader(""), q); err != nil || got != nil {
		t.Errorf("without text: %q, %v", got, err)
	}
}

func TestPipeAndFileGiveTheSameAnswer(t *testing.T) {
	t.Cleanup(tuning.Shrink(32))
	e, path := newEngine(t), filepath.Join(t.TempDir(), "a.log")
	random := rand.New(rand.NewPCG(3, 4))
	for range 150 {
		text := []byte(strings.Repeat("\x00", random.IntN(4)/3*random.IntN(70_000)) + randomLog(random)) // as copytruncate leaves a log
		q := query([]string{"needle", "c$", "", "界.*ab"}[random.IntN(4)], []string{"", "2026-03-01 14:05:30"}[random.IntN(2)])
		if q.Since == "" && random.IntN(2) == 0 {
			text = oracle.RandomText(random)
		}
		if random.IntN(4) == 0 {
			text = texttest.Gzip(text)
		}
		q.Path, q.ContextBefore, q.ContextAfter, q.MaxPerFile = path, random.IntN(3), random.IntN(3), random.IntN(2)*random.IntN(4)
		must.OK(t, os.WriteFile(path, text, 0o600))
		answer := func(piped bool) (all []string) {
			request := func() api.Request {
				if q.Pipe = nil; piped {
					q.Pipe = &api.Pipe{Reader: iotest.HalfReader(bytes.NewReader(text))}
				}
				return q
			}
			_, err := e.Stream(t.Context(), request(), func(l api.Line) bool {
				all = append(all, row(l.Number, l.Offset, l.Context, string(l.Text)))
				return true
			})
			if summary, failure := e.Summarize(t.Context(), request(), api.SummaryOptions{}); failure == nil {
				all = append(all, fmt.Sprintf("%+v", summary.Overview))
			}
			return append(all, fmt.Sprint(err))
		}
		if pipe, file := answer(true), answer(false); !slices.Equal(pipe, file) {
			t.Fatalf("%+v in %.2000q:\npipe %.300q\nfile %.300q", q, bytes.TrimLeft(text, "\x00"), pipe, file)
		}
	}
}
