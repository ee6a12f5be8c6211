package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/rapidread/rapidread/bench/internal/demo"
	"github.com/rapidread/rapidread/bench/internal/product"
	"github.com/rapidread/rapidread/bench/internal/soak"
)

func newDemoCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "demo", Short: "Make a log, index it and search it through the server"}
	mib := cmd.Flags().Int("mib", 512, "the log's `size` in MiB")
	cmd.PreRunE = func(*cobra.Command, []string) error { return positive(map[string]int{"mib": *mib}) }
	return runJob(cmd, func(ctx context.Context, bin product.Binaries, scratch string) error {
		return demo.Run(ctx, cmd.OutOrStdout(), bin, scratch, *mib)
	})
}

func newSoakCommand() *cobra.Command {
	var opt soak.Options
	cmd := &cobra.Command{Use: "soak", Short: "Check answers, memory and leaks under many callers and on extreme files"}
	flags := cmd.Flags()
	flags.StringSliceVar(&opt.Cases, "cases", soak.Cases, "the `cases` to run")
	flags.DurationVar(&opt.Duration, "for", time.Minute, "how long the callers call, in each of stdio and http")
	flags.IntVar(&opt.StdioCallers, "stdio-callers", 64, "concurrent callers on one stdio session")
	flags.IntVar(&opt.HTTPClients, "http-clients", 32, "clients of one HTTP server on loopback")
	flags.IntVar(&opt.LineMiB, "line-mib", 2048, "the `size` of the file with no newline")
	flags.IntVar(&opt.SparseMiB, "sparse-mib", 5120, "the `size` of the sparse file")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		return positive(map[string]int{
			"stdio-callers": opt.StdioCallers, "http-clients": opt.HTTPClients, "line-mib": opt.LineMiB, "sparse-mib": opt.SparseMiB,
		})
	}
	return runJob(cmd, func(ctx context.Context, bin product.Binaries, scratch string) error {
		return soak.Run(ctx, cmd.OutOrStdout(), bin, scratch, opt)
	})
}
