package pipeline

import (
	"errors"
	"io"
	"path/filepath"
	"sync"
	"time"

	"github.com/rapidread/rapidread/internal/code"
)

// sourceCode is what has been worked out about an open file as source code. Nothing of it outlives
// the File, so an edit is seen at once.
type sourceCode struct {
	detect   sync.Once
	language *code.Language

	rank      sync.Once
	secondary bool

	parse   sync.Once
	outline *code.Outline
	err     error
}

// head returns the first bytes of the text, or as many of them as can be read.
func (f *File) head() []byte {
	if text, inMemory := f.Text.Bytes(); inMemory {
		return text[:min(len(text), code.HeadBytes)]
	}
	head := make([]byte, code.HeadBytes)
	n, _ := f.Text.ReadAt(head, 0)
	return head[:n]
}

// Language returns the language of a source file, and nil for any other file.
func (f *File) Language() *code.Language {
	f.source.detect.Do(func() {
		name := f.name
		if f.tree == nil {
			name = filepath.Base(f.path)
		}
		if !f.Text.Piped() {
			f.source.language = code.Detect(name, f.head)
		}
	})
	return f.source.language
}

// Secondary reports whether the file is a test, vendored or generated.
func (f *File) Secondary() bool {
	f.source.rank.Do(func() { f.source.secondary = f.tree != nil && code.IsSecondary(f.Rel(), f.head()) })
	return f.source.secondary
}

// Outline parses a file that has a Language. The result is valid while the file is open.
func (f *File) Outline() (*code.Outline, error) {
	f.source.parse.Do(func() {
		text, inMemory := f.Text.Bytes()
		if !inMemory {
			text, f.source.err = f.readSource()
		}
		f.source.outline = f.Language().Parse(text)
	})
	return f.source.outline, f.source.err
}

// readSource reads the text, and of a long one enough to show that it is longer than code.MaxBytes.
func (f *File) readSource() ([]byte, error) {
	size, known := f.Text.Size()
	if !known {
		return io.ReadAll(io.NewSectionReader(f.Text, 0, code.MaxBytes+1))
	}
	text := make([]byte, min(size, code.MaxBytes+1))
	n, err := f.Text.ReadAt(text, 0)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return text[:n], err
}

// Fail records why a part of the scope was not searched, which makes the result incomplete.
func (s *Scope) Fail(cause error) { s.report.fail(cause) }

// Again returns a new scope for another query on the same files, which are not listed again.
// It must be closed before s is.
func (s *Scope) Again(q *Query) (*Scope, error) {
	again := newScope(s.settings.ctx, s.settings.caches, q)
	if s.tree == nil {
		return again.opened(again.openPath())
	}
	again.path, again.checkpoint.InTree = s.path, true
	again.tree = &treeScope{settings: again.settings, report: &again.report, files: s.tree.files}
	return again, nil
}

// Elapsed returns the time since the scope was opened.
func (s *Scope) Elapsed() time.Duration { return time.Since(s.began) }

// SourceCandidates returns the number and the size of the source files that the index did not rule
// out for the last run. It stops counting once either is over its limit.
func (s *Scope) SourceCandidates(maxFiles int, maxBytes int64) (files int, bytes int64) {
	if s.tree == nil {
		if s.single.Language() == nil {
			return 0, 0
		}
		return 1, s.single.Text.Stamp().Size
	}
	selected := s.tree.selected
	for i := 0; selected != nil && i < len(selected.candidates) && files <= maxFiles && bytes <= maxBytes; i++ {
		if _, e, _ := selected.resolve(selected.candidates[i]); code.Detect(e.Name, func() []byte { return nil }) != nil {
			files, bytes = files+1, bytes+e.Stamp.Size
		}
	}
	return files, bytes
}
