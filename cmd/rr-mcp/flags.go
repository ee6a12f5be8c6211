package main

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rapidread/rapidread/internal/files/glob"
	"github.com/rapidread/rapidread/internal/mcp/readconfig"
	"github.com/rapidread/rapidread/internal/mcp/tools"
	"github.com/rapidread/rapidread/internal/mcp/transport"
)

const (
	defaultReadLines     = 1000
	defaultSearchResults = 30
	defaultPattern       = "*.md"
)

var (
	transports = []string{"stdio", "sse", "http"}
	namings    = []string{string(transport.NamesAuto), string(transport.NamesDotted), string(transport.NamesUnderscore)}
)

type flags struct {
	transport, toolNames     string
	config, rootDir, workDir string
	http                     transport.HTTPOptions
	tools                    tools.Options
	// namesRoots is true if the operator named a root or a work directory, in any way. options sets it.
	namesRoots bool
}

func (f *flags) declare(cmd *cobra.Command) {
	set, t := cmd.Flags(), &f.tools
	set.SortFlags = false
	set.StringArrayVarP(&t.Workspace.Roots, "workspace", "w", nil, "a `directory` that the tools may read; repeatable; replaces RR_WORKSPACE")
	set.StringVar(&f.transport, "transport", "stdio", "stdio, sse (at /sse) or http (streamable, at /mcp)")
	set.StringVar(&f.http.Host, "host", "127.0.0.1", "the `address` on which sse and http listen")
	set.IntVar(&f.http.Port, "port", 8000, "their port; 0 picks a free one")
	set.StringArrayVar(&f.http.AllowedHosts, "allow-host", nil, "another `name` by which clients reach this server; repeatable")
	set.StringVar(&f.toolNames, "tool-names", "auto", "list tools as dotted (rr.stat), underscore (rr_stat), or auto, by client")
	set.IntVar(&t.MaxResponseBytes, "max-response-bytes", 2<<20, "cap on the text of any result; unless given, less for clients known to cut long results")
	set.BoolVar(&t.Workspace.Redact, "redact", false, "show private keys, tokens and passwords as asterisks; a guard against accidents only")
	set.StringVar(&t.Index.StateDir, "state-dir", "", "keep indexes in .rr-index below this `directory` (default RR_STATE_DIR, else the current one)")
	set.Int64Var(&t.Index.MaxBytes, "max-state-bytes", 20<<30, "past this size, the least recently used automatic indexes go")
	set.BoolVar(&t.Index.Auto, "auto-index", true, "index a large file or tree in the background once a call has touched it")
	set.BoolVar(&t.Watch, "watch", true, "learn of changes from file notifications; false checks timestamps on each search")
	set.StringVar(&f.config, "config", "", "a JSON `file` with the read tool's settings; flags win over it")
	set.StringVar(&f.rootDir, "root-dir", ".", "the `directory` for which ${global.root_dir} stands in workDir")
	set.StringVar(&f.workDir, "work-dir", ".", "a `directory` that takes the current one's place, and confines the read tool")
	set.IntVar(&t.MaxReadLines, "max-read-lines", defaultReadLines, "the most lines that read returns")
	set.IntVar(&t.MaxSearchResults, "max-search-results", defaultSearchResults, "the most matches that read returns")
	t.Remote.Declare(set)
	for name, values := range map[string][]string{"transport": transports, "tool-names": namings} {
		cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
	}
}

func (f *flags) check() error {
	switch t := f.tools; {
	case !slices.Contains(transports, f.transport):
		return fmt.Errorf("--transport is %q; use one of %s", f.transport, strings.Join(transports, ", "))
	case !slices.Contains(namings, f.toolNames):
		return fmt.Errorf("--tool-names is %q; use one of %s", f.toolNames, strings.Join(namings, ", "))
	case t.MaxResponseBytes < tools.MinResponseBytes:
		return fmt.Errorf("--max-response-bytes is %d; it must be at least %d", t.MaxResponseBytes, tools.MinResponseBytes)
	case t.Workspace.Redact && len(t.Remote.Servers) > 0:
		return errors.New("--redact cannot cover what VictoriaLogs aggregates; serve --victorialogs from another rr-mcp, or leave one out")
	case t.MaxReadLines < 0, t.MaxSearchResults < 0, t.Index.MaxBytes < 0:
		return fmt.Errorf("--max-read-lines, --max-search-results and --max-state-bytes cannot be negative; 0 means the default")
	}
	return nil
}

// options joins the flags, the configuration file and the environment.
func (f *flags) options(cmd *cobra.Command, log *slog.Logger) (opt tools.Options, err error) {
	if err := f.check(); err != nil {
		return opt, err
	}
	var read readconfig.Settings
	if f.config != "" {
		read, err = readconfig.Load(f.config, f.rootDir)
		if err != nil {
			return opt, err
		}
	}
	if len(read.Unknown) > 0 {
		log.Warn("ignoring unknown settings; the known ones are workDir, maxReadLines, maxSearchResults and defaultPattern", "file", f.config, "keys", read.Unknown)
	}
	if _, err := glob.Compile([]string{cmp.Or(read.DefaultPattern, defaultPattern)}); err != nil {
		return opt, fmt.Errorf("%s: defaultPattern: %w", f.config, err)
	}
	opt, given := f.tools, cmd.Flags().Changed
	if given("max-read-lines") {
		read.MaxReadLines = opt.MaxReadLines
	}
	if given("max-search-results") {
		read.MaxSearchResults = opt.MaxSearchResults
	}
	if given("work-dir") {
		read.WorkDir, err = readconfig.Expand(f.workDir, f.rootDir)
	}
	opt.MaxReadLines = cmp.Or(read.MaxReadLines, defaultReadLines)
	opt.MaxSearchResults = cmp.Or(read.MaxSearchResults, defaultSearchResults)
	opt.DefaultPattern = cmp.Or(read.DefaultPattern, defaultPattern)
	opt.Workspace.WorkDir, opt.Workspace.Env = read.WorkDir, os.Getenv("RR_WORKSPACE")
	f.namesRoots = len(opt.Workspace.Roots) > 0 || strings.TrimSpace(opt.Workspace.Env) != "" || read.WorkDir != ""
	opt.FitClients = !given("max-response-bytes")
	opt.Log, opt.Index.Logger = log, log
	return opt, err
}
