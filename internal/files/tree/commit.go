package tree

import (
	"slices"

	"github.com/rapidread/rapidread/internal/files/osfile"
)

// commit makes what a visit found the node's state. If the node is stale, that is all it holds.
// Otherwise it replaces only the names examined.
func (v *visitor) commit(n *node) {
	newlyShared := v.commitRestless(n)
	v.merged = v.merged[:0]
	old := n.entries
	for i := range v.found {
		entry := &v.found[i]
		entry.Ignored = n.scope.Ignored(n.path, entry.Name, entry.Kind == Directory)
		var previous *Entry
		for ; len(old) > 0 && old[0].Name <= entry.Name; old = old[1:] {
			if old[0].Name == entry.Name {
				previous = &old[0]
			} else {
				v.passOver(n, &old[0])
			}
		}
		n.adopt(entry, previous)
		v.merged = append(v.merged, *entry)
	}
	for i := range old {
		v.passOver(n, &old[i])
	}
	if !slices.Equal(v.merged, n.entries) {
		n.mirror.size.Add(int64(len(v.merged) - len(n.entries)))
		n.entries, n.edited = slices.Clone(v.merged), true
	}
	if n.stale || len(v.found) < len(v.names) { // a link may lead through a name that has no entry
		n.reshaped = n.mirror.round
	}
	n.waiting = slices.DeleteFunc(n.waiting, func(child *node) bool { return child.dropped })
	n.repository, n.stale, n.touched = v.repository, false, nil
	n.mirror.register(n, newlyShared)
}

// covers reports whether the visit has the last word on name.
func (v *visitor) covers(n *node, name string) bool {
	if n.stale {
		return true
	}
	_, examined := slices.BinarySearch(v.names, name)
	return examined
}

// passOver keeps an old entry that the visit did not find, unless it looked for it.
func (v *visitor) passOver(n *node, old *Entry) {
	if v.covers(n, old.Name) {
		n.forget(old.Name)
	} else {
		v.merged = append(v.merged, *old)
	}
}

// adopt gives a fresh entry the child node or link record that its kind calls for.
func (n *node) adopt(entry, previous *Entry) {
	switch {
	case previous == nil:
		n.reshaped = n.mirror.round
	case previous.Kind != entry.Kind || previous.Ignored != entry.Ignored:
		n.forget(entry.Name)
	default:
		// The name is not carried over: it would keep the whole of an older listing in memory.
		entry.Dir, entry.Target = previous.Dir, previous.Target
		entry.Unreadable = entry.Unreadable || entry.Kind == Directory && previous.Unreadable
	}
	switch {
	case entry.Kind == Symlink:
		if n.links == nil {
			n.links = map[string]*link{}
		}
		n.links[entry.Name], n.reshaped = &link{}, n.mirror.round
	case entry.Kind == Directory && !entry.Ignored:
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
	n.mirror.size.Add(nodeEntries)
	return child
}

func (n *node) forget(name string) {
	n.reshaped = n.mirror.round
	delete(n.links, name)
	if child := n.children[name]; child != nil {
		delete(n.children, name)
		n.mirror.drop(child)
	}
}

// commitRestless updates n.restless, and returns the files that have joined it.
func (v *visitor) commitRestless(n *node) (joined []osfile.ID) {
	for _, name := range v.restless {
		if i, _ := find(v.found, name); !v.found[i].Unreadable && !n.knownRestless(&v.found[i]) {
			joined = append(joined, v.found[i].Stamp.ID)
		}
	}
	n.restless = slices.DeleteFunc(n.restless, func(name string) bool { return v.covers(n, name) })
	n.restless = append(n.restless, v.restless...)
	slices.Sort(n.restless)
	n.restless = slices.Compact(n.restless)
	return joined
}

func (n *node) knownRestless(entry *Entry) bool {
	i, ok := find(n.entries, entry.Name)
	return ok && n.entries[i].Stamp.ID == entry.Stamp.ID && n.isRestless(entry.Name)
}
