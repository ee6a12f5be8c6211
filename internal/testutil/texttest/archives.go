package texttest

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"time"

	"github.com/rapidread/rapidread/internal/testutil/must"
)

// A Member is a file to put into an archive.
type Member struct {
	Name    string
	Content []byte
}

// MemberTime is the mtime of every Member.
var MemberTime = time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)

// An ArchiveForm is one way to save an archive.
type ArchiveForm struct {
	Name string // a file name
	Save func(members ...Member) []byte
}

// ArchiveForms returns the usual kinds of archive.
func ArchiveForms() []ArchiveForm {
	compressed := func(compress func([]byte) []byte) func(...Member) []byte {
		return func(members ...Member) []byte { return compress(Tar(members...)) }
	}
	return []ArchiveForm{
		{"deflated.zip", Zip},
		{"stored.zip", func(members ...Member) []byte { return zipWith(zip.Store, members) }},
		{"plain.tar", Tar},
		{"gzip.tgz", compressed(Gzip)},
		{"zstd.tar.zst", compressed(Zstd)},
	}
}

// Zip returns a zip of deflated members.
func Zip(members ...Member) []byte { return zipWith(zip.Deflate, members) }

func zipWith(method uint16, members []Member) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, m := range members {
		must.Get(must.Get(w.CreateHeader(&zip.FileHeader{Name: m.Name, Method: method, Modified: MemberTime})).Write(m.Content))
	}
	return must.Get(&out, w.Close()).Bytes()
}

// Tar returns a tar.
func Tar(members ...Member) []byte {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for _, m := range members {
		must.Get(0, w.WriteHeader(&tar.Header{Name: m.Name, Size: int64(len(m.Content)), Mode: 0o644, ModTime: MemberTime}))
		must.Get(w.Write(m.Content))
	}
	return must.Get(&out, w.Close()).Bytes()
}
