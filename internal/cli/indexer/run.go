package indexer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rapidread/rapidread/internal/cli/terminal"
	"github.com/rapidread/rapidread/internal/store"
)

// A runner is one run of the command.
type runner struct {
	options
	store          *store.Store
	stdout, stderr terminal.Output
	writeErr       error
}

// A statusRow is the JSON for a path that was built, examined or verified.
type statusRow struct {
	Path string `json:"path"`
	store.Status
	StateDir  string `json:"state_dir,omitempty"`
	ElapsedMS int64  `json:"elapsed_ms"`
	Valid     *bool  `json:"valid,omitempty"`
}

// A freedRow is the JSON for --remove or --prune.
type freedRow struct {
	Path       string   `json:"path,omitempty"`
	Pruned     []string `json:"pruned,omitzero"`
	FreedBytes int64    `json:"freed_bytes"`
}

// An errorRow is the JSON for a path on which the action failed.
type errorRow struct {
	Path  string `json:"path"`
	Error string `json:"error"`
}

func run(ctx context.Context, o options, paths []string, stdout, stderr terminal.Output) (status int, err error) {
	indexes, err := store.Open(store.Options{StateDir: o.stateDir, Quick: o.quick || o.status})
	if err != nil {
		return exitTrouble, err
	}
	defer indexes.Close()
	r := &runner{options: o, store: indexes, stdout: stdout, stderr: stderr}
	act := r.build
	switch {
	case o.status:
		act = r.examine
	case o.verify:
		act = r.check
	case o.remove:
		act = r.delete
	case o.prune:
		act, paths = r.deleteOrphans, []string{indexes.Dir()}
	}
	for _, path := range paths {
		outcome, err := act(ctx, path)
		if ctx.Err() != nil {
			stderr.Complain(name, "interrupted at %s; run the same command to go on", path)
			return exitInterrupted, nil
		}
		if err != nil {
			outcome = exitTrouble
			stderr.Complain(name, "%v", err)
			show(r, errorRow{path, err.Error()})
		}
		status = max(status, outcome)
	}
	if r.writeErr != nil && !terminal.ReaderLeft(r.writeErr) {
		return exitTrouble, fmt.Errorf("cannot write the summary: %w", r.writeErr)
	}
	return status, nil
}

// show prints an outcome: as a row of JSON, or as lines for a person.
func show[Row statusRow | freedRow | pushRow | errorRow](r *runner, row Row, lines ...string) {
	switch {
	case r.quiet || r.writeErr != nil:
	case r.json:
		encoded, _ := json.Marshal(row) // it has only strings and numbers
		_, r.writeErr = fmt.Fprintln(r.stdout, terminal.EscapeJSON(encoded))
	default:
		for _, line := range lines {
			_, r.writeErr = fmt.Fprintln(r.stdout, terminal.Escape(line))
		}
	}
}

func rowOf(path string, status store.Status, began time.Time) statusRow {
	return statusRow{Path: path, Status: status, StateDir: status.Dir, ElapsedMS: time.Since(began).Milliseconds()}
}

func (r *runner) build(ctx context.Context, path string) (int, error) {
	began := time.Now()
	report, stop := r.progress(path)
	status, err := r.store.Build(ctx, path, report)
	stop()
	if err != nil {
		return exitTrouble, err
	}
	show(r, rowOf(path, status, began), describe(path, status, " in "+terminal.Elapsed(time.Since(began)))...)
	for _, unreadable := range status.Unreadable {
		r.stderr.Complain(name, "%s could not be read in full, so is not indexed", unreadable)
	}
	if len(status.Unreadable) > 0 {
		return exitTrouble, nil
	}
	return exitOK, nil
}

func (r *runner) examine(ctx context.Context, path string) (int, error) {
	began := time.Now()
	status, err := r.store.Status(ctx, path)
	if err == nil {
		show(r, rowOf(path, status, began), describe(path, status, "")...)
	}
	return exitOK, err
}

func (r *runner) check(ctx context.Context, path string) (int, error) {
	began := time.Now()
	report, stop := r.progress(path)
	status, err := r.store.Verify(ctx, path, report)
	stop()
	row := rowOf(path, status, began)
	row.Valid = new(err == nil)
	switch {
	case errors.Is(err, store.ErrInvalid):
		r.stderr.Complain(name, "%v", err)
		show(r, row, describe(path, status, "")...)
		return exitInvalid, nil
	case err == nil && status.State == "none":
		err = fmt.Errorf("%s has no index to verify; build one with %s", path, name)
	case err == nil:
		show(r, row, describe(path, status, ", verified in "+terminal.Elapsed(time.Since(began)))...)
	}
	return exitOK, err
}

func (r *runner) delete(_ context.Context, path string) (int, error) {
	freed, err := r.store.Remove(path)
	if err != nil {
		return exitTrouble, err
	}
	line := path + ": removed its index, " + terminal.Size(freed)
	if freed == 0 {
		line = path + ": has no index of its own"
	}
	show(r, freedRow{Path: path, FreedBytes: freed}, line)
	return exitOK, nil
}

func (r *runner) deleteOrphans(ctx context.Context, _ string) (int, error) {
	sources, freed, err := r.store.Prune(ctx)
	if err != nil {
		return exitTrouble, err
	}
	slices.Sort(sources)
	sources = slices.Compact(sources) // each file that ever had a name has its own index
	var lines []string
	for _, source := range sources {
		lines = append(lines, source+": gone, so removed its index")
	}
	if freed > 0 {
		lines = append(lines, "freed "+terminal.Size(freed))
	} else if len(lines) == 0 {
		lines = []string{"nothing to prune"}
	}
	show(r, freedRow{Pruned: append([]string{}, sources...), FreedBytes: freed}, lines...)
	return exitOK, nil
}

func (r *runner) progress(path string) (report func(done, total int64), stop func()) {
	out := r.stderr
	out.Capable = out.Capable && !r.quiet
	return showProgress(out, path)
}

// describe says what is indexed and, on a second line, where the index is.
func describe(path string, s store.Status, timing string) []string {
	scope := terminal.Count(int64(s.Files), "file") + ", " + terminal.Size(s.BytesTotal)
	var state string
	switch s.State {
	case "none":
		return []string{path + ": " + scope + ", not indexed"}
	case "full":
		state = "indexed"
	default:
		state = fmt.Sprintf("%d%% indexed", min(s.BytesIndexed*100/max(s.BytesTotal, 1), 99))
		if s.State == "building" {
			state += " and being built"
		}
	}
	lines := []string{path + ": " + scope + ", " + state + timing}
	if s.IndexBytes > 0 {
		size := terminal.Size(s.IndexBytes)
		// A larger index is mostly that of a directory above, or a copy of decoded text.
		if s.IndexBytes < s.BytesTotal {
			size += fmt.Sprintf(" (%.1f%%)", float64(s.IndexBytes)*100/float64(s.BytesTotal))
		}
		lines = append(lines, "  index: "+size+" in "+s.Dir)
	}
	return lines
}
