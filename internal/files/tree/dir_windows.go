package tree

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/files/workspace"
)

// A dirHandle is an open directory. Whatever is opened through it lies below it.
type dirHandle struct {
	root *os.Root
	path string
}

func openBase(ws *workspace.Workspace, path string) (dirHandle, error) {
	checked, err := ws.OpenDir(path)
	if err != nil {
		return dirHandle{}, err
	}
	defer checked.Close()
	root, err := os.OpenRoot(path)
	if err != nil {
		return dirHandle{}, fault.FromOS(path, err)
	}
	want, _ := checked.Stat() // nil on failure, which is the same as no file
	if got, _ := root.Stat("."); !os.SameFile(want, got) {
		_ = root.Close()
		return dirHandle{}, fault.New(fault.FileChanged, "%s was replaced while it was being opened; repeat the call", path)
	}
	return dirHandle{root, path}, nil
}

// close cannot fail in a way that matters: nothing was written.
func (d dirHandle) close() { _ = d.root.Close() }

func (d dirHandle) kindOf(name string) (Kind, error) {
	info, err := d.root.Lstat(name)
	switch {
	case err != nil:
		return File, err
	case info.Mode()&fs.ModeSymlink != 0:
		return Symlink, nil
	case info.Mode()&(fs.ModeSocket|fs.ModeNamedPipe|fs.ModeDevice) != 0:
		return Special, nil
	case info.IsDir():
		return Directory, nil
	case info.Mode()&fs.ModeIrregular != 0: // a junction, or a cloud drive's file
		if _, err := d.root.Readlink(name); err == nil {
			return Symlink, nil
		}
	}
	return File, nil
}

// refuseLink makes up for os.Root, which follows a link that stays below it.
func (d dirHandle) refuseLink(name string) error {
	kind, err := d.kindOf(name)
	if kind == Symlink {
		return fs.ErrNotExist
	}
	return err
}

func (d dirHandle) subdirectory(name string) (dirHandle, error) {
	if err := d.refuseLink(name); err != nil {
		return dirHandle{}, err
	}
	root, err := d.root.OpenRoot(name)
	return dirHandle{root, filepath.Join(d.path, name)}, err
}

func (d dirHandle) open(name, path string) (*osfile.File, error) {
	if err := d.refuseLink(name); err != nil {
		return nil, err
	}
	file, err := d.root.Open(name)
	if err != nil {
		return nil, err
	}
	return osfile.FromFile(file, path)
}

func (d dirHandle) stamp() (osfile.Stamp, error) { return osfile.StampAt(d.path) }

func (d dirHandle) lstat(name string) (info entryInfo, err error) {
	info.kind, err = d.kindOf(name)
	if err == nil && info.kind == File {
		info.stamp, err = osfile.StampAt(filepath.Join(d.path, name))
	}
	return info, err
}

func (d dirHandle) list(_ context.Context, into *listing, _ []byte) error {
	file, err := d.root.Open(".")
	if err != nil {
		return err
	}
	defer file.Close()
	names, err := file.Readdirnames(0)
	into.addNames(names)
	return err
}
