package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rapidread/rapidread/bench/internal/report"
)

// outputs are the files to which a report goes, besides the text on standard output.
type outputs struct{ json, markdown, svg string }

func (o *outputs) declare(flags *pflag.FlagSet) {
	flags.StringVar(&o.json, "json", "", "write the results to this `file` as JSON")
	flags.StringVar(&o.markdown, "markdown", "", "write the tables to this `file`, between its two marker comments if it has them")
	flags.StringVar(&o.svg, "svg", "", "write a chart to this `file`")
}

// check finds a mistyped directory before the run, not after it.
func (o outputs) check() error {
	for _, path := range []string{o.json, o.markdown, o.svg} {
		if _, err := os.Stat(filepath.Dir(path)); err != nil {
			return fmt.Errorf("cannot write %s: %w", path, err)
		}
	}
	return nil
}

func (o outputs) write(stdout io.Writer, r *report.Report) error {
	encoded, err := json.MarshalIndent(r, "", "  ")
	old, _ := os.ReadFile(o.markdown) // a new file has no markers
	for path, text := range map[string]string{o.json: string(encoded) + "\n", o.markdown: splice(string(old), r.Markdown()), o.svg: r.SVG()} {
		if path != "" {
			err = errors.Join(err, os.WriteFile(path, []byte(text), 0o644))
		}
	}
	_, printErr := io.WriteString(stdout, "\n"+r.Text())
	return errors.Join(err, printErr)
}

const resultsBegin, resultsEnd = "<!-- results begin -->\n", "<!-- results end -->"

// splice puts tables between the markers of a document, or else in its place.
func splice(document, tables string) string {
	before, rest, _ := strings.Cut(document, resultsBegin)
	if _, after, ok := strings.Cut(rest, resultsEnd); ok {
		return before + resultsBegin + tables + resultsEnd + after
	}
	return tables
}

func newShowCommand() *cobra.Command {
	var out outputs
	cmd := &cobra.Command{
		Use:     "show FILE.json...",
		Short:   "Show saved runs as one report; a later row replaces an earlier one",
		Example: "  go run ./bench show log.json tree.json --markdown docs/benchmarks.md --svg docs/benchmarks.svg",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			var all report.Report
			for _, path := range paths {
				text, err := os.ReadFile(path)
				if err != nil {
					return err
				}
				var run report.Report
				if err := json.Unmarshal(text, &run); err != nil || len(run.Corpora) == 0 {
					return fmt.Errorf("%s holds no results; save a run with --json", path)
				}
				if err := all.Merge(run); err != nil {
					return fmt.Errorf("%s: %w", path, err)
				}
			}
			return out.write(cmd.OutOrStdout(), &all)
		},
	}
	out.declare(cmd.Flags())
	return cmd
}

var plainWord = regexp.MustCompile(`^[\w.,-]+$`)

// commandLine spells out the run for a reader elsewhere, so without this machine's directories.
func commandLine(cmd *cobra.Command) string {
	words := []string{"go run ./" + cmd.CommandPath()}
	cmd.Flags().Visit(func(f *pflag.Flag) {
		if slices.Contains([]string{"bin", "dir", "json", "markdown", "svg"}, f.Name) {
			return
		}
		values := []string{strings.Trim(f.Value.String(), "[]")}
		switch {
		case f.Name == "log" || f.Name == "tree":
			values = nil
			for _, path := range f.Value.(pflag.SliceValue).GetSlice() {
				values = append(values, filepath.Base(path))
			}
		case f.Name == "base" && filepath.IsAbs(f.Value.String()):
			values[0] = filepath.Base(f.Value.String())
		case f.Value.Type() == "string":
			values[0] = f.Value.String()
		}
		for _, value := range values {
			if !plainWord.MatchString(value) {
				value = "'" + value + "'"
			}
			words = append(words, "--"+f.Name, value)
		}
	})
	return strings.Join(words, " ")
}

// machine describes the hardware, as far as the system tells.
func machine() string {
	field := func(file, name string) string {
		text, _ := os.ReadFile(file) // only Linux has it
		if m := regexp.MustCompile(`(?m)^` + name + `\s*: *(.*?)( kB)?$`).FindSubmatch(text); m != nil {
			return string(m[1])
		}
		return ""
	}
	parts := []string{strings.TrimSpace(fmt.Sprint(runtime.NumCPU(), " cores ", field("/proc/cpuinfo", "model name")))}
	if kib, err := strconv.ParseInt(field("/proc/meminfo", "MemTotal"), 10, 64); err == nil {
		parts = append(parts, report.Size(kib<<10)+" of memory")
	}
	return strings.Join(append(parts, runtime.GOOS+"/"+runtime.GOARCH, runtime.Version()), ", ")
}
