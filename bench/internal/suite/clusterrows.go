package suite

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rapidread/rapidread/bench/internal/corpus"
	"github.com/rapidread/rapidread/bench/internal/mcp"
	"github.com/rapidread/rapidread/bench/internal/report"
	"github.com/rapidread/rapidread/internal/testutil/cluster"
)

// The peer in these rows is the cluster itself. A proxy records what Rapidread sends it, once and
// untimed, and the peer is those very requests, sent directly.

const direct = "direct"

var clusterRows = []entry[*clusterLab]{
	{"cluster-push", "Push, until all has arrived", (*clusterLab).pushRace},
	{"cluster-substring", "An id as a substring", func(l *clusterLab, ctx context.Context) (*race, error) {
		return l.searchRace(ctx, func(account string) mcp.Args { return mcp.Args{Query: account} })
	}},
	{"cluster-where", "An id as an exact condition", func(l *clusterLab, ctx context.Context) (*race, error) {
		return l.searchRace(ctx, func(account string) mcp.Args {
			return mcp.Args{Where: []string{"account.id=" + account}, CaseSensitive: true}
		})
	}},
}

// A clusterLab is the lab of a log that is pushed to VictoriaLogs.
type clusterLab struct {
	*lab
	cluster *cluster.Cluster
	filled  bool
}

// WantsCluster reports whether any chosen row runs on a cluster.
func (s *Suite) WantsCluster() bool { return slices.ContainsFunc(names(clusterRows), s.wants) }

// Cluster runs the chosen rows on a VictoriaLogs cluster that holds a log of requests as JSON.
func (s *Suite) Cluster(ctx context.Context, log *corpus.Log) (report.Corpus, error) {
	c := report.Corpus{Name: "VictoriaLogs, with " + log.Name, Bytes: log.Size, Files: 1}
	err := measureRows(ctx, s, &c, log.Path, clusterRows, func(s *session) (*clusterLab, error) {
		lab, err := s.newLab(log.Path, false)
		l := &clusterLab{lab: lab}
		s.cleanUp = l.stopCluster
		return l, err
	})
	return c, err
}

func (l *clusterLab) stopCluster() {
	if l.cluster != nil {
		l.cluster.Stop()
	}
	l.cluster, l.filled = nil, false
}

// restart replaces the cluster with an empty one.
func (l *clusterLab) restart(ctx context.Context) error {
	l.stopCluster()
	dir, err := os.MkdirTemp(l.scratch, "cluster-")
	if err == nil {
		l.cluster, err = cluster.Start(ctx, dir, "100y")
	}
	if errors.Is(err, cluster.ErrNotInstalled) {
		return skip(err.Error())
	}
	return err
}

// push fills the cluster through address.
func (l *clusterLab) push(ctx context.Context, address string) (sample, error) {
	usage, err := l.without.Index(ctx, l.path, "--push", address)
	if err != nil {
		return sample{}, err
	}
	l.filled = true
	total, err := l.count(ctx)
	return sample{elapsed: usage.Elapsed, peak: usage.Peak, answer: answer{total: total}}, err
}

func (l *clusterLab) count(ctx context.Context) (int64, error) {
	reply, err := recordedRequest{"/select/logsql/query", "application/x-www-form-urlencoded", []byte("query=*|count()+n")}.send(ctx, l.cluster.URL)
	if err != nil {
		return 0, err
	}
	var row struct {
		N int64 `json:"n,string"`
	}
	err = json.Unmarshal(reply, &row)
	return row.N, err
}

func (l *clusterLab) pushRace(ctx context.Context) (*race, error) {
	if err := l.restart(ctx); err != nil {
		return nil, err
	}
	var all sample
	inserts, err := l.record("/insert/", func(proxy string) (err error) {
		all, err = l.push(ctx, proxy)
		return err
	})
	fresh := func(run func(context.Context) (sample, error)) func(context.Context, int) (sample, error) {
		return func(ctx context.Context, _ int) (sample, error) {
			if err := l.restart(ctx); err != nil {
				return sample{}, err
			}
			return run(ctx)
		}
	}
	return &race{lab: l.lab, trials: l.Runs, contenders: []contender{
		{name: "rr-index --push", role: ours, run: fresh(func(ctx context.Context) (sample, error) { return l.push(ctx, l.cluster.URL) })},
		{name: direct, role: rival, run: fresh(func(ctx context.Context) (sample, error) { return l.insert(ctx, inserts, all.answer.total) })},
	}}, err
}

// insert sends ready-made lines on as many connections as a push has, and waits until the cluster counts them all.
func (l *clusterLab) insert(ctx context.Context, requests []recordedRequest, want int64) (s sample, err error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Minute)
	defer cancel()
	start := time.Now()
	var sending errgroup.Group
	sending.SetLimit(3)
	for _, request := range requests {
		sending.Go(func() error {
			_, err := request.send(ctx, l.cluster.URL)
			return err
		})
	}
	for err = sending.Wait(); err == nil && s.answer.total < want; {
		time.Sleep(50 * time.Millisecond)
		s.answer.total, err = l.count(ctx)
	}
	s.elapsed, l.filled = time.Since(start), err == nil
	return s, err
}

// searchRace looks up one account after another.
func (l *clusterLab) searchRace(ctx context.Context, ask func(account string) mcp.Args) (*race, error) {
	if !l.filled {
		if err := l.restart(ctx); err != nil {
			return nil, err
		}
		if _, err := l.push(ctx, l.cluster.URL); err != nil {
			return nil, err
		}
	}
	rng := rand.New(rand.NewPCG(l.rowSeed, 0))
	questions := make([]mcp.Args, l.Queries)
	for i := range questions {
		questions[i] = ask(corpus.Account(rng.IntN(corpus.Accounts)))
		questions[i].Path, questions[i].MaxMatches = "vl://logs", 100
	}
	through := func(address string) contender {
		return l.served(setup{name: "rr-mcp", flag: "--victorialogs=logs=" + address}, func(ctx context.Context, c client, trial int, s *sample) error {
			result, err := c.Call(ctx, "rr.search", questions[trial])
			if err == nil {
				s.answer.total = int64(len(result.Matches))
			}
			return err
		})
	}
	queries, err := l.record("/select/", func(proxy string) (err error) {
		for trial := 0; trial < len(questions) && err == nil; trial++ {
			_, err = through(proxy).run(ctx, trial)
		}
		return errors.Join(err, l.stopServers())
	})
	if err == nil && len(queries) != len(questions) {
		err = fmt.Errorf("%d searches sent %d queries", len(questions), len(queries))
	}
	directly := contender{name: direct, role: rival, run: func(ctx context.Context, trial int) (sample, error) {
		start := time.Now()
		reply, err := queries[trial].send(ctx, l.cluster.URL)
		return sample{elapsed: time.Since(start), answer: answer{total: int64(bytes.Count(reply, []byte(`"_time":`)))}}, err
	}}
	return &race{lab: l.lab, trials: len(questions), distinct: true, contenders: []contender{through(l.cluster.URL), directly}}, err
}

// A recordedRequest is a POST that can be sent again.
type recordedRequest struct {
	target, contentType string
	body                []byte
}

// record gives use the address of a proxy to the cluster, and returns the requests whose paths have the prefix.
func (l *clusterLab) record(prefix string, use func(proxy string) error) (requests []recordedRequest, err error) {
	front, err := url.Parse(l.cluster.URL)
	if err != nil {
		return nil, err
	}
	var mu sync.Mutex
	forward := httputil.NewSingleHostReverseProxy(front)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a body that is cut fails the forwarding
		r.Body = io.NopCloser(bytes.NewReader(body))
		if strings.HasPrefix(r.URL.Path, prefix) {
			mu.Lock()
			requests = append(requests, recordedRequest{r.URL.RequestURI(), r.Header.Get("Content-Type"), body})
			mu.Unlock()
		}
		forward.ServeHTTP(w, r)
	}))
	err = use(proxy.URL)
	proxy.Close()
	return requests, err
}

func (r recordedRequest) send(ctx context.Context, server string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, server+r.target, bytes.NewReader(r.body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", r.contentType)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode/100 != 2 {
		err = fmt.Errorf("the cluster answered %s: %.300s", response.Status, reply)
	}
	return reply, err
}
