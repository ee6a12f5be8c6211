package corpus

import (
	"fmt"
	"os"
	"path/filepath"
)

// WideMarker is the text of the files of a wide tree that have any.
const WideMarker = "one_file_in_sixteen"

// WideTree returns a directory of that many files, and how many of them hold WideMarker. The rest
// are empty, so that a million take little disk: it is their number that costs a search.
func (c Cache) WideTree(files int) (path string, marked int, err error) {
	path, err = c.ensure(fmt.Sprint("wide-", files), func(dir string) error {
		for i := range files {
			folder := filepath.Join(dir, fmt.Sprint("group-", i/(256*filesPerDir)), fmt.Sprint("module-", i/filesPerDir))
			var text []byte
			if i%filesPerDir == 0 {
				text = []byte(WideMarker + "\n")
				if err := os.MkdirAll(folder, 0o755); err != nil {
					return err
				}
			}
			if err := os.WriteFile(filepath.Join(folder, fmt.Sprintf("source-file-%d.c", i)), text, 0o644); err != nil {
				return err
			}
		}
		return nil
	})
	return path, (files + filesPerDir - 1) / filesPerDir, err
}
