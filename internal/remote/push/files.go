package push

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/files/rotation"
	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/logs/entry"
	vl "github.com/rapidread/rapidread/internal/remote/victoria"
)

// A file is one version of a log that a pass deals with.
type file struct {
	path  string // absolute
	stamp osfile.Stamp
	// fingerprint is a hash of the text up to the end of its first timed line. An append, a rename
	// and a compression all leave it as it is.
	fingerprint string
	// first is that line's time, which the entries above it are given.
	first   time.Time
	rotated bool // it was not asked for, but is an earlier part of a log that was
}

func (f *file) modified() time.Time { return time.Unix(0, f.stamp.MtimeNS) }

type fileKey struct {
	id          osfile.ID
	fingerprint string
}

func (f *file) key() fileKey { return fileKey{f.stamp.ID, f.fingerprint} }

// A progress is how far earlier passes have come in a file.
type progress struct {
	stamp osfile.Stamp
	// resume is the line on which the last entry starts, and next the least offset of one not yet sent.
	resume  lines.Position
	next    int64
	pending bool // the file must be read again even if it does not change
}

// listFiles returns the logs that have changed since the last pass. unsure says that one could not
// be told yet, because it is being written or rotated.
func (p *pusher) listFiles(ctx context.Context) (files []*file, unsure bool, err error) {
	unchanged, live := map[osfile.Stamp]fileKey{}, map[fileKey]bool{}
	for key, known := range p.progress {
		if !known.pending {
			unchanged[known.stamp] = key
		}
	}
	for _, given := range p.Paths {
		found, err := p.expand(ctx, given)
		if err != nil {
			return nil, false, err
		}
		for _, f := range found {
			switch err := p.identify(ctx, f, unchanged); {
			case errors.Is(err, errUnchanged):
				live[unchanged[f.stamp]] = true
			case errors.Is(err, errTooNew), fault.HintOf(err) == fault.Missing:
				unsure = true
			case errors.Is(err, errEmpty) || err != nil && f.rotated:
			case fault.HintOf(err) == fault.Time && (len(found) > 1 || f.path != absolute(given) || p.Follow):
				p.warn(f.path + ": not sent, since it has no timestamps")
			case fault.HintOf(err) == fault.Time:
				p.fail(f.path + ": not sent, since it has no timestamps, and VictoriaLogs needs one for each entry; search it where it lies")
			case err != nil:
				p.fail(fmt.Sprintf("%s: not sent: %v", f.path, err))
			default:
				files, live[f.key()] = append(files, f), true
			}
		}
	}
	maps.DeleteFunc(p.progress, func(key fileKey, _ *progress) bool { return !live[key] })
	return files, unsure, ctx.Err()
}

func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

// expand returns the files of a directory, or a file with those that rotation has made of it.
func (p *pusher) expand(ctx context.Context, given string) (files []*file, _ error) {
	root := absolute(given)
	info, err := os.Stat(root)
	if err == nil && info.IsDir() {
		return p.expandDirectory(ctx, root)
	}
	if err != nil && (len(p.files) == 0 || !errors.Is(err, os.ErrNotExist)) { // later, it may be in mid-rotation
		return nil, fault.FromOS(given, err)
	}
	if set, err := rotation.List(nil, root); err == nil { // without them, the file itself is still sent
		for earlier := range set.Candidates(osfile.ID{}, 0) {
			if !earlier.Live {
				files = append(files, &file{path: earlier.Path, rotated: true})
			}
		}
	}
	if err == nil {
		files = append(files, &file{path: root})
	}
	return files, nil
}

func (p *pusher) expandDirectory(ctx context.Context, root string) (files []*file, _ error) {
	list, err := p.engine.Files(ctx, api.FilesRequest{Request: api.Request{Path: root, ObeyIgnored: true}, MaxFiles: api.Unlimited})
	if err != nil {
		return nil, err
	}
	for _, reason := range slices.Sorted(maps.Keys(list.Skipped)) {
		skip := list.Skipped[reason]
		message := fmt.Sprintf("%s: %d not sent as %s, such as %s", root, skip.Count, reason, strings.Join(skip.Examples, ", "))
		if reason == api.SkipUnreadable {
			p.fail(message)
		} else {
			p.warn(message)
		}
	}
	resolved, _ := filepath.EvalSymlinks(root) // it has just been listed
	for _, listed := range list.Files {
		path := absolute(listed.Path)
		below := strings.TrimPrefix(strings.TrimPrefix(path, resolved), root)
		if strings.Contains(filepath.ToSlash(below), "/.") {
			p.warn(path + ": not sent, since it is hidden; name it to send it")
		} else {
			files = append(files, &file{path: path})
		}
	}
	return files, nil
}

var (
	errUnchanged = errors.New("unchanged")
	errEmpty     = errors.New("empty")
	errTooNew    = errors.New("its first entry is still being written")
)

// fingerprintBytes is how much of a file's head, and of its first timed line, is hashed.
const fingerprintBytes = 4 << 10

// identify fills in the file's stamp, fingerprint and first time.
func (p *pusher) identify(ctx context.Context, f *file, unchanged map[osfile.Stamp]fileKey) error {
	stored, err := osfile.Open(f.path)
	if err != nil {
		return err
	}
	f.stamp = stored.Stamp()
	if _, known := unchanged[f.stamp]; known {
		return errors.Join(errUnchanged, stored.Close())
	}
	text, err := source.New(stored, source.Options{Context: ctx})
	if err != nil {
		return err
	}
	defer text.Close()
	if size, known := text.Size(); known && size <= text.Start() && text.Damage() == nil {
		return errEmpty
	}
	if text.Binary() {
		return fault.New(fault.Time, "it is binary; unpack an archive first")
	}
	err = p.fingerprint(ctx, f, text)
	if err != nil && text.Damage() != nil && time.Since(f.modified()) < quietTime {
		return errTooNew
	}
	return err
}

func (p *pusher) fingerprint(ctx context.Context, f *file, text *source.Text) error {
	zone, err := logs.ParseRange("", "", p.Timezone, p.began)
	if err != nil {
		return err
	}
	log, err := entry.Open(ctx, text, entry.Options{Range: zone, NeedTimes: true})
	if err != nil {
		return err
	}
	stamp, offset, err := log.FirstTime(ctx)
	if err != nil {
		return err
	}
	head := make([]byte, min(max(offset-text.Start(), 0), fingerprintBytes))
	if n, err := text.ReadAt(head, text.Start()); n < len(head) {
		return err
	}
	for line, err := range lines.Forward(text, lines.Position{Offset: offset}, fingerprintBytes) {
		if err == nil && !line.Terminated() && time.Since(f.modified()) < quietTime {
			err = errTooNew
		}
		f.fingerprint, f.first = string(vl.AppendLetters(nil, xxh3.Hash(append(head, line.Text...)), 8)), log.Clock().Time(stamp)
		return err
	}
	return errTooNew // it has been truncated
}
