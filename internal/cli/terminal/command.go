package terminal

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rapidread/rapidread/internal/base/version"
)

// Execute runs cmd, with --completion, --version and --help after its own flags. It reports whether
// that went well, and otherwise has complained. flagRemedy ends the message about a bad flag.
func Execute(cmd *cobra.Command, args []string, stdout, stderr Output, flagRemedy string) bool {
	// Completion is a flag because a subcommand's name could be taken for a pattern or a path.
	cmd.CompletionOptions.DisableDefaultCmd = true
	flags, run := cmd.Flags(), cmd.RunE
	shell := flags.String("completion", "", "print the completion script for a `SHELL`: bash, zsh, fish or powershell")
	Suggest(cmd, "completion", "bash", "zsh", "fish", "powershell")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *shell != "" {
			return writeCompletion(cmd, *shell)
		}
		return run(cmd, args)
	}
	flags.BoolP("version", "V", false, "print the version")
	flags.BoolP("help", "h", false, "print this help")

	cmd.Version = version.String()
	cmd.SilenceUsage, cmd.SilenceErrors, flags.SortFlags = true, true, false
	cmd.SetArgs(append([]string{}, args...)) // given nil, cobra would read os.Args
	cmd.SetOut(stdout)
	cmd.SetErr(stderr)
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return fmt.Errorf("%w; %s", err, flagRemedy) })
	if err := cmd.Execute(); err != nil && !ReaderLeft(err) {
		stderr.Complain(cmd.Name(), "%v", err)
		return false
	}
	return true
}

// Suggest makes the shell complete a flag's value with these words alone.
func Suggest(cmd *cobra.Command, flag string, words ...string) {
	// This fails only for a flag that is not declared, or has its words already.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}

func writeCompletion(cmd *cobra.Command, shell string) error {
	switch out := cmd.OutOrStdout(); shell {
	case "bash":
		return cmd.GenBashCompletionV2(out, true)
	case "zsh":
		return cmd.GenZshCompletion(out)
	case "fish":
		return cmd.GenFishCompletion(out, true)
	case "powershell":
		return cmd.GenPowerShellCompletionWithDesc(out)
	}
	return fmt.Errorf("no completion for the shell %q; name bash, zsh, fish or powershell", shell)
}
