package terminal

import (
	"fmt"

	"github.com/spf13/cobra"
)

// DeclareCompletion adds --completion. It is a flag because a subcommand's name could be taken
// for a pattern or a path.
func DeclareCompletion(cmd *cobra.Command, shell *string) {
	cmd.Flags().StringVar(shell, "completion", "", "print the completion script for a `SHELL`: bash, zsh, fish or powershell")
	Suggest(cmd, "completion", "bash", "zsh", "fish", "powershell")
}

// Suggest makes the shell complete a flag's value with these words alone.
func Suggest(cmd *cobra.Command, flag string, words ...string) {
	// This fails only for a flag that is not declared, or has its words already.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}

// WriteCompletion prints cmd's completion script.
func WriteCompletion(cmd *cobra.Command, shell string) error {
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
