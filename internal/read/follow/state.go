package follow

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"path/filepath"

	"github.com/rapidread/rapidread/internal/content/archive"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/content/text"
	"github.com/rapidread/rapidread/internal/files/rotation"
	"github.com/rapidread/rapidread/internal/files/workspace"
	"github.com/rapidread/rapidread/internal/read/cursor"
)

// headMarkBytes is how far into a file a head mark lies, so that finding it in a compressed file is cheap.
const headMarkBytes = 4 << 10

// A state says where the next line starts. It leaves a rotated file only for a line of a newer one,
// since a writer goes on with its old file until it is told to reopen.
type state struct {
	mark     cursor.Mark
	line     int64
	encoding string // in which the marked text was read; a guess can change as a file grows
	// previous is a head mark in the generation before, if there was one. It stands in for a mark
	// at offset 0, which has no text to be known by.
	previous cursor.Mark
	// reportedRotations counts the rotations beyond the mark that have been reported, and reportedLosses is what
	// was said to be lost in them.
	reportedRotations int64
	reportedLosses    loss
	// copied says that the generations up to the live file are copies that truncation followed.
	copied bool
	// real is where the links in the path led at the last poll. It is empty if that is not known.
	real string
}

// Token returns the Follower as a token of kind cursor.Follow:
//
//	name, encoding override, query, regex, mark, line, encoding, previous mark, reported rotations,
//	reported losses, copied, the real path if that is not the name's, and the Conditions if there are any
func (f *Follower) Token() string {
	w := cursor.NewWriter(cursor.Follow)
	w.Name(f.name)
	w.String(f.opt.Encoding)
	w.String(f.filter.Query)
	w.Bool(f.filter.Regex)
	w.Mark(f.at.mark)
	w.Uint(uint64(f.at.line))
	w.String(f.at.encoding)
	w.Mark(f.at.previous)
	w.Uint(uint64(f.at.reportedRotations))
	w.Uint(uint64(f.at.reportedLosses))
	w.Bool(f.at.copied)
	conditions, target := f.filter.Conditions, f.at.real
	conditions.Plain = conditions.Plain && f.filter.Query != ""
	encoded, _ := json.Marshal(conditions) // strings cannot fail
	if target == f.name.Abs {
		target = ""
	}
	if target != "" || string(encoded) != "{}" {
		w.String(target)
	}
	if string(encoded) != "{}" {
		w.String(string(encoded))
	}
	return w.Token()
}

// Resume returns the Follower of a token. Each part that filter has replaces the token's.
func Resume(ws *workspace.Workspace, opt source.Options, token string, filter Filter) (*Follower, error) {
	r, err := cursor.NewReader(token, cursor.Follow)
	if err != nil {
		return nil, err
	}
	name := r.Name()
	opt.Encoding = readEncoding(r)
	stored := Filter{Query: r.String(), Regex: r.Bool()}
	at := state{
		mark: r.Mark(), line: r.Count(), encoding: readEncoding(r),
		previous: r.Mark(), reportedRotations: r.Count(), reportedLosses: loss(r.Uint()), copied: r.Bool(),
	}
	if r.More() {
		at.real = r.String()
		r.Require(filepath.IsAbs(at.real) || at.real == "" && r.More())
	}
	if r.More() {
		r.Require(json.Unmarshal([]byte(r.String()), &stored.Conditions) == nil)
	}
	if r.Require(at.line > 0); r.Err() != nil {
		return nil, r.Err()
	}
	f, err := New(ws, opt, name, filter.or(stored))
	f.at = at
	return f, err
}

func readEncoding(r *cursor.Reader) string {
	encoding, err := text.CheckEncoding(r.String())
	r.Require(err == nil)
	return encoding
}

// StartAt puts the Follower after the last complete line of t, which is the live file and whose
// text ends at end.
func (f *Follower) StartAt(ctx context.Context, t *source.Text, end lines.Position) error {
	for last, err := range lines.Backward(lines.WithContext(ctx, t), t.Start(), end, 1) {
		if err != nil {
			return err
		}
		if !last.Terminated() {
			end = lines.Position{Offset: last.Start, Number: last.Number}
		}
		break
	}
	if end.Number == 1 {
		end.Offset = 0 // a byte order mark is nothing to know a file by
	}
	mark, err := cursor.MarkAt(t, end.Offset)
	if err != nil {
		return err
	}
	f.at = state{mark: mark, line: end.Number, encoding: t.Format().Encoding, real: t.Path()}
	if archive.IsMember(mark.ID) {
		return nil
	}
	return retryWhileMoving(ctx, func() error {
		set, err := rotation.List(f.ws, f.name.Abs)
		if err != nil {
			return err
		}
		f.at.previous, err = f.headMarkBefore(set, mark.ID)
		return err
	})
}

// headMark marks t near its start. The mark's offset is 0 if t is empty.
func headMark(t *source.Text) (cursor.Mark, error) {
	n, err := t.ReadAt(make([]byte, headMarkBytes), 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return cursor.Mark{}, err
	}
	return cursor.MarkAt(t, int64(n))
}

func (s state) position() lines.Position {
	return lines.Position{Offset: s.mark.Offset, Number: s.line}
}

// isUnreported reports whether the n-th rotation beyond the mark, or a loss in it, is still unreported.
func (s state) isUnreported(n int, lost loss) bool {
	return int64(n) >= s.reportedRotations || lost&^s.reportedLosses != 0
}
