package store

import (
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/rapidread/rapidread/internal/files/osfile"
)

// A Disk counts the steps of builds, and can fail one of them.
type Disk struct {
	failAt          int64
	steps, segments atomic.Int64
	panics          atomic.Bool
}

// UseDisk makes step number failAt, from 1, fail as on a full disk.
func (s *Store) UseDisk(failAt int) *Disk {
	d := &Disk{failAt: int64(failAt)}
	s.disk = d
	return d
}

func (d *Disk) Failed() bool  { return d.steps.Load() >= d.failAt }
func (d *Disk) Segments() int { return int(d.segments.Load()) }

// PanicOnce makes the next step panic.
func (d *Disk) PanicOnce() { d.panics.Store(true) }

func (d *Disk) step(do func() error) error {
	if d.panics.Swap(false) {
		panic("a broken disk")
	}
	if d.steps.Add(1) == d.failAt {
		return syscall.ENOSPC
	}
	return do()
}

func (d *Disk) create(path string) (f syncedFile, err error) {
	if strings.Contains(path, ".seg") {
		d.segments.Add(1)
	}
	err = d.step(func() error {
		f, err = osDisk{}.create(path)
		return err
	})
	return failingFile{f, d}, err
}

func (d *Disk) rename(from, to string) error {
	return d.step(func() error { return osDisk{}.rename(from, to) })
}

type failingFile struct {
	syncedFile
	disk *Disk
}

// Write stores half of what it fails on.
func (f failingFile) Write(b []byte) (int, error) {
	n, _ := f.syncedFile.Write(b[:len(b)/2])
	return len(b), f.disk.step(func() error {
		_, err := f.syncedFile.Write(b[n:])
		return err
	})
}

// Sync saves the tests the wait, since no machine crashes in them.
func (f failingFile) Sync() error { return f.disk.step(func() error { return nil }) }

// Transplant copies a stored index into the state directory, as that of its source's copy in dir.
func (s *Store) Transplant(stored, dir string) error {
	m, _, err := readManifest(stored)
	if err != nil {
		return err
	}
	name := treeIndexName(dir)
	if m.is(flagTree) {
		m.source.Path = dir
	} else {
		f, err := osfile.Open(filepath.Join(dir, path.Base(m.source.Path)))
		if err != nil {
			return err
		}
		defer f.Close()
		m.source, name = f.Version(), fileIndexName(f.Stamp().ID)
	}
	name = prefixes[currentVersion-m.version] + name
	if err := os.CopyFS(filepath.Join(s.Dir(), name), os.DirFS(stored)); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(s.Dir(), name, manifestName), m.encode(), 0o600)
}

// Drain cuts all rests short, and waits for the background builds and verifications.
func (s *Store) Drain() {
	for s.background.hurry() || s.verifications.hurry() {
		time.Sleep(time.Millisecond)
	}
}

func (q *queue) hurry() (busy bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for source, j := range q.jobs {
		if j.rest != nil && j.rest.Stop() {
			q.start(source, j)
		}
	}
	return len(q.jobs) > 0
}
