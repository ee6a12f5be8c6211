package archive

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/base/limits"
	"github.com/rapidread/rapidread/internal/content/text"
	"github.com/rapidread/rapidread/internal/files/tree"
)

// maxNameBytes keeps a member's path, with its archives', within what a tool accepts.
const maxNameBytes = 1 << 10

// A member is one entry of an archive, other than a directory.
type member struct {
	name    string // slash-separated, and unique once the listing is finished
	kind    tree.Kind
	size    int64
	mtimeNS int64

	offset, storedBytes int64  // where its data lies in the archive
	compression         string // as text names it; text.Gzip stands for bare deflate
	checksum            uint32
	hasChecksum         bool

	// refusal says why it cannot be read, and damage why it may be incomplete. Both go on from
	// its path to make a sentence.
	refusal, damage string
}

// A listing is the members of one version of an archive. It does not change once it is finished.
type listing struct {
	members []member // sorted by name
	bytes   int64    // their sizes together
	// damage is set if members may be missing.
	damage error

	path     string // for messages
	maxBytes int64
}

func errTooMany(path string) error {
	return fault.New(fault.TooLarge, "%s holds more than %d members or directories, the limit for an archive; extract it first", path, limits.ArchiveMembers)
}

func errTooLarge(path string, maxBytes int64) error {
	return fault.New(fault.TooLarge, "%s unpacks to more than %d MiB, the limit for an archive of its size; extract it first", path, maxBytes>>20)
}

func (l *listing) add(m member) error {
	if len(l.members) == limits.ArchiveMembers {
		return errTooMany(l.path)
	}
	if m.size < 0 || m.size > l.maxBytes-l.bytes {
		return errTooLarge(l.path, l.maxBytes)
	}
	switch m.kind {
	case tree.Symlink:
		m.refusal = "is a link, and links in an archive are not followed; name the member that it leads to"
	case tree.Special:
		m.refusal = "is a pipe or device; name a regular member"
	}
	m.name, m.compression = cleanName(m.name), cmp.Or(m.compression, text.None)
	l.members, l.bytes = append(l.members, m), l.bytes+m.size
	return nil
}

// cleanName makes a stored name a relative path in UTF-8 that stays below the archive.
func cleanName(stored string) string {
	var name strings.Builder
	// Windows tools write backslashes, against the zip specification.
	for part := range strings.FieldsFuncSeq(stored, func(c rune) bool { return c == '/' || c == '\\' }) {
		if part == "." {
			continue
		}
		if part == ".." {
			part = "__"
		}
		if name.Len() > 0 {
			name.WriteByte('/')
		}
		for part != "" && name.Len() < maxNameBytes {
			c, size := utf8.DecodeRuneInString(part)
			if c == 0 || c == utf8.RuneError && size == 1 {
				fmt.Fprintf(&name, "%%%02X", part[0])
			} else {
				name.WriteString(part[:size])
			}
			part = part[size:]
		}
		if name.Len() >= maxNameBytes-2 {
			return name.String() + "~"
		}
	}
	return cmp.Or(name.String(), "_")
}

// finish gives each member a name of its own. The first of a name keeps it, unless a directory has
// it, and the others get "~2", "~3" and so on.
func (l *listing) finish() error {
	dirs, taken := map[string]bool{}, map[string]bool{}
	for _, m := range l.members {
		taken[m.name] = true
		for dir := parent(m.name); dir != "" && !dirs[dir]; dir = parent(dir) {
			dirs[dir] = true
		}
		if len(dirs) > limits.ArchiveMembers {
			return errTooMany(l.path)
		}
	}
	uses := map[string]int{}
	for i := range l.members {
		m := &l.members[i]
		name := m.name
		uses[name]++
		for clash := uses[name] > 1 || dirs[name]; clash; {
			m.name = name + "~" + strconv.Itoa(max(uses[name], 2))
			clash = taken[m.name] || dirs[m.name]
			if clash {
				uses[name]++
			}
		}
		taken[m.name] = true
	}
	slices.SortFunc(l.members, func(a, b member) int { return strings.Compare(a.name, b.name) })
	return nil
}

func parent(name string) string { return name[:max(strings.LastIndexByte(name, '/'), 0)] }

// find returns nil if no member has that name.
func (l *listing) find(name string) *member {
	i, found := slices.BinarySearchFunc(l.members, name, func(m member, name string) int { return strings.Compare(m.name, name) })
	if !found {
		return nil
	}
	return &l.members[i]
}

// hasDir reports whether any member lies below dir.
func (l *listing) hasDir(dir string) bool {
	i, _ := slices.BinarySearchFunc(l.members, dir+"/", func(m member, name string) int { return strings.Compare(m.name, name) })
	return dir == "" || i < len(l.members) && strings.HasPrefix(l.members[i].name, dir+"/")
}
