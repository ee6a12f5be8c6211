// Package soak puts the server under lasting load and before extreme files. It checks every answer,
// the peak memory, and that nothing is left open afterwards.
package soak

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rapidread/rapidread/bench/internal/product"
	"github.com/rapidread/rapidread/bench/internal/report"
)

// memoryLimit is what the server promises to stay under, mapped index pages aside.
const memoryLimit = 256 << 20

// Cases lists all the cases.
var Cases = []string{"stdio", "http", "no-newline", "sparse"}

// Options choose the cases and their sizes.
type Options struct {
	Cases                     []string
	Duration                  time.Duration
	StdioCallers, HTTPClients int
	LineMiB, SparseMiB        int
}

type soak struct {
	Options
	bin      product.Binaries
	scratch  string
	workload func() (*workload, error)
}

// Run runs the cases, with its files in scratch, and says on w how each went.
func Run(ctx context.Context, w io.Writer, bin product.Binaries, scratch string, opt Options) error {
	for _, name := range opt.Cases {
		if !slices.Contains(Cases, name) {
			return fmt.Errorf("unknown case %q; the cases are %s", name, strings.Join(Cases, ", "))
		}
	}
	s := &soak{Options: opt, bin: bin, scratch: scratch}
	s.workload = sync.OnceValues(func() (*workload, error) { return newWorkload(ctx, bin, scratch) })
	cases := map[string]func(context.Context) (string, error){"stdio": s.stdio, "http": s.http, "no-newline": s.noNewline, "sparse": s.sparse}
	var failed []string
	for _, name := range opt.Cases {
		found, err := cases[name](ctx)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			failed, found = append(failed, name), strings.TrimSpace(fmt.Sprintf("FAILED: %v\n%s", err, found))
		}
		fmt.Fprintf(w, "%-11s %s\n", name, found)
	}
	if failed != nil {
		return errors.New("the soak failed on " + strings.Join(failed, ", "))
	}
	return nil
}

func checkMemory(server *product.Server) (string, error) {
	peak := server.Memory.Peak()
	if peak == 0 {
		return "memory can't be seen on this system", nil
	}
	found := "peak memory " + report.Size(peak)
	if peak > memoryLimit {
		return found, fmt.Errorf("the server used more than %s", report.Size(memoryLimit))
	}
	return found, nil
}
