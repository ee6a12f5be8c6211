package rotation

import (
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// dateDigits is the fewest digits that are read as a date or time rather than as a counter.
const dateDigits = 6

var digitRuns = regexp.MustCompile(`[0-9]+`)

// A name is a file name as a rotator sees it.
type name struct {
	slot       string  // without a compression suffix: app.log.2 and app.log.2.gz are one generation
	family     string  // the slot with # for the numbers that rotation added
	numbers    []int64 // those numbers
	compressed bool
	dated      bool
	certain    bool // unlike app-2.log, which may be another program's live log
}

// parseName describes base, and reports whether rotating a file named live could produce it.
func parseName(base, live string) (n name, related bool) {
	n.slot = base
	switch ext := filepath.Ext(base); ext {
	case ".gz", ".zst", ".bz2", ".xz":
		n.slot, n.compressed = strings.TrimSuffix(base, ext), true
	}
	ext := filepath.Ext(live)
	stem := strings.TrimSuffix(live, ext)
	if added, ok := strings.CutPrefix(n.slot, live); ok && (added == "" || separated(added)) {
		n.number(live, added, "")
		n.certain = added == "" || counts(added)
		return n, true
	}
	if rest, ok := strings.CutPrefix(n.slot, stem); ok && separated(rest) {
		if added, ok := strings.CutSuffix(rest, ext); ok && counts(added) {
			n.number(stem, added, ext)
			n.certain = n.dated
			return n, true
		}
	}
	// A link such as "current" moves from one numbered file to the next.
	if !strings.ContainsAny(live, "0123456789") {
		n.family = n.slot
		return n, false
	}
	n.number("", n.slot, "")
	return n, n.family == digitRuns.ReplaceAllString(live, "#")
}

func (n *name) number(prefix, added, suffix string) {
	digits := 0
	n.family = prefix + digitRuns.ReplaceAllStringFunc(added, func(run string) string {
		number, _ := strconv.ParseInt(run, 10, 64) // saturates
		n.numbers = append(n.numbers, number)
		digits += len(run)
		return "#"
	}) + suffix
	n.dated = digits >= dateDigits
}

func separated(added string) bool { return added != "" && strings.ContainsRune(".-_", rune(added[0])) }

// counts reports whether what was added to a name is a counter or a date.
func counts(added string) bool {
	return strings.ContainsAny(added, "0123456789") && strings.Trim(added, "0123456789.-_:TZ") == ""
}

// counter returns the 2 of app.log.2.
func (n name) counter() (int64, bool) {
	if n.dated || len(n.numbers) != 1 {
		return 0, false
	}
	return n.numbers[0], true
}
