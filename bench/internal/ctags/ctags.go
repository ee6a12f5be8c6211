// Package ctags compares the declarations that Rapidread finds with those of universal-ctags.
package ctags

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rapidread/rapidread/internal/code"
)

// ErrMissing is the failure where ctags is not installed.
var ErrMissing = errors.New("ctags is not on PATH; install universal-ctags")

// Options say what to compare.
type Options struct {
	Dir        string
	Extensions []string // with their dots
	Every      int      // take each file of that many
	// TagsFile, if set, keeps the output of ctags for the next run over the same files.
	TagsFile string
}

// A Result compares functions, methods and types. Two are the same if their names and lines are.
type Result struct {
	Files   int
	Bytes   int64
	Parsing time.Duration

	Theirs, Ours int
	Missed       []Tag // theirs that we lack
	Unconfirmed  []Tag // ours that ctags has under no kind
	// RuledOut are ours that a search by their name would take for uses.
	RuledOut []Tag
}

// A Tag is one declaration.
type Tag struct {
	Path, Name string
	Line       int64
}

// Compare runs both over the files of a directory.
func Compare(ctx context.Context, opt Options) (*Result, error) {
	files, err := listFiles(opt)
	if err != nil {
		return nil, err
	}
	output, err := runCtags(ctx, opt, files)
	if err != nil {
		return nil, err
	}
	theirs, r := parseTags(output), &Result{Files: len(files)}
	for _, file := range files {
		text, err := os.ReadFile(filepath.Join(opt.Dir, file))
		if err != nil {
			return nil, err
		}
		r.compareFile(file, text, theirs[file])
	}
	return r, ctx.Err()
}

// Functions returns the functions that ctags finds defined in some files of a directory.
func Functions(ctx context.Context, dir string, files []string) (functions []Tag, _ error) {
	output, err := runCtags(ctx, Options{Dir: dir}, files)
	for tag, kind := range eachTag(output) {
		if kind == "function" || kind == "func" {
			functions = append(functions, tag)
		}
	}
	return functions, err
}

func listFiles(opt Options) (files []string, err error) {
	seen := 0
	err = fs.WalkDir(os.DirFS(opt.Dir), ".", func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.Type().IsRegular() && slices.Contains(opt.Extensions, filepath.Ext(path)) {
			if seen%opt.Every == 0 {
				files = append(files, path)
			}
			seen++
		}
		return err
	})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s has no file that ends in %s", opt.Dir, strings.Join(opt.Extensions, " or "))
	}
	return files, err
}

func runCtags(ctx context.Context, opt Options, files []string) ([]byte, error) {
	if output, err := os.ReadFile(opt.TagsFile); err == nil {
		return output, nil
	}
	cmd := exec.CommandContext(ctx, "ctags", "--options=NONE", "--sort=no", "--excmd=number", "--fields=K", "--extras=-{anonymous}",
		"--kinds-C=+p", "--kinds-C++=+p", "--kinds-TypeScript=+l", "--map-TypeScript=+.tsx", "-L", "-", "-f", "-")
	cmd.Dir, cmd.Stdin = opt.Dir, strings.NewReader(strings.Join(files, "\n"))
	output, err := cmd.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return nil, ErrMissing
	}
	if err == nil && opt.TagsFile != "" {
		err = os.WriteFile(opt.TagsFile, output, 0o644)
	}
	return output, err
}

// comparedKinds are the names that ctags has for functions, methods and types.
var comparedKinds = strings.Fields("function func generator method methodSpec singletonMethod " +
	"class struct union enum interface trait typedef type talias typealias annotation")

// parseTags returns the tags of each file, and whether each is of a kind that is compared.
func parseTags(output []byte) map[string]map[Tag]bool {
	tags := map[string]map[Tag]bool{}
	for tag, kind := range eachTag(output) {
		if tags[tag.Path] == nil {
			tags[tag.Path] = map[Tag]bool{}
		}
		// In other languages, a member is a field and an alias is an import.
		extension := filepath.Ext(tag.Path)
		compared := slices.Contains(comparedKinds, kind) || kind == "member" && extension == ".py" || kind == "alias" && strings.HasPrefix(extension, ".ts")
		compared = compared && tag.Name != "<lambda>"
		tags[tag.Path][tag] = tags[tag.Path][tag] || compared
	}
	return tags
}

// eachTag yields the tags in the output of ctags, each with its kind.
func eachTag(output []byte) iter.Seq2[Tag, string] {
	return func(yield func(Tag, string) bool) {
		for row := range strings.SplitSeq(string(output), "\n") {
			fields := strings.Split(strings.TrimSpace(row), "\t")
			if len(fields) < 4 {
				continue
			}
			line, _ := strconv.ParseInt(strings.TrimSuffix(fields[2], `;"`), 10, 64)
			if !yield(Tag{fields[1], withoutSpaces(fields[0]), line}, fields[3]) {
				return
			}
		}
	}
}

// withoutSpaces makes "operator ==" and "operator==" one name.
func withoutSpaces(name string) string { return strings.ReplaceAll(name, " ", "") }

func (r *Result) compareFile(path string, text []byte, theirs map[Tag]bool) {
	language := code.Detect(filepath.Base(path), func() []byte { return text })
	ours := map[Tag]bool{}
	if language != nil {
		began := time.Now()
		outline := language.Parse(text)
		r.Parsing, r.Bytes = r.Parsing+time.Since(began), r.Bytes+int64(len(text))
		for _, d := range outline.Declarations {
			tag := Tag{path, withoutSpaces(outline.Show(d.Name)), outline.Line(d.Name.Start)}
			ours[tag] = true
			if code.IsIdentifier(tag.Name) && !language.MayDeclare(text, int(d.Name.Start), int(d.Name.End)) {
				r.RuledOut = append(r.RuledOut, tag)
			}
			if d.Kind == code.Function || d.Kind == code.Method || d.Kind == code.Type {
				r.Ours++
				if _, confirmed := theirs[tag]; !confirmed {
					r.Unconfirmed = append(r.Unconfirmed, tag)
				}
			}
		}
	}
	for tag, compared := range theirs {
		if compared {
			r.Theirs++
			if !ours[tag] {
				r.Missed = append(r.Missed, tag)
			}
		}
	}
}
