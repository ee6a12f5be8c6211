package output

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rapidread/rapidread/internal/cli/terminal"
)

// Totals measures a whole run.
type Totals struct {
	MatchedLines  int64 `json:"matched_lines"`
	FilesMatched  int64 `json:"searches_with_match"`
	FilesSelected int64 `json:"searches"`
	BytesTotal    int64 `json:"bytes_total"`
	BytesScanned  int64 `json:"bytes_searched"`
	// Index is "full", "partial" or "none".
	Index    string `json:"index"`
	Complete bool   `json:"complete"`
	// Skipped counts what was left out, by reason.
	Skipped map[string]int64 `json:"skipped"`
	Elapsed time.Duration    `json:"-"`
}

// DescribeSkipped lists what was left out: "2 binary, 31 ignored".
func (t Totals) DescribeSkipped() string {
	var parts []string
	for _, reason := range slices.Sorted(maps.Keys(t.Skipped)) {
		parts = append(parts, terminal.Number(t.Skipped[reason])+" "+reason)
	}
	return strings.Join(parts, ", ")
}

func (t Totals) describe() string {
	described := fmt.Sprintf("%s in %s of %s\n%s stored, %s of text scanned, index: %s\n",
		terminal.Count(t.MatchedLines, "matched line"), terminal.Number(t.FilesMatched), terminal.Count(t.FilesSelected, "file"),
		terminal.Size(t.BytesTotal), terminal.Size(t.BytesScanned), t.Index)
	if len(t.Skipped) > 0 {
		described += "skipped: " + t.DescribeSkipped() + "\n"
	}
	return described + terminal.Elapsed(t.Elapsed) + " elapsed\n"
}
