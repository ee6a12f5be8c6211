//go:build unix && !linux

package tree

import (
	"context"
	"os"
)

func (d dirHandle) list(_ context.Context, into *listing, _ []byte) error {
	again, err := d.subdirectory(".")
	if err != nil {
		return err
	}
	file := os.NewFile(uintptr(again.fd), ".")
	defer file.Close()
	names, err := file.Readdirnames(0)
	into.addNames(names)
	return err
}
