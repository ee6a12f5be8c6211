package archive

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/base/limits"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/content/text"
	"github.com/rapidread/rapidread/internal/files/fileset"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/files/tree"
)

// These mark failures, which errors.Is then recognises.
var (
	ErrNotArchive = errors.New("not an archive")
	ErrDirectory  = errors.New("a directory in an archive")
)

// A marked failure has the message and the hint of its first part.
type marked struct{ failure, mark error }

func (m marked) Error() string   { return m.failure.Error() }
func (m marked) Unwrap() []error { return []error{m.failure, m.mark} }

// Is reports whether a text is the content of an archive, whichever encoding it was opened with.
func Is(t *source.Text) bool {
	return (t.Binary() || t.Format().Encoding != text.UTF8) && IsFile(t.File())
}

// IsFile reports whether a file is an archive, compressed or not. It reads only the first bytes, and
// leaves any failure for the search to report.
func IsFile(f *osfile.File) bool {
	head := make([]byte, tarBlockBytes)
	n, _ := f.ReadAt(head, 0)
	if guess, _ := text.Detect(text.Content{Bytes: head[:n]}, text.UTF8); guess.Format.Compression != text.None {
		n, _ = io.ReadFull(text.Decompress(io.NewSectionReader(f, 0, f.Stamp().Size), guess.Format.Compression), head)
	}
	return bytes.IndexByte(head[:n], 0) >= 0 && (isZip(head[:n]) || isTar(head[:n]))
}

// A container is an open archive. Its open members, and the Opener, hold references to it.
type container struct {
	*known
	text    *source.Text
	options source.Options
	depth   int    // 1 for a real file
	inner   string // "" for a real file, else its path in the outermost archive, ending in "!/"

	references atomic.Int32
}

// known is what is remembered of one version of an archive.
type known struct {
	*listing
	stamp osfile.Stamp
	quota *quota // that of the outermost archive
	// contents is the archive as a directory, once that has been asked for.
	contents atomic.Pointer[contents]
}

// contents is an archive as a directory, with the archives in it as directories too.
type contents struct {
	dir      *tree.Dir
	problems []fileset.Problem
	archives []string // the names of those inside
}

// openContainer takes over f. outer is the archive that f is a member of, or nil.
func openContainer(f *osfile.File, outer *container, name string, opt source.Options) (*container, error) {
	t, err := source.New(f, opt)
	if err != nil {
		return nil, err
	}
	c := &container{text: t, options: opt, depth: 1}
	if outer != nil {
		c.depth, c.inner = outer.depth+1, outer.inner+name+Separator
	}
	c.references.Store(1)
	if err := c.list(outer); err != nil {
		c.release()
		return nil, err
	}
	return c, nil
}

func (c *container) release() {
	if c.references.Add(-1) == 0 {
		_ = c.text.Close() // only read
	}
}

func (c *container) list(outer *container) error {
	t, stamp := c.text, c.text.Stamp()
	c.known = remembered.find(stamp, t.Path())
	if c.known != nil {
		t.WillSeek()
		return nil
	}
	head := make([]byte, tarBlockBytes)
	n, err := t.ReadAt(head, 0)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case !t.Binary() || !isZip(head[:n]) && !isTar(head[:n]):
		return marked{fault.New(fault.Missing, "file not found: %s is no zip or tar file, so it has no members; name it without %s", t.Path(), Separator), ErrNotArchive}
	case c.depth > limits.ArchiveDepth:
		return fault.New(fault.TooLarge, "%s lies inside %d archives, and they may nest only that deep; extract it first", t.Path(), limits.ArchiveDepth)
	}
	settled := stamp.Unsettled(time.Now()) == 0
	k := &known{stamp: stamp, quota: &quota{path: t.Path(), maxBytes: text.MaxSize(stamp.Size), parts: map[string]usage{}}}
	if outer != nil {
		k.quota = outer.quota
	}
	k.listing, err = c.readListing(isTar(head[:n]), k.quota.maxBytes)
	if err == nil {
		err = k.quota.count(c.inner, usage{k.bytes, len(k.members)})
	}
	if err != nil {
		return err
	}
	c.known = k
	if settled {
		remembered.add(k)
	}
	return nil
}

func (c *container) readListing(tar bool, maxBytes int64) (l *listing, err error) {
	t, ctx := c.text, c.options.Context
	t.WillSeek()
	l = &listing{path: t.Path(), maxBytes: maxBytes}
	if tar {
		err = l.readTar(ctx, t)
	}
	size, sized := t.Size()
	if err == nil && !sized {
		_, err = t.ReadAt(make([]byte, 1), endless) // decodes to the end
		size, _ = t.Size()
	}
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case tar:
		l.clip(size)
	default:
		if err := l.readZip(ctx, t, size); err != nil {
			return nil, err
		}
	}
	l.damage = cmp.Or(t.Damage(), l.damage)
	return l, l.finish()
}

// usage is what some part of an archive takes of its limits.
type usage struct {
	bytes   int64
	members int
}

// A quota applies the limits to the sum over an archive and all inside it. The sizes of members
// count when they are listed, and the text of a compressed member as it is decoded.
type quota struct {
	path     string
	maxBytes int64

	mu    sync.Mutex
	parts map[string]usage // so that what is read twice counts once
	total usage
}

// count raises the usage of a part to at least u, unless that passes a limit.
func (q *quota) count(part string, u usage) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	was := q.parts[part]
	u = usage{max(u.bytes, was.bytes), max(u.members, was.members)}
	total := usage{q.total.bytes + u.bytes - was.bytes, q.total.members + u.members - was.members}
	switch {
	case total.members > limits.ArchiveMembers:
		return errTooMany(q.path)
	case total.bytes > q.maxBytes:
		return errTooLarge(q.path, q.maxBytes)
	}
	q.parts[part], q.total = u, total
	return nil
}

// The listings that are remembered take about 60 MiB at most.
const (
	rememberedMembers  = 2 * limits.ArchiveMembers
	rememberedArchives = 256
)

// A memory holds the latest listings, since making one may take decoding a whole archive. It is
// not ristretto, which may drop what it is given, and whose goroutines nobody here could stop.
type memory struct {
	mu      sync.Mutex
	known   []*known // oldest first
	members int
}

var remembered memory

func (m *memory) find(stamp osfile.Stamp, path string) *known {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, k := range slices.Backward(m.known) {
		if k.stamp == stamp && k.path == path {
			return k
		}
	}
	return nil
}

func (m *memory) add(k *known) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.known, m.members = append(m.known, k), m.members+len(k.members)
	for m.members > rememberedMembers || len(m.known) > rememberedArchives {
		m.members -= len(m.known[0].members)
		m.known = slices.Delete(m.known, 0, 1)
	}
}
