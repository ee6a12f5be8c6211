package grep

import (
	"os"
	"regexp"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func TestManualHasEveryFlag(t *testing.T) {
	page, err := os.ReadFile("../../../docs/commands.md")
	if err != nil {
		t.Fatal(err)
	}
	var command cobra.Command
	new(options).declare(&command)
	command.Flags().VisitAll(func(f *pflag.Flag) {
		if !f.Hidden && !regexp.MustCompile("[` ](--"+f.Name+"|-"+f.Shorthand+")[` ]").Match(page) {
			t.Errorf("commands.md lacks --%s", f.Name)
		}
	})
}
