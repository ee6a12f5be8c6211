// Command rr-grep searches files, directories and standard input, with their index if they have one.
package main

import (
	"os"

	"github.com/rapidread/rapidread/internal/cli/grep"
)

func main() { os.Exit(grep.Main()) }
