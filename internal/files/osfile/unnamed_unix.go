//go:build unix

package osfile

import "os"

// CreateUnnamed returns a temporary file that vanishes when it is closed, or its process is killed.
func CreateUnnamed() (*os.File, error) {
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
