package index_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/rapidread/rapidread/index"
	"github.com/rapidread/rapidread/internal/testutil/must"
	"github.com/rapidread/rapidread/search"
)

func Example() {
	ctx, dir := context.Background(), must.Get(os.MkdirTemp("", "example"))
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "app.log")
	if err := os.WriteFile(path, bytes.Repeat([]byte("2026-03-01 14:04:58 INFO served\n"), 10_000), 0o600); err != nil {
		log.Panic(err)
	}

	store, err := index.Open(index.Options{StateDir: dir})
	if err != nil {
		log.Panic(err)
	}
	defer store.Close()
	status, err := store.Build(ctx, path, nil)
	if err != nil {
		log.Panic(err)
	}

	engine, err := search.New(search.Options{Index: store})
	if err != nil {
		log.Panic(err)
	}
	defer engine.Close()
	page, err := engine.Search(ctx, search.Request{Path: path, Terms: []string{"out of memory"}})
	if err != nil {
		log.Panic(err)
	}
	fmt.Printf("index: %s; %d matches; %d bytes scanned\n", status.State, len(page.Matches), page.Stats.BytesScanned)
	// Output: index: full; 0 matches; 0 bytes scanned
}
