//go:build unix

package source

import "os"

func createUnnamed() (*os.File, error) {
	file, err := os.CreateTemp("", "rr-spool-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		_ = file.Close() // nothing was written
		return nil, err
	}
	return file, nil
}
