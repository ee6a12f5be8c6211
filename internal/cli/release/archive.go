package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"time"
)

// modified is the time of every member, so that the same source gives the same archive.
var modified = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

type member struct {
	name    string
	mode    fs.FileMode
	content []byte
}

// collect reads the files that match the patterns, each of which must match one at least.
func collect(from fs.FS, mode fs.FileMode, patterns ...string) ([]member, error) {
	var members []member
	for _, pattern := range patterns {
		names, err := fs.Glob(from, pattern)
		if len(names) == 0 {
			return nil, errors.Join(fmt.Errorf("there is no %s to put in the archive", pattern), err)
		}
		for _, name := range names {
			content, err := fs.ReadFile(from, name)
			if err != nil {
				return nil, err
			}
			members = append(members, member{name, mode, content})
		}
	}
	return members, nil
}

func tarGzip(top string, members []member) ([]byte, error) {
	var out bytes.Buffer
	compressor := gzip.NewWriter(&out)
	archive := tar.NewWriter(compressor)
	for _, m := range members {
		header := &tar.Header{Name: top + "/" + m.name, Mode: int64(m.mode), Size: int64(len(m.content)), ModTime: modified}
		if err := archive.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := archive.Write(m.content); err != nil {
			return nil, err
		}
	}
	err := errors.Join(archive.Close(), compressor.Close())
	return out.Bytes(), err
}

func zipped(top string, members []member) ([]byte, error) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, m := range members {
		header := &zip.FileHeader{Name: top + "/" + m.name, Method: zip.Deflate, Modified: modified}
		header.SetMode(m.mode)
		w, err := archive.CreateHeader(header)
		if err != nil {
			return nil, err
		}
		if _, err := w.Write(m.content); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return out.Bytes(), err
}
