//go:build !linux

package workspace

import (
	"os"

	"github.com/rapidread/rapidread/internal/files/osfile"
)

func openDirect(string) (*osfile.File, error) { return nil, errNoDirectOpen }

func openDirDirect(string) (*os.File, error) { return nil, errNoDirectOpen }
