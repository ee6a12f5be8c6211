package tree

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
)

// A link records what a symbolic link's target depends on. A change in any directory on its way
// can redirect it, but resolving every link each time would cost more than a whole search.
type link struct {
	round uint64  // when it was resolved; 0 if it must be again
	via   []*node // the directories consulted, all watched
}

func (l *link) current() bool {
	return l.round > 0 && !slices.ContainsFunc(l.via, func(n *node) bool {
		return n.namesChanged > l.round || n.dropped || n.marked()
	})
}

// followLinks sets the targets of the links in and below top. It runs after the visits, when the
// directories that they lead through are being watched.
func (m *mirror) followLinks(ctx context.Context, top *node) error {
	for n := range m.linked {
		if top != m.root && n != top && !strings.HasPrefix(n.path, top.path+"/") {
			continue
		}
		for name, l := range n.links {
			if l.current() {
				continue
			}
			if err := ctx.Err(); err != nil {
				return err
			}
			target := m.follow(n, name, l)
			if i, _ := find(n.entries, name); n.entries[i].Target != target {
				n.edit(i).Target = target
				n.enqueue()
			}
		}
	}
	return nil
}

func (m *mirror) follow(n *node, name string, l *link) string {
	l.round, l.via = m.round, l.via[:0]
	return m.ws.Follow(filepath.FromSlash(n.path), name, func(path string) {
		if dir := m.parentOf(filepath.ToSlash(path)); dir != nil && dir.watch != 0 && !dir.marked() {
			l.via = append(l.via, dir)
		} else {
			l.round = 0
		}
	})
}

// parentOf returns the node of the directory that holds path, or nil.
func (m *mirror) parentOf(path string) *node {
	rest, ok := strings.CutPrefix(path, m.prefix)
	if !ok {
		return nil
	}
	n := m.root
	for n != nil {
		var name string
		if name, rest, ok = strings.Cut(rest, "/"); !ok {
			break
		}
		n = n.children[name]
	}
	return n
}
