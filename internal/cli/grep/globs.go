package grep

import (
	"io"
	"strings"

	"github.com/rapidread/rapidread/internal/engine/api"
)

func (o *options) listTypes(w io.Writer) error {
	table, err := o.typeTable()
	if err != nil {
		return err
	}
	var list strings.Builder
	for _, name := range table.Names() {
		globs, _ := table.Globs(name) // the name is the table's own
		list.WriteString(name + ": " + strings.Join(globs, ", ") + "\n")
	}
	_, err = io.WriteString(w, list.String())
	return err
}

// chooseFiles sets the fields of a request that choose among a directory's files.
func (o *options) chooseFiles(request *api.Request) (err error) {
	for _, pattern := range o.globs {
		negated, ok := strings.CutPrefix(pattern, "!")
		switch {
		case o.usesRipgrepGlobs():
		case !ok:
			request.Patterns = append(request.Patterns, pattern)
		case negated == "" || strings.HasSuffix(negated, "/") || strings.HasPrefix(negated, "*."):
			request.Excludes = append(request.Excludes, negated)
		default: // !vendor also leaves out a directory of that name
			request.Excludes = append(request.Excludes, negated, negated+"/")
		}
	}
	request.Types, request.NotTypes, request.FollowLinks = o.types, o.typesNot, o.followLinks
	request.Binary, request.Archives = o.binaryRule(), o.archives
	request.TypeTable, err = o.typeTable()
	if err == nil {
		request.Ripgrep, err = o.fileRules()
	}
	return err
}
