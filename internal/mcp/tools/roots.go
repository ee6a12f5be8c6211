package tools

import (
	"os"
	"slices"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/files/workspace"
)

// A roots is the boundary at one time. It never changes: a new list from the client makes a new one.
type roots struct {
	files *workspace.Workspace
	// fromClient are the directories that the client added.
	fromClient []string
}

// SetClientRoots adds directories to the current one, in place of those that it added before. Each
// is checked as any root is, and one that fails is logged and left out. It is for a Set that was
// opened with no roots and no work directory.
func (s *Set) SetClientRoots(dirs []string) {
	config := s.opt.Workspace
	own, err := workspace.New(config)
	if err != nil {
		s.opt.Log.Warn("cannot add the client's roots", "error", err)
		return
	}
	next := &roots{files: own}
	for _, dir := range dirs {
		if _, err := workspace.New(workspace.Config{Roots: []string{dir}}); err != nil {
			s.opt.Log.Warn("ignoring a root of the client", "error", err)
			continue
		}
		next.fromClient = append(next.fromClient, dir)
	}
	config.Roots = slices.Clone(next.fromClient)
	// The home directory is a root only while no other is named, but a client's roots take nothing away.
	if current, err := os.Getwd(); err == nil {
		if _, err := own.Resolve(current); err == nil {
			config.Roots = append(config.Roots, current)
		}
	}
	if files, err := workspace.New(config); err == nil {
		next.files = files
	} else {
		s.opt.Log.Warn("cannot add the client's roots", "error", err)
		next.fromClient = nil
	}
	s.roots.Store(next)
}

// checkRootsKept fails a call that outlasted one of its roots, as a call that waits for lines can.
func (s *Set) checkRootsKept(began *roots) error {
	now := s.roots.Load()
	if now == began {
		return nil
	}
	for _, dir := range began.fromClient {
		if _, err := now.files.Resolve(dir); fault.HintOf(err) == fault.OutsideWorkspace {
			return fault.New(fault.OutsideWorkspace, "path outside workspace: the client withdrew the root %s during the call; repeat the call if it is about another", dir)
		}
	}
	return nil
}
