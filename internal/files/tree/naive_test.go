package tree

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/rapidread/rapidread/internal/files/ignore"
	"github.com/rapidread/rapidread/internal/files/osfile"
)

// naiveWalk is what a snapshot must equal: a recursion over paths that remembers nothing.
func naiveWalk(root string, opt Options) (Snapshot, error) {
	if _, err := os.ReadDir(root); err != nil {
		return Snapshot{}, err
	}
	var scope ignore.Scope
	var ignored bool
	if !opt.IncludeIgnored {
		scope, ignored = opt.Rules.Inherited(root, opt.Rules.ReadAncestry(root, nil))
	}
	return Snapshot{Root: root, Dir: naiveDir(root, scope, opt), rootIgnored: ignored && !exists(filepath.Join(root, ".git"))}, nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func naiveDir(path string, scope ignore.Scope, opt Options) *Dir {
	listed, err := os.ReadDir(path)
	if err != nil {
		return &Dir{Unreadable: true}
	}
	if !opt.IncludeIgnored {
		scope = scope.Enter(filepath.ToSlash(path), naiveLevel(path))
	}
	dir := &Dir{}
	for _, found := range listed {
		name, full := found.Name(), filepath.Join(path, found.Name())
		if name == ".git" || found.IsDir() && slices.Contains([]string{".hg", ".rr-index"}, name) {
			continue
		}
		entry := Entry{Name: name, Kind: Special, Ignored: scope.Ignored(filepath.ToSlash(path), name, found.IsDir())}
		switch found.Type() {
		case fs.ModeDir:
			if entry.Kind = Directory; !entry.Ignored {
				entry.Dir = naiveDir(full, scope, opt)
				entry.Unreadable = entry.Dir.Unreadable
			}
		case fs.ModeSymlink:
			entry.Kind = Symlink
			if _, err := os.Stat(full); err == nil {
				entry.Target, _ = filepath.EvalSymlinks(full)
			}
		case 0:
			entry.Kind, entry.Stamp = File, naiveStamp(full)
		}
		dir.Entries = append(dir.Entries, entry)
	}
	return dir
}

func naiveLevel(dir string) ignore.Level {
	read := func(name string) *ignore.Rules {
		if info, err := os.Lstat(filepath.Join(dir, name)); err != nil || !info.Mode().IsRegular() {
			return nil
		}
		data, _ := os.ReadFile(filepath.Join(dir, name))
		return ignore.Parse(data, nil)
	}
	return ignore.Level{
		Repository: exists(filepath.Join(dir, ".git")),
		Exclude:    read(".git/info/exclude"), Git: read(".gitignore"), Plain: read(".ignore"), Ripgrep: read(".rgignore"),
	}
}

// naiveStamp is the stamp that a search would find on opening the file, where it can.
func naiveStamp(path string) osfile.Stamp {
	file, err := osfile.Open(path)
	if err != nil {
		return stampOfUnreadable(path)
	}
	defer file.Close()
	return file.Stamp()
}
