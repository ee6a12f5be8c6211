package search_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/rapidread/rapidread/internal/testutil/must"
	"github.com/rapidread/rapidread/search"
)

func exampleLog() (path string, remove func()) {
	dir := must.Get(os.MkdirTemp("", "example"))
	path = filepath.Join(dir, "app.log")
	check(os.WriteFile(path, []byte(`2026-03-01 14:04:58 INFO served order=1
2026-03-01 14:05:02 ERROR cannot charge order=2
2026-03-01 14:05:40 INFO served order=3
2026-03-01 14:06:10 INFO served order=4
`), 0o600))
	return path, func() { check(os.RemoveAll(dir)) }
}

func ExampleEngine_Search() {
	path, remove := exampleLog()
	defer remove()
	engine, err := search.New(search.Options{})
	if err != nil {
		log.Panic(err)
	}
	defer engine.Close()

	req := search.Request{Path: path, Terms: []string{"served"}, Since: "2026-03-01 14:05", MaxMatches: 1}
	for more := true; more; {
		page, err := engine.Search(context.Background(), req)
		if err != nil {
			log.Panic(err)
		}
		for _, m := range page.Matches {
			fmt.Println(m.Line, m.Text)
		}
		more, req.Cursor = page.HasMore, page.Cursor
	}
	// Output:
	// 3 2026-03-01 14:05:40 INFO served order=3
	// 4 2026-03-01 14:06:10 INFO served order=4
}

func ExampleEngine_Summarize() {
	path, remove := exampleLog()
	defer remove()
	engine, err := search.New(search.Options{})
	if err != nil {
		log.Panic(err)
	}
	defer engine.Close()

	summary, err := engine.Summarize(context.Background(), search.Request{Path: path}, search.SummaryOptions{})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(summary.Lines, summary.Levels, summary.Patterns[0].Count)
	// Output: 4 map[ERROR:1 INFO:3] 3
}
