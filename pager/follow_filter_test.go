package pager_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rapidread/rapidread/internal/testutil/must"
	"github.com/rapidread/rapidread/pager"
)

func TestFollowingEntries(t *testing.T) {
	const cri = "2026-03-01T14:05:02.000000000Z stdout "
	writes := []string{cri + "F INFO took=1\n" + cri + "P ERROR took=9 canno\n", cri + "F t charge\n", cri + "F \tat shop.Pay\n" + cri + "F WARN took=7\n"}
	for _, c := range []struct {
		query  string
		filter pager.FollowFilter
		want   [3]int // the lines that each write brings
	}{
		{"cannot charge", pager.FollowFilter{}, [3]int{0, 0, 0}},
		{"cannot charge", pager.FollowFilter{Plain: true}, [3]int{0, 1, 0}},
		{"", pager.FollowFilter{Level: "error"}, [3]int{0, 2, 1}},
		{"", pager.FollowFilter{Where: []string{"n<8"}, Extract: `took=(?P<n>\d+)`}, [3]int{1, 0, 1}},
	} {
		file := must.Get(os.Create(filepath.Join(t.TempDir(), "app.log")))
		p := must.Get(pager.New(pager.Options{}))
		page := must.Get(p.Follow(t.Context(), pager.FollowRequest{Path: file.Name(), Query: c.query, Filter: &c.filter}))
		for i, text := range writes {
			must.Get(file.WriteString(text))
			page = must.Get(p.Follow(t.Context(), pager.FollowRequest{Cursor: page.Cursor}))
			if page.LinesReturned != c.want[i] {
				t.Errorf("%q, %+v: write %d brings %q", c.query, c.filter, i, page.Content)
			}
		}
		p.Close()
		must.OK(t, file.Close())
	}
}
