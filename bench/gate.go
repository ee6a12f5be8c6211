package main

import (
	"context"
	"fmt"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/rapidread/rapidread/bench/internal/corpus"
	"github.com/rapidread/rapidread/bench/internal/gate"
	"github.com/rapidread/rapidread/bench/internal/product"
)

func newGateCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "gate", Short: "Fail if Rapidread is slower than its base commit, or reads or stores more than the baseline says"}
	file := cmd.Flags().String("baseline", "", "the baseline's `file` (default the checkout's bench/baseline.json)")
	base := cmd.Flags().String("base", "", "compare times with this `commit`, or this directory of programs (default the baseline's commit)")
	only := cmd.Flags().String("only", "", "time only the rows whose names hold this `text`, and check no counts")
	update := cmd.Flags().Bool("update", false, "write the counts to the baseline instead, and make HEAD its base")
	return runJob(cmd, func(ctx context.Context, bin product.Binaries, scratch string) error {
		if *file == "" {
			checkout, err := product.CheckoutDir(ctx)
			if err != nil {
				return err
			}
			*file = filepath.Join(checkout, "bench", "baseline.json")
		}
		cache, err := openCache("", corpus.DefaultSeed)
		if err != nil {
			return err
		}
		change := gate.NewPrograms(bin, cache, scratch)
		if *update {
			return updateBaseline(ctx, cmd.OutOrStdout(), *file, change)
		}
		baseline, err := gate.Load(*file)
		if err != nil {
			return err
		}
		if *base == "" {
			*base, err = product.RecordedCommit(ctx, baseline.Base, *file)
			if err != nil {
				return err
			}
		}
		fmt.Fprintln(cmd.ErrOrStderr(), "Comparing with the base", *base)
		baseBin, err := product.Base(ctx, *base, cache.Dir)
		if err != nil {
			return err
		}
		times, err := gate.CompareTimes(ctx, gate.NewPrograms(baseBin, cache, scratch), change, *only)
		if err != nil {
			return err
		}
		if *only != "" {
			return gate.Report(cmd.OutOrStdout(), times)
		}
		counts, err := change.Count(ctx)
		if err != nil {
			return err
		}
		return gate.Report(cmd.OutOrStdout(), append(baseline.Compare(counts), times...))
	})
}

func updateBaseline(ctx context.Context, out io.Writer, file string, change *gate.Programs) error {
	head, err := product.Commit(ctx, "HEAD")
	if err != nil {
		return err
	}
	counts, err := change.Count(ctx)
	if err != nil {
		return err
	}
	if err := (gate.Baseline{Base: head, Counts: counts}).Save(file); err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "Wrote %s, with the base %.12s.\n", file, head)
	return err
}
