package sieve

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/query/match"
)

func query(t *testing.T, pattern, since string) Query {
	t.Helper()
	compiled, err := match.Compile(match.Spec{Terms: []string{pattern}, Regex: true, CaseSensitive: true})
	if err != nil {
		t.Fatal(err)
	}
	times, err := logs.ParseRange(since, "", "UTC", time.Now())
	if err != nil {
		t.Fatal(err)
	}
	return Query{Pattern: compiled, Times: times, Modified: time.Now()}
}

func shrink(t *testing.T, read, long, held int) {
	oldRead, oldLong, oldHeld := readBytes, longLineBytes, heldBytes
	readBytes, longLineBytes, heldBytes = read, long, held
	t.Cleanup(func() { readBytes, longLineBytes, heldBytes = oldRead, oldLong, oldHeld })
}

func row(number, offset int64, context bool, text string) string {
	return fmt.Sprintf("%d @%d context=%t %q", number, offset, context, text)
}

func rows(t *testing.T, r io.Reader, q Query) ([]string, error) {
	var got []string
	var text []byte
	err := Search(t.Context(), r, q, func(l Line) bool {
		if text = append(text, l.Text...); !l.Partial {
			got, text = append(got, row(l.Number, l.Offset, l.Context, string(text))), nil
		}
		return true
	})
	return got, err
}

// naive selects lines one at a time. Times are compared as text.
func naive(input, pattern, since string, q Query) (want []string, selected int64) {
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
		if picked[i] = re.MatchString(texts[i]) && stamp >= since && (q.Max == 0 || selected < q.Max); picked[i] {
			selected++
			for j := max(i-q.Before, 0); j <= min(i+q.After, len(lines)-1); j++ {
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

func TestEqualsNaiveScan(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	random := rand.New(rand.NewPCG(1, 2))
	for range 600 {
		shrink(t, 1+random.IntN(200), 40+random.IntN(100), random.IntN(300))
		input := randomLog(random)
		pattern := []string{"needle", "c$", "^$", "", "界.*ab"}[random.IntN(5)]
		since := []string{"", "2026-03-01 14:05:30"}[random.IntN(2)]
		q := query(t, pattern, since)
		q.Before, q.After, q.Max = random.IntN(4), random.IntN(3), int64(random.IntN(2)*random.IntN(4))
		want, selected := naive(input, pattern, since, q)
		got, err := rows(t, iotest.DataErrReader(strings.NewReader(input)), q)
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("%q since %q with %+v in %q: %v\ngot  %q\nwant %q", pattern, since, q, input, err, got, want)
		}
		if n, err := Count(t.Context(), strings.NewReader(input), q); err != nil || n != selected {
			t.Fatalf("%q since %q in %q: counted %d, %v; want %d", pattern, since, input, n, err, selected)
		}
	}
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("temporary files were left: %v", left)
	}
}

func TestLiveLinesArriveAtOnce(t *testing.T) {
	for _, since := range []string{"", "2026-03-01"} {
		r, w := io.Pipe()
		q, seen, done := query(t, "ERROR", since), make(chan int64), make(chan error)
		q.Max = 2
		go func() { done <- Search(t.Context(), r, q, func(l Line) bool { seen <- l.Number; return true }) }()
		for _, want := range []int64{2, 4} {
			fmt.Fprint(w, "2026-03-01 14:05:00 INFO a\n2026-03-01 14:05:01 ERROR b\n")
			if got := <-seen; got != want {
				t.Errorf("since %q: got line %d, want %d", since, got, want)
			}
		}
		if err := <-done; err != nil { // Max ends the search although the pipe is open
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
	shrink(t, 16<<10, 64<<10, heldBytes)
	const length = 16 << 20
	q := query(t, "needle$", "")
	input := io.MultiReader(io.LimitReader(endless('x'), length), strings.NewReader("needle\r\n"))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	shown := 0
	err := Search(t.Context(), input, q, func(l Line) bool { shown += len(l.Text); return true })
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; err != nil || shown != length+6 || used > length/4 {
		t.Errorf("showed %d bytes and allocated %d: %v", shown, used, err)
	}
}

func TestLinesBeforeAFailureAreDelivered(t *testing.T) {
	broken := errors.New("broken")
	got, err := rows(t, io.MultiReader(strings.NewReader("a\nab"), iotest.ErrReader(broken)), query(t, "a", ""))
	if want := []string{row(1, 0, false, "a"), row(2, 2, false, "ab")}; !errors.Is(err, broken) || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestTimeFilterNeedsTimes(t *testing.T) {
	q := query(t, "a", "1h")
	if _, err := rows(t, strings.NewReader("a\nb\n"), q); fault.HintOf(err) != fault.Time {
		t.Errorf("without times: %v", err)
	}
	if got, err := rows(t, strings.NewReader(""), q); err != nil || got != nil {
		t.Errorf("without text: %q, %v", got, err)
	}
}
