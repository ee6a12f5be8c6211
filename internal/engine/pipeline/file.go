package pipeline

import (
	"context"
	"path"
	"sync/atomic"

	"github.com/rapidread/rapidread/internal/content/chunk"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/logs/entry"
	"github.com/rapidread/rapidread/internal/read/cursor"
	"github.com/rapidread/rapidread/internal/store/segment"
)

// A File is one open file of a search.
type File struct {
	Text *source.Text
	// Taken counts the selected lines of the chunks that have been merged.
	Taken int64

	settings  *settings
	tree      *treeScope // nil when a single file is searched
	dir, name string     // below the root of the tree
	path      string     // as results spell it; see Path
	moved     bool       // it is no longer where the tree's snapshot has it

	buffer    *chunk.Buffer      // that holds all of a short text, or nil
	fileIndex *segment.FileIndex // nil without an index
	log       fileLog
	window    entryWindow
	verdict   fileVerdict
	source    sourceCode

	whole       Chunk       // of a small file that is scanned in one step
	merging     chunk.Chunk // the chunk that the collector is merging, if any
	long        longLines
	spans       fileSpans
	chunkEnds   []lines.Position // of the chunks of a pipe that context may still reach into
	longLineEnd atomic.Int64     // of the last long line that a chunk has read
}

// Rel returns the file's slash-separated path below the root of a tree, or "" for a single file.
func (f *File) Rel() string { return path.Join(f.dir, f.name) }

// Path returns the file's path as results spell it.
func (f *File) Path() string {
	f.spellPath()
	return f.path
}

// spellPath is put off for the small files of a tree, most of which are never named. It must run
// before several workers share the file.
func (f *File) spellPath() {
	if f.path == "" && f.tree != nil {
		f.path = f.tree.display(f.Rel())
	}
}

// FirstLine returns where the file's lines begin.
func (f *File) FirstLine() lines.Position { return lines.Position{Offset: f.Text.Start(), Number: 1} }

// ReadAt is for the reads of Merge and EndFile, such as of context. Those mostly lie in the chunk
// that is being merged, and then cost no system call.
func (f *File) ReadAt(p []byte, off int64) (int, error) {
	if at := off - f.merging.Offset; at >= 0 && at+int64(len(p)) <= int64(len(f.merging.Body)) {
		return copy(p, f.merging.Body[at:]), nil
	}
	if err := f.settings.ctx.Err(); err != nil {
		return 0, err
	}
	return f.Text.ReadAt(p, off)
}

// PositionAt returns the position of a line's start, which follows taken selected lines.
func (f *File) PositionAt(at lines.Position, taken int64) (Position, error) {
	mark, err := cursor.MarkAt(f.Text, at.Offset)
	return Position{Where: Within, Rel: f.Rel(), Mark: mark, Line: at.Number, Taken: taken}, err
}

// linesLeft returns how many more selected lines MaxPerFile allows, or -1 if it is not set.
func (f *File) linesLeft() int64 {
	if limit := int64(f.settings.query.MaxPerFile); limit > 0 {
		return max(limit-f.Taken, 0)
	}
	return -1
}

// close tells the index of the file's use only now, because that may start a build, which would
// compete with the file's scan.
func (f *File) close() {
	f.noteClock()
	if index := f.settings.caches.Index; index != nil && !f.Text.Piped() && (f.fileIndex == nil || !f.fileIndex.Current) {
		index.NoteUse(f.Text)
	}
	_ = f.Text.Close() // only read
	if f.buffer != nil {
		f.buffer.Release()
	}
}

// guard returns what notices a rewrite of the file from now on. A text in memory or from a pipe
// cannot change, and gets the zero Guard.
func (f *File) guard() (osfile.Guard, error) {
	if _, inMemory := f.Text.Bytes(); inMemory || f.Text.Piped() {
		return osfile.Guard{}, nil
	}
	return f.Text.File().Guard()
}

func (f *File) isSourceCode() bool {
	return f.settings.query.Plain && entry.IsSourceCode(f.Text.Path())
}

// Context returns the caller's context, which the timeout does not end.
func (f *File) Context() context.Context { return f.settings.ctx }
