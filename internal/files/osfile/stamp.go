// Package osfile opens users' files for reading and tells their versions apart.
//
// Files are read with positioned reads and never mapped, because truncating a mapped file kills
// the process.
package osfile

import (
	"context"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
)

// An ID names a file whatever its path: it survives appends and renames. Once the file is deleted,
// another may get its ID; Version.SameFile tells the two apart.
type ID struct{ Dev, Ino uint64 }

// A Stamp names one version of a file. Equal stamps mean equal content, provided that the stamp
// had settled before the content was read.
type Stamp struct {
	ID
	Size, MtimeNS, CtimeNS int64
}

// coarseTick covers file systems that keep whole seconds; FAT keeps even ones.
const coarseTick = 2*time.Second + clockTick

// Unsettled returns how much longer a write could leave the stamp as it is, because the file
// system's clock has not ticked since the last one. The stamp was taken at or before seen.
func (s Stamp) Unsettled(seen time.Time) time.Duration {
	tick := clockTick
	if s.CtimeNS%int64(time.Second) == 0 {
		tick = coarseTick
	}
	// A file server's clock may run ahead of ours, but it too ticks within one tick of seen.
	age := max(time.Since(time.Unix(0, s.CtimeNS)), time.Since(seen))
	return max(tick-age, 0)
}

// Settle waits until any further write must change the stamp, which was taken at or before seen.
func (s Stamp) Settle(ctx context.Context, seen time.Time) error {
	wait := s.Unsettled(seen)
	if wait == 0 {
		return nil
	}
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Changed is the file_changed failure for a file that was expected to have another stamp.
func Changed(path string, expected, actual Stamp, remedy string) error {
	return &fault.Error{
		Hint:    fault.FileChanged,
		Message: "file changed: " + path + "; " + remedy,
		Path:    path,
		Change: &fault.Change{
			ExpectedSize: expected.Size, ActualSize: actual.Size,
			ExpectedMtimeNS: expected.MtimeNS, ActualMtimeNS: actual.MtimeNS,
		},
	}
}
