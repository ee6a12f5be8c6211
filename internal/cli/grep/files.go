package grep

import (
	"context"
	"errors"
	"os"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/engine"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/logs/summary"
	"github.com/rapidread/rapidread/internal/remote"
	"github.com/rapidread/rapidread/internal/store"
)

// A fileSearcher is the engine and its index. It is opened on first use.
type fileSearcher struct {
	store  *store.Store
	engine *engine.Engine
	remote *remote.Searcher
	// results is the file that standard output was redirected to. Searching it would repeat them.
	results os.FileInfo
}

func (f *fileSearcher) open(o *options, std streams) (err error) {
	if f.engine != nil {
		return nil
	}
	f.remote, err = remote.New(o.servers)
	if err != nil {
		return err
	}
	if file, ok := std.out.Writer.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			f.results = info
		}
	}
	if !o.noIndex && f.store == nil {
		if f.store, err = store.Open(store.Options{StateDir: o.stateDir, Quick: true}); err != nil {
			return err
		}
	}
	f.engine, err = engine.New(engine.Options{Index: f.store})
	return err
}

// searcher returns what answers a request: VictoriaLogs, or the engine of local files.
func (f *fileSearcher) searcher(request *api.Request) api.Searcher {
	if remote.Serves(request.Path, "") {
		return f.remote
	}
	return f.engine
}

func (f *fileSearcher) close() {
	if f.remote != nil {
		f.remote.Close()
	}
	if f.engine != nil {
		f.engine.Close()
	}
	if f.store != nil {
		f.store.Close()
	}
}

func (f *fileSearcher) holdsResults(path string) bool {
	if f.results == nil {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && os.SameFile(info, f.results)
}

// searchTarget searches a file, a directory or a pipe.
func (r *runner) searchTarget(ctx context.Context, t target) error {
	if err := r.files.open(r.options, r.std); err != nil {
		return err
	}
	request, answer := r.request, r.countFiles
	request.Path, request.Ripgrep = t.name(), rulesFor(*request.Ripgrep, t)
	request.Ripgrep.NoSizes = !r.stats && !r.json && r.mode != modeSummary
	if t.isStream() {
		request.Pipe = &api.Pipe{Reader: r.std.in, Waiting: func() bool {
			r.out.Flush()
			return !r.finished()
		}}
	}
	if t.isStream() && t.path != stdinArgument {
		file, err := os.Open(t.path)
		if err != nil {
			return fault.FromOS(t.path, err)
		}
		defer file.Close()
		request.Pipe.Reader = file
	}
	switch note, hidden := r.hidesLines(t); {
	case t.isRemote() && r.needsWholeFiles():
		return errors.New("VictoriaLogs holds entries and no files, so --files, --files-without-match, --include-zero, " +
			"--count-matches, --definition and --outline cannot be honoured; use -l or -c")
	case r.mode == modeFileList:
		answer = r.listFiles
	case r.findsSymbols:
		answer = r.listSymbols
	case hidden:
		answer = func(ctx context.Context, request api.Request, _ speller) (*api.Report, error) {
			return r.files.searcher(&request).Stream(ctx, request, func(api.Line) bool { return r.showBinaryMatch(t, note) })
		}
	case r.mode == modeStatistics && !r.quiet:
		answer = r.showStatistics
	case r.wantsLines():
		answer = r.streamFiles
	case r.mode == modeSummary:
		answer = r.summarizeFiles
	case r.mode == modeFilesWithout || r.mode == modeCount && r.includeZero:
		answer = r.countEveryFile
	}
	report, err := answer(ctx, request, r.withPathSeparator(t.speller()))
	if err == nil {
		r.account(t, *report)
	}
	return err
}

func (o *options) needsWholeFiles() bool {
	return o.findsSymbols || o.mode == modeFileList || o.mode == modeFilesWithout || o.mode == modeCountMatches || o.mode == modeCount && o.includeZero
}

func (r *runner) streamFiles(ctx context.Context, request api.Request, spell speller) (*api.Report, error) {
	defer r.end()
	current, hidden := "", false
	return r.files.searcher(&request).Stream(ctx, request, func(line api.Line) bool {
		if line.Path != current {
			if current, hidden = line.Path, r.files.holdsResults(line.Path); !hidden {
				r.begin(spell(current))
			}
		}
		return hidden || r.showLine(line)
	})
}

func (r *runner) countFiles(ctx context.Context, request api.Request, spell speller) (*api.Report, error) {
	request.Mode, request.MaxMatches = api.ModeFiles, noLimit
	result, err := r.files.searcher(&request).Search(ctx, request)
	if err != nil {
		return nil, err
	}
	for _, file := range result.Files {
		r.showCount(spell(file.Path), file.Count)
	}
	return &result.Report, nil
}

func (r *runner) selectedFiles(ctx context.Context, request api.Request) (*api.FileList, error) {
	if request.Pipe != nil {
		return &api.FileList{Files: []api.ListedFile{{Path: request.Path}}, Report: api.Report{Complete: true}}, nil
	}
	return r.files.engine.Files(ctx, api.FilesRequest{Request: request, MaxFiles: noLimit})
}

func (r *runner) listFiles(ctx context.Context, request api.Request, spell speller) (*api.Report, error) {
	list, err := r.selectedFiles(ctx, request)
	if err != nil {
		return nil, err
	}
	for _, file := range list.Files {
		r.showCount(spell(file.Path), 1)
	}
	return &list.Report, nil
}

func (r *runner) summarizeFiles(ctx context.Context, request api.Request, spell speller) (*api.Report, error) {
	found, err := r.files.searcher(&request).Summarize(ctx, request, api.SummaryOptions{
		MaxPatterns: int(r.maxPatterns), Field: r.field, Contrast: r.contrast, Baseline: r.baseline,
	})
	if err != nil {
		return nil, err
	}
	for _, patterns := range [][]summary.Pattern{found.Overview.Patterns, found.Overview.Rare} {
		for i := range patterns {
			patterns[i].Path = spell(patterns[i].Path)
		}
	}
	for _, changes := range [][]summary.Change{found.Overview.New, found.Overview.Changed} {
		for i := range changes {
			changes[i].Path = spell(changes[i].Path)
		}
	}
	r.showSummary(request.Path, found.Overview)
	return &found.Report, nil
}
