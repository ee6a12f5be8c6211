package gate

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/rapidread/rapidread/bench/internal/corpus"
	"github.com/rapidread/rapidread/bench/internal/proc"
	"github.com/rapidread/rapidread/bench/internal/product"
)

// An input is a corpus. open makes it if the cache lacks it, and returns its path.
type input struct {
	open func(corpus.Cache) (string, error)
}

func logPath(log *corpus.Log, err error) (string, error) {
	if err != nil {
		return "", err
	}
	return log.Path, nil
}

func treePath(tree *corpus.Tree, err error) (string, error) {
	if err != nil {
		return "", err
	}
	return tree.Path, nil
}

type indexing bool

const (
	indexed   indexing = true
	unindexed indexing = false
)

type setup struct {
	in   *input
	with indexing
}

// Programs are those of the base or of the change, with the indexes and servers that they have so far.
type Programs struct {
	bin     product.Binaries
	cache   corpus.Cache
	scratch string

	boxes   map[setup]*product.Sandbox
	servers []*product.Server
}

// NewPrograms returns programs that find their corpora in cache, and keep their indexes in scratch.
func NewPrograms(bin product.Binaries, cache corpus.Cache, scratch string) *Programs {
	return &Programs{bin: bin, cache: cache, scratch: scratch, boxes: map[setup]*product.Sandbox{}}
}

// sandbox returns one that holds the corpus's index or none, and the corpus's path.
func (p *Programs) sandbox(ctx context.Context, in *input, with indexing) (*product.Sandbox, string, error) {
	path, err := in.open(p.cache)
	if box := p.boxes[setup{in, with}]; box != nil || err != nil {
		return box, path, err
	}
	box, err := p.bin.NewSandbox(p.scratch)
	if err == nil {
		err = proc.Warm(path)
	}
	if err == nil && with == indexed {
		_, err = box.Index(ctx, path)
	}
	if err != nil {
		return nil, "", err
	}
	p.boxes[setup{in, with}] = box
	return box, path, nil
}

// server starts one that runs until stopServers, and returns it with the corpus's path.
func (p *Programs) server(ctx context.Context, in *input, with indexing) (*product.Server, string, error) {
	box, path, err := p.sandbox(ctx, in, with)
	if err != nil {
		return nil, "", err
	}
	root := path
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		root = filepath.Dir(path)
	}
	server, err := box.Serve(ctx, root, "--auto-index=false")
	if err != nil {
		return nil, "", err
	}
	p.servers = append(p.servers, server)
	return server, path, nil
}

func (p *Programs) stopServers() error {
	var err error
	for _, server := range p.servers {
		err = errors.Join(err, server.Close())
	}
	p.servers = nil
	return err
}
