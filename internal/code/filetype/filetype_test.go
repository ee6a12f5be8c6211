package filetype

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/files/glob"
	"github.com/rapidread/rapidread/internal/testutil/must"
)

func TestEveryTypeIsOneOfRipgreps(t *testing.T) {
	list, err := exec.Command("rg", "--type-list").Output()
	if err != nil || !strings.Contains(string(list), "\nkconfig:") {
		t.Skip("ripgrep 15 is not installed")
	}
	table := Table{Strict: true}
	sample := strings.NewReplacer("*", "x")
	for _, name := range table.Names() {
		_, line, found := strings.Cut("\n"+string(list), "\n"+name+": ")
		line, _, _ = strings.Cut(line, "\n")
		theirs, ours := strings.Split(line, ", "), must.Get(table.Globs(name))
		theirSet, ourSet := must.Get(glob.CompileExact(theirs)), must.Get(glob.CompileExact(ours))
		for _, pattern := range append(theirs, ours...) {
			for _, expansion := range must.Get(glob.Expand(pattern)) {
				if file := sample.Replace(expansion); !found || !strings.Contains(file, "[") && theirSet.Match("", file) != ourSet.Match("", file) {
					t.Errorf("%s differs on %s", name, file)
				}
			}
		}
	}
}

func TestTable(t *testing.T) {
	var table Table
	must.OK(t, table.Add("go:go.mod"))
	must.OK(t, table.Add("mine:include:go,rust"))
	table.Clear("zig")
	for name, want := range map[string]string{
		"mine": "*.go *.rs go.mod", "Python": "*.py *.pyi", "log": "*.log *.log-* *.log.*",
		"kt": `the type "kotlin"`, "*.yml": `the type "yaml"`, "zig": "see --type-list",
	} {
		globs, err := table.Globs(name)
		if err == nil && strings.Join(globs, " ") != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, %v, want %s", name, globs, err, want)
		}
	}
	if all := must.Get(table.Globs("all")); !slices.Contains(all, "go.mod") || slices.Contains(all, "*.zig") || must.Get(glob.Compile(all)) == nil {
		t.Errorf("all is %v", all)
	}
	for _, bad := range []string{"web", ":*.x", "all:*.x", "x:include:nope"} {
		if err := table.Add(bad); fault.HintOf(err) != fault.Argument {
			t.Errorf("%s: got %v", bad, err)
		}
	}
}
