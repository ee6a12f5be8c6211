package suite

// These rows page to the end of a search by time, where no index spares a page its scan. Each derives
// its corpus from the log, so that "bench growth" shows how the cost grows.

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/rapidread/rapidread/bench/internal/mcp"
	"github.com/rapidread/rapidread/bench/internal/proc"
)

// walkPage is small enough that a cost for each page would show.
const walkPage = 100

// timeWalkRace pages a phrase in time order, over an eighth of the log cut into small files.
func (l *logLab) timeWalkRace(context.Context) (*race, error) {
	dir := filepath.Join(l.scratch, "small")
	part := *l.log
	part.Path = filepath.Join(l.scratch, "eighth.log")
	err := l.log.WriteHead(part.Path, l.log.Size/8)
	if err == nil {
		_, err = part.Split(dir, 200e3)
	}
	if err != nil {
		return nil, err
	}
	return l.walkRace(dir, true, mcp.Args{Query: l.phrases.Occasional, Order: "time"})
}

// untimedWalkRace pages the lines of one entry, a thirty-second of the log long, by its time.
func (l *logLab) untimedWalkRace(context.Context) (*race, error) {
	const frames = "\tat shop.Cart.total(Cart.java:12)\n"
	path, block := filepath.Join(l.scratch, "untimed.log"), strings.Repeat(frames, 200)+"\tat shop.Pay.charge(Pay.java:7)\n"
	text := "2026-03-01T00:00:00Z ERROR cannot charge\n" + strings.Repeat(block, int(l.log.Size)/32/len(block))
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		return nil, err
	}
	return l.walkRace(path, false, mcp.Args{Query: "Pay.charge", Since: "2026-01-01"})
}

func (l *logLab) walkRace(path string, tree bool, first mcp.Args) (*race, error) {
	lab, err := l.newLab(path, tree)
	if err := errors.Join(err, proc.Flush(l.scratch)); err != nil {
		return nil, err
	}
	first.Path, first.MaxMatches, first.TimeoutMS = path, walkPage, noTimeout
	walk := func(ctx context.Context, c client, _ int, s *sample) error {
		for args := first; ; {
			result, err := c.search(ctx, "rr.search", args, s)
			if err != nil {
				return err
			}
			s.answer.total += int64(len(result.Matches))
			if !result.HasMore {
				return nil
			}
			args = mcp.Args{Cursor: result.Cursor, MaxMatches: walkPage, TimeoutMS: noTimeout}
		}
	}
	return &race{lab: lab, contenders: lab.bothWays(walk), trials: l.Runs}, nil
}
