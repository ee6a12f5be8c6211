package list

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/rapidread/rapidread/internal/files/tree"
)

// appendFolded is tree.Fold, without an allocation for a name in ASCII.
func appendFolded(path []byte, name string) []byte {
	start := len(path)
	for i := range len(name) {
		c := name[i]
		switch {
		case c >= utf8.RuneSelf:
			return append(path[:start], tree.Fold(name)...)
		case 'A' <= c && c <= 'Z':
			c += 'a' - 'A'
		}
		path = append(path, c)
	}
	return path
}

func holdsAll(path []byte, words []string) bool {
	for _, word := range words {
		if !bytes.Contains(path, []byte(word)) {
			return false
		}
	}
	return true
}

// mayMatch reports whether a file of the directory dir could hold every word, given all their names.
func mayMatch(words []string, dir []byte, names string) bool {
	for _, word := range words {
		inName := word[strings.LastIndexByte(word, '/')+1:]
		if !strings.Contains(names, inName) && !bytes.Contains(dir, []byte(word)) {
			return false
		}
	}
	return true
}

// What one word adds to the relevance of a path, by where it lies.
const (
	wholeName    = 100 // sched.c in kernel/sched.c
	wholeStem    = 80  // sched in kernel/sched.c
	startsName   = 50  // sched in kernel/sched_clock.c
	startsAWord  = 40  // sched in block/mq-sched.c
	insideName   = 25  // sched in block/iosched.c
	wholeDirName = 20  // sched in kernel/sched/core.c
)

// relevance ranks a folded path that holds all the words. Among equal scores, the shallower path
// comes first, and then the shorter name.
func relevance(path []byte, words []string) int64 {
	nameAt := bytes.LastIndexByte(path, '/') + 1
	score := 0
	for _, word := range words {
		score += scoreOf(path, nameAt, word)
	}
	const most = 1<<12 - 1
	depth := bytes.Count(path, []byte("/"))
	return int64(score)<<24 | int64(most-min(depth, most))<<12 | int64(most-min(len(path)-nameAt, most))
}

// scoreOf returns the best score of any occurrence of word in path, whose base name starts at nameAt.
func scoreOf(path []byte, nameAt int, word string) (score int) {
	for from := 0; ; from++ {
		found := bytes.Index(path[from:], []byte(word))
		if found < 0 {
			return score
		}
		from += found
		end := from + len(word)
		startsPart := from == 0 || path[from-1] == '/' || word[0] == '/'
		switch {
		case end <= nameAt:
			if startsPart && (path[end-1] == '/' || path[end] == '/') {
				score = max(score, wholeDirName)
			}
		case startsPart && end == len(path):
			return wholeName
		case startsPart && path[end] == '.':
			score = max(score, wholeStem)
		case startsPart:
			score = max(score, startsName)
		case strings.IndexByte("-_. ", path[from-1]) >= 0:
			score = max(score, startsAWord)
		default:
			score = max(score, insideName)
		}
	}
}
