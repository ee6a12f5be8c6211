package corpus

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// The kinds of identifier that people look up in logs. Each pattern's group is the identifier.
var (
	UUID        = delimited(`[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	TraceID     = delimited(`[0-9a-f]{32}`)
	SpanID      = delimited(`[0-9a-f]{16}`)
	OrderNumber = delimited(`[0-9]{9}`)
	IPAddress   = delimited(`[0-9]{1,3}(?:\.[0-9]{1,3}){3}`)
	// Token is any long run that holds a digit, for logs that have none of the kinds above.
	Token = delimited(`\w{3,30}[0-9]\w{4,30}`)
)

// delimited needs a byte on either side, so that the edge of a window never cuts an identifier.
func delimited(pattern string) *regexp.Regexp {
	return regexp.MustCompile(`[^\w.-](` + pattern + `)[^\w.-]`)
}

// Sample returns up to n different identifiers of a kind, one from each nth of the log, shuffled
// so that the first few are spread too. Each seed gives other identifiers.
func (l *Log) Sample(kind *regexp.Regexp, n int, seed uint64) ([]string, error) {
	const attempts, windowBytes = 4, 16 << 10
	r := rand.New(rand.NewPCG(seed, 2))
	var found []string
	for i := range n {
		for range attempts {
			window, err := l.window(int64((float64(i)+r.Float64())/float64(n)*float64(l.Size)), windowBytes)
			if err != nil {
				return nil, err
			}
			if m := kind.FindSubmatch(window); m != nil && !slices.Contains(found, string(m[1])) {
				found = append(found, string(m[1]))
				break
			}
		}
	}
	r.Shuffle(len(found), func(i, j int) { found[i], found[j] = found[j], found[i] })
	return found, nil
}

var codeName = regexp.MustCompile(`\b[A-Za-z][A-Za-z0-9_]{11,39}\b`)

// Sample returns up to n different identifiers, each from another file. Like the names that people
// search for, they are not all over the tree: none occurs in a second one of the files looked at.
func (t *Tree) Sample(n int, seed uint64) ([]string, error) {
	const filesPerName, headBytes = 10, 32 << 10
	r := rand.New(rand.NewPCG(seed, 3))
	var byFile [][]string
	files := map[string]int{}
	for _, i := range r.Perm(len(t.Files))[:min(len(t.Files), n*filesPerName)] {
		text, err := os.ReadFile(filepath.Join(t.Path, t.Files[i]))
		if err != nil {
			return nil, err
		}
		if bytes.IndexByte(text, 0) >= 0 {
			continue
		}
		names := codeName.FindAllString(string(text[:min(len(text), headBytes)]), -1)
		slices.Sort(names)
		names = slices.Compact(names)
		for _, name := range names {
			files[strings.ToLower(name)]++
		}
		byFile = append(byFile, names)
	}
	var found []string
	for _, names := range byFile {
		names = slices.DeleteFunc(names, func(name string) bool { return files[strings.ToLower(name)] > 1 })
		if len(names) > 0 && len(found) < n {
			found = append(found, pick(r, names))
		}
	}
	return found, nil
}
