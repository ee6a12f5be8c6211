//go:build unix && !linux

package tree

import "os"

func (d dirHandle) appendNames(names []string, _ []byte) ([]string, error) {
	again, err := d.subdirectory(".")
	if err != nil {
		return names, err
	}
	file := os.NewFile(uintptr(again.fd), ".")
	defer file.Close()
	listed, err := file.Readdirnames(0)
	return append(names, listed...), err
}
