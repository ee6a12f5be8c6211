package corpus

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Phrases are the queries of a log that are not identifiers. One that the log has no use for is "".
type Phrases struct {
	Rare       string    // on a handful of lines
	Occasional string    // on about one line in a thousand
	Common     string    // in every block
	Apart      string    // two common words that never stand together
	Short      [4]string // of 1 to 4 bytes
	Accented   string    // in capitals, so that it must be folded
	Ideographs string
	Regexp     string // one that holds a literal
}

// These queries suit any corpus.
const (
	// AbsentID is in none, so a search for it is one whole scan. Ripgrep's time varies fivefold from
	// one UUID to another, and this is one of its quick ones.
	AbsentID = "16a1c3cf-c5cc-4051-a3b1-b544385828ca"
	// HardRegexp holds no literal by which to skip text.
	HardRegexp = `[a-z]{5}[0-9]{12}[xyz]`
)

// AlarmWords are what a person tries on a log that they don't know.
var AlarmWords = strings.Fields(`panic fatal segfault deadlock overflow corrupt denied refused unreachable killed
	aborted violation throttled evicted unhandled crashed leaked starved assertion emergency`)

var referencePhrases = Phrases{
	Rare:       "checksum mismatch on replica",
	Occasional: "upstream timeout",
	Common:     "payment",
	Apart:      "payment refreshed",
	Short:      [4]string{"{", "wa", "zqx", "warn"},
	Accented:   "BESTÄTIGT",
	Ideographs: "订单已创建",
	Regexp:     `timeout after 1[01][0-9]{3}ms`,
}

var (
	word       = regexp.MustCompile(`\b[a-z]{5,20}\b`)
	wordPair   = regexp.MustCompile(`\b[a-z]{4,20} [a-z]{4,20}\b`)
	accented   = regexp.MustCompile(`[a-z]{2,10}[à-öø-ý][a-z]{1,10}`)
	ideographs = regexp.MustCompile(`\p{Han}{2,8}`)
)

// Phrases returns fixed queries for the reference log, and for any other draws them from its text.
func (l *Log) Phrases() (Phrases, error) {
	if l.reference {
		return referencePhrases, nil
	}
	const windows, windowBytes = 32, 16 << 10
	var sample []byte
	for i := range int64(windows) {
		window, err := l.window(l.Size/windows*i, windowBytes)
		if err != nil {
			return Phrases{}, err
		}
		sample = append(append(sample, window...), '\n')
	}
	return phrasesOf(strings.ToLower(string(sample))), nil
}

func phrasesOf(text string) Phrases {
	p := Phrases{Accented: strings.ToUpper(accented.FindString(text)), Ideographs: ideographs.FindString(text)}
	if pairs := byFrequency(wordPair.FindAllString(text, -1)); len(pairs) > 0 {
		// Rows that fetch every hit need a phrase that is rare in fact, not merely the rarest.
		if rarest := pairs[len(pairs)-1]; strings.Count(text, rarest) <= 2 {
			p.Rare, p.Occasional = rarest, rarest
		}
	}
	words := byFrequency(word.FindAllString(text, -1))
	if len(words) == 0 {
		return p
	}
	p.Common = words[0]
	p.Regexp = p.Common + `[^0-9]{1,20}[0-9]{2}`
	for i := range p.Short {
		p.Short[i] = p.Common[:i+1]
	}
	for _, other := range words[1:] {
		if pair := p.Common + " " + other; !strings.Contains(text, pair) {
			p.Apart = pair
			break
		}
	}
	return p
}

// byFrequency returns the distinct items, commonest first.
func byFrequency(items []string) []string {
	counts := map[string]int{}
	for _, item := range items {
		counts[item]++
	}
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(counts[b]-counts[a], strings.Compare(a, b))
	})
}
