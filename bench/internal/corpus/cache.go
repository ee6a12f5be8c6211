// Package corpus makes seeded logs and source trees, and draws queries from them or from a user's own.
// It writes only to a Cache's directory and to the destinations that it is given.
package corpus

import (
	"bufio"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/gzip"
)

// A Cache is a directory that keeps generated corpora from run to run.
type Cache struct {
	Dir  string
	Seed uint64
}

// Reference returns the reference log of that many MiB.
func (c Cache) Reference(mib int) (*Log, error) {
	return c.log(fmt.Sprintf("reference-%dmib-seed%d.log", mib, c.Seed), "reference log", func(w io.Writer) error {
		return WriteReference(w, int64(mib)<<20, c.Seed)
	})
}

// LongLines returns a log of long JSON lines, of that many MiB.
func (c Cache) LongLines(mib int) (*Log, error) {
	return c.log(fmt.Sprintf("long-lines-%dmib-seed%d.log", mib, c.Seed), "long JSON lines", func(w io.Writer) error {
		return WriteLongLines(w, int64(mib)<<20, c.Seed)
	})
}

// Tree returns a source tree of that many files.
func (c Cache) Tree(files int) (*Tree, error) {
	path, err := c.ensure(fmt.Sprintf("tree-%d-seed%d", files, c.Seed), func(dir string) error {
		return writeTree(dir, files, c.Seed)
	})
	if err != nil {
		return nil, err
	}
	t, err := OpenTree(path)
	if err == nil {
		t.Name = "generated tree"
	}
	return t, err
}

// Head returns a log of l's first size bytes and the rest of their last line: l itself if that is about all of it.
func (c Cache) Head(l *Log, size int64) (*Log, error) {
	if l.Size <= size+size/100 {
		return l, nil
	}
	return c.log(fmt.Sprintf("head-%d-%s.log", size, l.key()), l.Name, func(w io.Writer) error {
		return l.read(func(r *bufio.Reader) error { return copyLines(w, r, size) })
	})
}

// Gzip returns the path of a compressed copy of l.
func (c Cache) Gzip(l *Log) (string, error) {
	return c.file(l.key()+".log.gz", func(w io.Writer) error {
		z := gzip.NewWriter(w)
		err := l.read(func(r *bufio.Reader) error {
			_, err := io.Copy(z, r)
			return err
		})
		return errors.Join(err, z.Close())
	})
}

// key names this version of the log in the names of files derived from it.
func (l *Log) key() string {
	sum := sha256.Sum256(fmt.Append(nil, l.Path, l.Size, l.modified.UnixNano()))
	return fmt.Sprintf("%x", sum[:6])
}

func (c Cache) log(file, name string, write func(io.Writer) error) (*Log, error) {
	path, err := c.file(file, write)
	if err != nil {
		return nil, err
	}
	l, err := OpenLog(path)
	if err == nil {
		l.Name = name
	}
	return l, err
}

func (c Cache) file(name string, write func(io.Writer) error) (string, error) {
	return c.ensure(name, func(path string) error { return create(path, write) })
}

// ensure builds under a temporary name, so that an interrupted run leaves no short corpus to be measured.
func (c Cache) ensure(name string, build func(path string) error) (string, error) {
	path := filepath.Join(c.Dir, name)
	if _, err := os.Stat(path); err == nil {
		return resolve(path)
	}
	temp, err := os.MkdirTemp(c.Dir, "making-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(temp)
	if err := build(filepath.Join(temp, name)); err != nil {
		return "", fmt.Errorf("make %s: %w", path, err)
	}
	if err := os.Rename(filepath.Join(temp, name), path); err != nil {
		return "", err
	}
	return resolve(path)
}

func create(path string, write func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(write(f), f.Close())
}

// CopyFile copies the file at from to the path to, making its directory if need be.
func CopyFile(to, from string) error {
	f, err := os.Open(from)
	if err != nil {
		return err
	}
	defer f.Close()
	return create(to, func(w io.Writer) error {
		_, err := io.Copy(w, f)
		return err
	})
}

// Append adds data to the end of a copy's file.
func Append(path string, data []byte) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Close())
}

func resolve(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}
