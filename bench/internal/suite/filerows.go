package suite

// These rows are about the names and the number of files, and not about what they hold.

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path"
	"strings"
	"time"

	"github.com/rapidread/rapidread/bench/internal/corpus"
	"github.com/rapidread/rapidread/bench/internal/mcp"
	"github.com/rapidread/rapidread/bench/internal/peer"
	"github.com/rapidread/rapidread/bench/internal/report"
)

// filesRace finds the files whose paths hold the name of a random one, less its extension.
func (l *treeLab) filesRace(context.Context) (*race, error) {
	random := rand.New(rand.NewPCG(l.rowSeed, 0))
	words := make([]string, l.Queries)
	for i := range words {
		name := strings.Fields(path.Base(l.corpus.Files[random.IntN(len(l.corpus.Files))]) + " .")[0]
		words[i] = name[:1] + strings.TrimSuffix(name[1:], path.Ext(name[1:]))
	}
	r := &race{lab: l.lab, trials: len(words), distinct: true}
	r.contenders = append(r.contenders, l.served(indexed, func(ctx context.Context, c client, trial int, s *sample) error {
		result, err := c.Call(ctx, "rr.files", mcp.Args{Path: l.path, Query: words[trial]})
		if err == nil {
			s.answer.total = result.Total
		}
		return err
	}))
	for _, p := range l.Peers.Only(peer.Ripgrep) {
		r.contenders = append(r.contenders, contender{name: p.Name, role: rival, run: func(ctx context.Context, trial int) (sample, error) {
			return pipeFiles(ctx, p, l.path, words[trial])
		}})
	}
	return r, nil
}

// pipeFiles times `rg --files | rg WORD` in dir.
func pipeFiles(ctx context.Context, p *peer.Peer, dir, word string) (s sample, err error) {
	listFiles := p.ListFiles(dir)
	listFiles.Args, listFiles.Dir = listFiles.Args[:len(listFiles.Args)-1], dir // so that the paths are relative
	list, filter := listFiles.Cmd(ctx), p.Command("--no-config", "--null-data", "-iF", "-e", word).Cmd(ctx)
	var out bytes.Buffer
	filter.Stdout = &out
	filter.Stdin, err = list.StdoutPipe()
	if err != nil {
		return s, err
	}
	start := time.Now()
	if err := list.Start(); err != nil {
		return s, err
	}
	err = errors.Join(filter.Run(), list.Wait())
	s.elapsed, s.answer.total = time.Since(start), int64(bytes.Count(out.Bytes(), []byte{0}))
	return s, err
}

// manyFilesRace starts a server on a tree that has a file for each 10 KiB of the log, and times its
// first search. So "bench growth" compares 100,000 files with a million.
func (l *logLab) manyFilesRace(context.Context) (*race, error) {
	files := int(l.log.Size/(10<<10)) + 1
	dir, marked, err := l.Cache.WideTree(files)
	if err != nil {
		return nil, err
	}
	lab, err := l.newLab(dir, true)
	if err != nil {
		return nil, err
	}
	firstSearch := func(ctx context.Context, _ int) (s sample, err error) {
		server, err := lab.without.Serve(ctx, dir, unindexed.flag)
		if err != nil {
			return s, err
		}
		start := time.Now()
		result, err := client{server.Client, false}.search(ctx, "rr.search", mcp.Args{Path: dir, Query: corpus.WideMarker, Mode: "count", TimeoutMS: noTimeout}, &s)
		s.elapsed, s.peak = time.Since(start), server.Memory.Peak()
		if err == nil && result.Total != int64(marked) {
			err = fmt.Errorf("the total %d in place of %d", result.Total, marked)
		}
		return s, errors.Join(err, server.Close())
	}
	r := &race{lab: lab, contenders: []contender{{name: report.Unindexed, role: ours, run: firstSearch}}, trials: l.Runs}
	r.facts = func(row *report.Row) error {
		row.Facts = append(row.Facts, report.Fact{Value: float64(files), Unit: "files"})
		return nil
	}
	return r, nil
}
