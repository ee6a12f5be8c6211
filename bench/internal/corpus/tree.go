package corpus

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

var (
	verbs = strings.Fields("alloc free init read write parse flush lock probe reset map find update check send poll")
	nouns = strings.Fields(`buffer queue device packet inode table timer page entry state config channel socket
		block cache frame header window stream record lease route shard token clock vector filter layout`)
	syllables = strings.Fields("ax bo cir du el fa gri ho ik ju ka lum mo nex or pi qua ro sy tu ul vi wo xe yo zen")
)

// filesPerDir is about the Linux kernel's mean.
const filesPerDir = 16

// writeTree fills dir with C-like source files. As in real code, most identifiers belong to one
// file, some are shared with its neighbours, and the words around them are everywhere.
func writeTree(dir string, files int, seed uint64) error {
	r := rand.New(rand.NewPCG(seed, 1))
	var folder string
	var shared []string
	for i := range files {
		if i%filesPerDir == 0 {
			folder = filepath.Join(dir, pick(r, nouns), pick(r, verbs), coin(r))
			shared = []string{identifier(r, coin(r)), identifier(r, coin(r)), identifier(r, coin(r))}
			if err := os.MkdirAll(folder, 0o755); err != nil {
				return err
			}
		}
		module := coin(r)
		name := fmt.Sprintf("%s%d.%s", module, i, pick(r, []string{"c", "c", "h"}))
		if err := os.WriteFile(filepath.Join(folder, name), sourceFile(r, module, shared), 0o644); err != nil {
			return err
		}
	}
	return nil
}

func coin(r *rand.Rand) string { return pick(r, syllables) + pick(r, syllables) + pick(r, syllables) }

func identifier(r *rand.Rand, module string) string {
	return module + "_" + pick(r, verbs) + "_" + pick(r, nouns)
}

func sourceFile(r *rand.Rand, module string, shared []string) []byte {
	b := fmt.Appendf(nil, "// SPDX-License-Identifier: MIT\n#include <%s/%s.h>\n", pick(r, nouns), module)
	callable := append([]string(nil), shared...)
	for range 1 + r.IntN(2<<r.IntN(7)) {
		name, noun := identifier(r, module), pick(r, nouns)
		b = fmt.Appendf(b, "\n/* %s the %s before the next %s. */\nstatic int %s(struct %s *self, unsigned long flags)\n{\n\tint err;\n\n",
			pick(r, verbs), noun, pick(r, nouns), name, noun)
		for range 1 + r.IntN(10) {
			b = fmt.Appendf(b, "\terr = %s(self->%s, flags | 0x%04x);\n\tif (err < 0)\n\t\treturn err;\n",
				pick(r, callable), pick(r, nouns), r.IntN(1<<16))
		}
		b = append(b, "\treturn 0;\n}\n"...)
		callable = append(callable, name)
	}
	return b
}

// A Tree is a directory to search.
type Tree struct {
	Name  string
	Path  string   // absolute, without symlinks
	Files []string // the regular files outside .git, relative to Path and sorted
	Size  int64
}

// OpenTree lists the directory at path.
func OpenTree(path string) (*Tree, error) {
	path, err := resolve(path)
	if err != nil {
		return nil, err
	}
	t := &Tree{Name: filepath.Base(path), Path: path}
	err = fs.WalkDir(os.DirFS(path), ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case d.IsDir() && (d.Name() == ".git" || d.Name() == ".rr-index"):
			return fs.SkipDir
		case !d.Type().IsRegular():
			return nil
		}
		info, err := d.Info()
		if err == nil {
			t.Files, t.Size = append(t.Files, name), t.Size+info.Size()
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("list the directory %s: %w", path, err)
	}
	if len(t.Files) == 0 {
		return nil, fmt.Errorf("%s holds no files to search", path)
	}
	return t, nil
}

// CopyTo copies the tree's files into dir, for rows that edit them.
func (t *Tree) CopyTo(dir string) (*Tree, error) {
	for _, name := range t.Files {
		if err := CopyFile(filepath.Join(dir, name), filepath.Join(t.Path, name)); err != nil {
			return nil, err
		}
	}
	return OpenTree(dir)
}
