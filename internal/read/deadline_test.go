package read_test

import (
	"context"
	"errors"
	"math"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/read"
	"github.com/rapidread/rapidread/internal/testutil/must"
	"github.com/rapidread/rapidread/pager"
)

// A briefContext ends once it has been asked a number of times, so that no test depends on a clock.
type briefContext struct {
	context.Context
	cancel context.CancelFunc
	left   atomic.Int64
}

func (c *briefContext) Err() error {
	if c.left.Add(-1) < 0 {
		c.cancel()
	}
	return c.Context.Err()
}

func TestInterruptedSeeksAddUp(t *testing.T) {
	shrink(t, 4<<10)
	const count = 300_000
	content := strings.Repeat("a line of the log, long enough to fill it\n", count)
	for name, path := range map[string]string{"plain": save(t, content), "stream": save(t, gzipped([]byte(content)))} {
		settle(t, path)
		public := newPager(t, pager.Options{})
		p := read.Unwrap(public)
		text := must.Get(source.New(must.Get(osfile.Open(path)), source.Options{}))
		defer text.Close()
		for calls := 1; ; calls++ {
			ctx := new(briefContext)
			ctx.Context, ctx.cancel = context.WithCancel(t.Context())
			ctx.left.Store(12)
			end, err := p.Seek(ctx, text, math.MaxInt64)
			ctx.cancel()
			if err == nil {
				if calls == 1 || end.Number != count+1 || end.Offset != int64(len(content)) {
					t.Errorf("%s: got %+v from call %d", name, end, calls)
				}
				break
			}
			if !errors.Is(err, context.Canceled) || calls > 2000 {
				t.Fatalf("%s: call %d: %v", name, calls, err)
			}
		}
		checkLines(t, public, path, naiveRows(content), count/2, 2)
	}
}
