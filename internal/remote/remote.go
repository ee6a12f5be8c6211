// Package remote answers searches, statistics and summaries from VictoriaLogs.
//
// The path vl://NAME stands for all that one server holds. A request becomes LogsQL (filter.go), so
// that the cluster filters and aggregates, and only results travel. Package victoria speaks to the
// server, and package push fills it.
package remote

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/engine/api"
	vl "github.com/rapidread/rapidread/internal/remote/victoria"
)

const scheme = "vl://"

// TokenVariable names the environment variable of a bearer token. With _NAME after it, it is for one server.
const TokenVariable = "RR_VICTORIALOGS_TOKEN"

// Options are the operator's. No request names a URL.
type Options struct {
	Servers []string // each NAME=URL
	Tenants []string // each NAME=ACCOUNT:PROJECT
	CAFile  string
}

// Declare adds the flags that set o.
func (o *Options) Declare(f *pflag.FlagSet) {
	f.StringArrayVar(&o.Servers, "victorialogs", nil, "let the path vl://NAME stand for a VictoriaLogs server, as `NAME=URL`; repeatable")
	f.StringArrayVar(&o.Tenants, "victorialogs-tenant", nil, "the tenant on that server, as `NAME=ACCOUNT:PROJECT`")
	f.StringVar(&o.CAFile, "victorialogs-ca", "", "trust the certificate authority in `FILE` for those servers")
}

// A Searcher is the api.Searcher of the paths that begin with vl://. It is safe for concurrent use.
type Searcher struct{ clients map[string]*vl.Client }

var _ api.Searcher = (*Searcher)(nil)

var serverName = regexp.MustCompile(`^[A-Za-z0-9][\w-]{0,63}$`)

// New checks the options, and makes no connection. The Searcher must be closed.
func New(opt Options) (*Searcher, error) {
	s, tenants := &Searcher{clients: map[string]*vl.Client{}}, map[string]string{}
	for _, given := range opt.Tenants {
		name, tenant, _ := strings.Cut(given, "=")
		tenants[name] = tenant
	}
	for _, given := range opt.Servers {
		name, url, named := strings.Cut(given, "=")
		if !named || !serverName.MatchString(name) || s.clients[name] != nil { // the value may hold a password, so it is not repeated
			return nil, errors.New("--victorialogs takes NAME=URL, such as prod=http://logs:9428, with a different NAME of letters, digits, - and _ each time")
		}
		token := os.Getenv(TokenVariable + "_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_")))
		if token == "" {
			token = os.Getenv(TokenVariable + "_" + name)
		}
		if token == "" && len(opt.Servers) == 1 {
			token = os.Getenv(TokenVariable)
		}
		client, err := vl.NewClient(vl.Config{Name: scheme + name, URL: url, Token: token, Tenant: tenants[name], CAFile: opt.CAFile})
		if err != nil {
			return nil, fmt.Errorf("--victorialogs %s: %w", name, err)
		}
		s.clients[name] = client
	}
	for name, tenant := range tenants {
		if s.clients[name] == nil || tenant == "" {
			return nil, fmt.Errorf("--victorialogs-tenant %.40q is not NAME=ACCOUNT:PROJECT for a NAME that --victorialogs gives", name)
		}
	}
	return s, nil
}

// Close drops the idle connections.
func (s *Searcher) Close() {
	for _, client := range s.clients {
		client.Close()
	}
}

// Paths returns vl://NAME for each server.
func (s *Searcher) Paths() (paths []string) {
	for _, name := range slices.Sorted(maps.Keys(s.clients)) {
		paths = append(paths, scheme+name)
	}
	return paths
}

// Serves reports whether a path or a cursor is for a Searcher of this package.
func Serves(path, cursor string) bool { return strings.HasPrefix(path, scheme) || isCursor(cursor) }

// A location is a server, or a part of what was pushed to it:
//
//	vl://NAME                          everything
//	vl://NAME/var/log                  the entries pushed from that file, or from below that directory
//	vl://NAME/~FINGERPRINT/var/log/a   those of one file, whatever name rotation has given it since
type location struct {
	client            *vl.Client
	fingerprint, path string
}

var fingerprintName = regexp.MustCompile(`^/~([a-p]{16})(/|$)`)

func (s *Searcher) locate(path string) (location, error) {
	rest, isRemote := strings.CutPrefix(path, scheme)
	name, below, _ := strings.Cut(rest, "/")
	at := location{client: s.clients[name], path: strings.TrimRight("/"+below, "/")}
	switch {
	case !isRemote:
		return at, fault.New(fault.Argument, "%.200s is a local path, which cannot be mixed with one on VictoriaLogs in one call; make two calls", path)
	case len(s.clients) == 0:
		return at, fault.New(fault.Missing, "%.200s names a VictoriaLogs server, and none is set up; the operator adds one with --victorialogs NAME=URL", path)
	case at.client == nil:
		return at, fault.New(fault.Missing, "%.200s names no known server; use %s", path, strings.Join(s.Paths(), " or "))
	}
	if m := fingerprintName.FindStringSubmatch(at.path); m != nil {
		at.fingerprint, at.path = m[1], ""
	}
	return at, nil
}

func (l location) root() string { return l.client.Name() }

func (l location) filter() string {
	switch {
	case l.fingerprint != "":
		return vl.Equals(vl.FileField, l.fingerprint)
	case l.path != "":
		return vl.Or(vl.Equals(vl.PathField, l.path), vl.StartsWith(vl.PathField, l.path+"/"))
	}
	return vl.All
}

// has reports whether a filter selects any entry at l.
func (l location) has(ctx context.Context, filter string) (found bool, err error) {
	err = l.client.Query(ctx, vl.And(l.filter(), filter)+" | limit 1 | fields "+vl.TimeField, func(vl.Row) bool {
		found = true
		return true
	})
	return found, err
}

// pathOf returns the path of an entry's file or, if another shipper wrote it, of the server.
func (l location) pathOf(row vl.Row) string {
	if fingerprint := row.Get(vl.FileField); fingerprint != nil {
		return fmt.Sprintf("%s/~%s%s", l.root(), fingerprint, row.Get(vl.PathField))
	}
	return l.root()
}

// open checks a request. Ages count back from now.
func (s *Searcher) open(ctx context.Context, req api.Request, now time.Time) (location, *filter, error) {
	at, err := s.locate(req.Path)
	if err != nil {
		return at, nil, err
	}
	f, err := newFilter(req, at, now)
	if err != nil {
		return at, nil, err
	}
	return at, f, f.skipNeedlessRecheck(ctx, at)
}

// withTimeout makes a request's timeout reach the server.
func withTimeout(ctx context.Context, req *api.Request) (context.Context, context.CancelFunc) {
	if req.Timeout > 0 {
		return context.WithTimeout(ctx, req.Timeout)
	}
	return context.WithCancel(ctx)
}

// newReport counts the server as one file.
func newReport() api.Report {
	return api.Report{Complete: true, Skipped: map[api.Reason]api.Skip{}, Stats: api.Stats{Index: "none", FilesSelected: 1}}
}
