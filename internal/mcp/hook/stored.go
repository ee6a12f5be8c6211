package hook

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/rapidread/rapidread/internal/content/text"
	"github.com/rapidread/rapidread/internal/files/osfile"
)

var packedExtensions = []string{".gz", ".tgz", ".zst", ".bz2", ".xz", ".zip", ".tar"}

// readShowsOurLines reports whether Claude Code's Read would find the lines that the server numbered.
// It would not in a compressed file, an archive or a member of one, nor where a lone \r ends lines.
func readShowsOurLines(path string) bool {
	f, err := osfile.Open(path)
	if err != nil {
		// The server may be on another machine, so only the name can tell.
		return !strings.Contains(filepath.ToSlash(path), "!/") && !slices.Contains(packedExtensions, strings.ToLower(filepath.Ext(path)))
	}
	defer f.Close()
	guess, err := text.Detect(text.Content{File: f, Size: f.Stamp().Size}, "")
	return err == nil && guess.Format.Compression == text.None && !guess.Format.CROnly && !guess.Binary
}
