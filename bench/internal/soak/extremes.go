package soak

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rapidread/rapidread/bench/internal/corpus"
	"github.com/rapidread/rapidread/bench/internal/mcp"
	"github.com/rapidread/rapidread/bench/internal/report"
)

const needle = "ERROR needle " + corpus.AbsentID

// unbroken turns line ends into spaces.
type unbroken struct{ io.Writer }

func (u unbroken) Write(p []byte) (int, error) {
	return u.Writer.Write(bytes.ReplaceAll(p, []byte{'\n'}, []byte{' '}))
}

func (s *soak) noNewline(ctx context.Context) (string, error) {
	return s.extreme(ctx, 1, func(f *os.File) error {
		if err := corpus.WriteReference(unbroken{f}, int64(s.LineMiB)<<20, corpus.DefaultSeed); err != nil {
			return err
		}
		_, err := f.WriteString(needle)
		return err
	})
}

// sparse is what a log becomes when it is truncated under a writer that does not append.
func (s *soak) sparse(ctx context.Context) (string, error) {
	return s.extreme(ctx, 2, func(f *os.File) error {
		_, err1 := f.WriteString("started\n")
		_, err2 := f.WriteAt([]byte(needle+"\n"), int64(s.SparseMiB)<<20)
		return errors.Join(err1, err2)
	})
}

// extreme asks the same of a file before and after the server has indexed it.
// The file has that many lines, and the needle ends the last.
func (s *soak) extreme(ctx context.Context, lines int64, write func(*os.File) error) (string, error) {
	f, err := os.CreateTemp(s.scratch, "*.log")
	if err != nil {
		return "", err
	}
	path := f.Name()
	defer os.Remove(path)
	err = write(f)
	info, statErr := f.Stat()
	box, boxErr := s.bin.NewSandbox(s.scratch)
	if err := errors.Join(err, statErr, boxErr, f.Close()); err != nil {
		return "", err
	}
	server, err := box.Serve(ctx, filepath.Dir(path), "--auto-index=false")
	if err != nil {
		return "", err
	}
	questions := extremeQuestions(lines, info.Size())
	build := question{"rr.index", mcp.Args{Action: "build", Wait: true}, func(r *mcp.Result) string { return r.State }, "full"}
	start := time.Now()
	for _, q := range append(append(questions, build), questions...) {
		q.args.Path = path
		if err := q.ask(ctx, server.Client); err != nil {
			return "", errors.Join(err, server.Close())
		}
	}
	memory, err := checkMemory(server)
	found := fmt.Sprintf("%s: searched, read, summarized and indexed in %s; %s", report.Size(info.Size()), report.Time(time.Since(start)), memory)
	return found, errors.Join(err, server.Close())
}

func extremeQuestions(lines, size int64) []question {
	last := fmt.Sprint(lines)
	linesShowingNeedle := func(r *mcp.Result) string {
		var numbers []string
		for _, m := range r.Matches {
			if strings.Contains(m.Text+m.Excerpt, corpus.AbsentID) {
				numbers = append(numbers, fmt.Sprint(m.Line+m.MatchLine))
			}
		}
		return strings.Join(numbers, " ")
	}
	firstNumber := func(r *mcp.Result) string { return strings.SplitN(r.Content, "|", 2)[0] }
	endsInID := func(r *mcp.Result) string { return fmt.Sprint(r.EOF, strings.Contains(r.Content, corpus.AbsentID)) }
	return []question{
		{"rr.search_then_page", mcp.Args{Query: corpus.AbsentID, TimeoutMS: patience}, linesShowingNeedle, last},
		{"rr.search", mcp.Args{Query: `needle [0-9a-f-]{36}$`, Regex: true, Reverse: true, TimeoutMS: patience}, linesShowingNeedle, last},
		{"rr.search", mcp.Args{Query: "no such needle", Mode: "count", TimeoutMS: patience}, total, "0"},
		{"rr.read_lines", mcp.Args{StartLine: lines}, firstNumber, last},
		{"rr.read_tail", mcp.Args{MaxLines: 1}, firstNumber, last},
		{"rr.read_bytes", mcp.Args{Offset: size - int64(len(needle))}, endsInID, fmt.Sprint(true, true)},
		{"rr.summarize", mcp.Args{TimeoutMS: patience}, summarized, last},
	}
}
