package tree

import (
	"slices"

	"github.com/rapidread/rapidread/internal/files/ignore"
	"github.com/rapidread/rapidread/internal/files/osfile"
)

// commit makes what a visit found the node's state. If the node is stale, that is all it holds.
// Otherwise it replaces only the names examined.
func (v *visitor) commit(n *node) {
	newHardLinks := v.commitUnwatchable(n)
	v.merged = slices.Grow(v.merged[:0], max(len(v.found), len(n.entries)))
	old := n.entries
	for i := range v.found {
		entry := &v.found[i]
		n.applyRules(entry)
		var previous *Entry
		for ; len(old) > 0 && old[0].Name <= entry.Name; old = old[1:] {
			if old[0].Name == entry.Name {
				previous = &old[0]
			} else {
				v.keepUnlessGone(n, &old[0])
			}
		}
		n.adopt(entry, previous)
		v.merged = append(v.merged, *entry)
	}
	for i := range old {
		v.keepUnlessGone(n, &old[i])
	}
	if !slices.Equal(v.merged, n.entries) {
		n.mirror.resize(int64(len(v.merged) - len(n.entries)))
		n.entries, n.edited = slices.Clone(v.merged), true
	}
	if n.stale || len(v.found) < len(v.names) { // a link may lead through a name that has no entry
		n.namesChanged = n.mirror.round
	}
	n.waiting = slices.DeleteFunc(n.waiting, func(child *node) bool { return child.dropped })
	n.repository, n.stale, n.touched, n.closed = v.repository, false, nil, nil
	n.mirror.register(n, newHardLinks)
}

// applyRules sets what the ignore rules and the filter say of a fresh entry.
func (n *node) applyRules(entry *Entry) {
	verdict := n.scope.Decide(n.path, entry.Name, entry.Kind == Directory)
	entry.Ignored, entry.Reincluded = verdict == ignore.Ignored, verdict == ignore.Reincluded
	if filter := n.mirror.opt.Filter; filter != nil && entry.Kind == Directory {
		enters := filter.Enters(n.rel(), entry)
		entry.Ignored = entry.Ignored && !enters
		entry.Pruned = !enters && !entry.Ignored
	}
}

// examined reports whether the visit looked for name, so that it is gone if it was not found.
func (v *visitor) examined(n *node, name string) bool {
	return n.stale || v.has(name)
}

// keepUnlessGone keeps an old entry that the visit did not find, unless it looked for it.
func (v *visitor) keepUnlessGone(n *node, old *Entry) {
	if v.examined(n, old.Name) {
		n.forget(old.Name)
	} else {
		v.merged = append(v.merged, *old)
	}
}

// adopt gives a fresh entry a child node if it is a directory, or a record if it is a link.
func (n *node) adopt(entry, previous *Entry) {
	switch {
	case previous == nil:
		n.namesChanged = n.mirror.round
	case previous.Kind != entry.Kind || previous.Ignored != entry.Ignored || previous.Pruned != entry.Pruned:
		n.forget(entry.Name)
	default:
		// The name is not carried over: it would keep the whole of an older listing in memory.
		entry.Dir, entry.Target = previous.Dir, previous.Target
		entry.Unreadable = entry.Unreadable || entry.Kind == Directory && previous.Unreadable
		entry.Unverified = previous.Unverified && previous.Stamp == entry.Stamp
	}
	switch {
	case entry.Kind == File && len(n.closed) > 0:
		_, closed := slices.BinarySearch(n.closed, entry.Name)
		entry.Unverified = entry.Unverified || closed
	case entry.Kind == Symlink:
		if n.links == nil {
			n.links = map[string]*link{}
		}
		n.links[entry.Name], n.namesChanged = &link{}, n.mirror.round
	case entry.Kind == Directory && !entry.Ignored && !entry.Pruned:
		n.child(entry.Name).markStale()
	}
}

func (n *node) child(name string) *node {
	if child := n.children[name]; child != nil {
		return child
	}
	if n.children == nil {
		n.children = map[string]*node{}
	}
	path := n.pathOf(name)
	child := &node{mirror: n.mirror, parent: n, name: path[len(path)-len(name):], path: path}
	n.children[child.name] = child
	n.mirror.resize(nodeEntries)
	return child
}

func (n *node) forget(name string) {
	n.namesChanged = n.mirror.round
	delete(n.links, name)
	if child := n.children[name]; child != nil {
		delete(n.children, name)
		n.mirror.drop(child)
	}
}

// commitUnwatchable updates n.unwatchable, and returns the files that have joined it.
func (v *visitor) commitUnwatchable(n *node) (joined []osfile.ID) {
	for _, name := range v.unwatchable {
		if i, _ := find(v.found, name); !v.found[i].Unreadable && !n.knownUnwatchable(&v.found[i]) {
			joined = append(joined, v.found[i].Stamp.ID)
		}
	}
	n.unwatchable = slices.DeleteFunc(n.unwatchable, func(name string) bool { return v.examined(n, name) })
	n.unwatchable = append(n.unwatchable, v.unwatchable...)
	slices.Sort(n.unwatchable)
	n.unwatchable = slices.Compact(n.unwatchable)
	return joined
}

func (n *node) knownUnwatchable(entry *Entry) bool {
	i, ok := find(n.entries, entry.Name)
	return ok && n.entries[i].Stamp.ID == entry.Stamp.ID && n.isUnwatchable(entry.Name)
}
