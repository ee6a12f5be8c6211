package search_test

import (
	"time"

	"github.com/rapidread/rapidread/search"
)

// The first release declared these types as aliases of internal ones, which go-apidiff cannot follow.
// So this file stands in for it: it compiles only while each released field keeps its name and type,
// and while the structs that could be compared still can.
var (
	_ = search.Summary{Overview: search.Overview{
		Lines: int64(0), FirstTime: time.Time{}, LastTime: time.Time{}, Levels: map[string]int64{},
		Histogram: []search.Bucket{}, BucketSeconds: int64(0), Templates: int(0),
		Patterns: []search.Pattern{}, Rare: []search.Pattern{}, Values: []search.Value{}, Approximate: false,
	}}
	_ = map[search.Bucket]bool{{Time: time.Time{}, Count: int64(0), Errors: int64(0)}: true}
	_ = map[search.Pattern]bool{{Template: "", Count: int64(0), Path: "", FirstLine: int64(0), LastLine: int64(0), Example: ""}: true}
	_ = map[search.Value]bool{{Value: "", Count: int64(0)}: true}
)
