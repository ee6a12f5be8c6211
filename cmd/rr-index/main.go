// Command rr-index builds and looks after the indexes that rr-mcp and rr-grep use.
package main

import (
	"os"

	"github.com/rapidread/rapidread/internal/cli/indexer"
)

func main() { os.Exit(indexer.Main()) }
