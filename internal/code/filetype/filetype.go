// Package filetype names kinds of files, such as "go" or "yaml", by globs on their base names.
// The names, and what they select, are ripgrep's.
package filetype

import (
	"maps"
	"slices"
	"strings"

	"github.com/rapidread/rapidread/internal/base/fault"
)

// A Table maps the names of types to globs. The zero Table is the built-in one.
type Table struct {
	// Strict leaves out the few globs that ripgrep's types lack.
	Strict bool
	// changed holds the types that Add and Clear have touched, in place of the built-in ones.
	changed map[string][]string
}

// Names returns the names of all types, sorted.
func (t *Table) Names() []string {
	names := slices.Concat(slices.Collect(maps.Keys(builtIn)), slices.Collect(maps.Keys(aliases)), slices.Collect(maps.Keys(t.changed)))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return len(t.lookup(name)) == 0 })
}

// Globs returns the globs of some types. The name "all" stands for every type.
func (t *Table) Globs(names ...string) ([]string, error) {
	if slices.Contains(names, "all") {
		names = append(slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "all" }), t.Names()...)
	}
	var globs []string
	for _, name := range names {
		some := t.lookup(name)
		if len(some) == 0 && !t.Strict {
			some = t.lookup(strings.ToLower(strings.TrimSpace(name)))
		}
		if len(some) == 0 {
			return nil, t.unknown(name)
		}
		globs = append(globs, some...)
	}
	slices.Sort(globs)
	return slices.Compact(globs), nil
}

func (t *Table) lookup(name string) []string {
	if globs, ok := t.changed[name]; ok {
		return globs
	}
	if canonical, ok := aliases[name]; ok {
		name = canonical
	}
	globs := strings.Fields(builtIn[name])
	if !t.Strict {
		globs = append(globs, strings.Fields(beyondRipgrep[name])...)
	}
	return globs
}

// unknown suggests the type that a name is the extension of, as "rs" is of "rust".
func (t *Table) unknown(name string) error {
	extension := "*." + strings.ToLower(strings.TrimLeft(name, "*."))
	for _, known := range t.Names() {
		if slices.Contains(t.lookup(known), extension) {
			return fault.New(fault.Argument, "unknown file type %q; the type %q has such files, or use the glob %s", name, known, extension)
		}
	}
	return fault.New(fault.Argument, "unknown file type %q; use a glob, or a name such as go, py, ts, rust, md or log; for all, see --type-list in rr-grep", name)
}

// Add extends or defines a type as ripgrep's --type-add does: "name:glob", or "name:include:a,b".
func (t *Table) Add(definition string) error {
	name, glob, _ := strings.Cut(definition, ":")
	if name == "" || name == "all" || glob == "" {
		return fault.New(fault.Argument, "invalid type definition %q; write it like web:*.html or src:include:go,py", definition)
	}
	globs := []string{glob}
	if included, ok := strings.CutPrefix(glob, "include:"); ok {
		var err error
		globs, err = t.Globs(strings.Split(included, ",")...)
		if err != nil {
			return err
		}
	}
	t.set(name, slices.Concat(t.lookup(name), globs))
	return nil
}

// Clear takes away all globs of a type, as ripgrep's --type-clear does.
func (t *Table) Clear(name string) { t.set(name, nil) }

func (t *Table) set(name string, globs []string) {
	if t.changed == nil {
		t.changed = map[string][]string{}
	}
	t.changed[name] = globs
}
