package store

import (
	"errors"
	"reflect"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/rapidread/rapidread/internal/content/text"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/store/segment"
)

// FuzzManifest adds the checksum to its input, so that it gets past that.
func FuzzManifest(f *testing.F) {
	for _, m := range []manifest{
		{version: 1, flags: flagTree | flagComplete, source: osfile.Version{Path: "/src"}, segmentIDs: []uint64{1, 3}},
		{
			version: currentVersion,
			source:  osfile.Version{Path: "/logs/a.gz", Birth: osfile.Birth{BirthNS: 6}, Stamp: osfile.Stamp{ID: osfile.ID{Dev: 1, Ino: 2}, Size: 3, MtimeNS: -4, CtimeNS: 5}},
			format:  text.Format{Compression: text.Gzip, Encoding: text.UTF16LE}, copyID: 7, fingerprint: 8, timeFormat: 9,
		},
	} {
		encoded := m.encode()
		if got, err := decodeManifest(encoded); err != nil || !reflect.DeepEqual(*got, m) {
			f.Fatalf("%+v came back as %+v, %v", m, got, err)
		}
		f.Add(encoded[:len(encoded)-8])
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		m, err := decodeManifest(le.AppendUint64(body[:len(body):len(body)], xxh3.Hash(body)))
		if err != nil {
			if !errors.Is(err, segment.ErrCorrupt) && !errors.Is(err, errNewer) {
				t.Fatal(err)
			}
			return
		}
		if again, err := decodeManifest(m.encode()); err != nil || !reflect.DeepEqual(again, m) {
			t.Fatalf("%+v came back as %+v, %v", m, again, err)
		}
	})
}
