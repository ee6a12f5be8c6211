package transport

import (
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/tidwall/gjson"
)

const (
	// rootsPatience is how long calls wait for the client to list its roots.
	rootsPatience = 2 * time.Second
	// maxRoots bounds the work of checking a list, and of checking each path against it.
	maxRoots = 256
)

// UseClientRoots makes ServeStdio ask its client for roots, and pass each new list to set. The other
// transports never ask: their clients share one set of roots, and may be on other machines.
func (s *Server) UseClientRoots(set func(dirs []string)) { s.setRoots = set }

// A rootList keeps the roots of one connection's client up to date. A nil one does nothing.
type rootList struct {
	conn *conn

	mu      sync.Mutex
	offered bool          // the client has the capability
	asked   int           // how many requests were sent; only the last one's answer counts
	listed  bool          // a list has been set
	pending chan struct{} // open while calls must wait, and else nil
	timer   *time.Timer
}

// observe takes each of the client's messages in order, and reports whether it was a response.
func (r *rootList) observe(m *message) (consumed bool) {
	if r == nil || m.method == string(mcp.MethodToolsCall) {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	switch m.method {
	case string(mcp.MethodInitialize):
		r.offered = m.params.Get("capabilities.roots").IsObject()
	case string(mcp.MethodNotificationInitialized), string(mcp.MethodNotificationRootsListChanged):
		if r.offered {
			r.ask()
		}
	case "":
		if !strings.HasPrefix(m.id.Str, rootsRequestPrefix) {
			return false
		}
		if m.id.Str == r.requestID() {
			r.settle(gjson.Get(m.raw, "result.roots"))
		}
		return true
	}
	return false
}

const rootsRequestPrefix = "roots-"

func (r *rootList) requestID() string { return fmt.Sprint(rootsRequestPrefix, r.asked) }

func (r *rootList) ask() {
	r.asked++
	if r.pending == nil {
		pending := make(chan struct{})
		r.pending = pending
		r.timer = time.AfterFunc(rootsPatience, func() {
			r.mu.Lock()
			defer r.mu.Unlock()
			if r.pending == pending {
				r.settle(gjson.Result{})
			}
		})
	}
	// The caller reads the client's messages, and must not wait for the client to read ours.
	go r.conn.send(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%q,"method":%q}`, r.requestID(), mcp.MethodListRoots))
}

// settle sets the roots from an answer, and lets the calls go on. With no list, whether through an
// error or silence, an earlier list is dropped: the client has said that it no longer holds.
func (r *rootList) settle(roots gjson.Result) {
	server := r.conn.server
	if !roots.IsArray() {
		server.log.Warn("the client did not list its roots; name them with -w if files are refused")
	}
	if roots.IsArray() || r.listed {
		r.listed = true
		server.setRoots(r.directories(roots))
	}
	if r.pending != nil {
		r.timer.Stop()
		close(r.pending)
		r.pending = nil
	}
}

func (r *rootList) directories(roots gjson.Result) (dirs []string) {
	log := r.conn.server.log
	for _, root := range roots.Array() {
		dir, ok := localPath(root.Get("uri").Str, runtime.GOOS == "windows")
		switch {
		case !ok:
			log.Warn("ignoring a root of the client that is no file: URI of this machine", "root", root.Get("name").Str)
		case len(dirs) == maxRoots:
			log.Warn("ignoring the client's further roots", "limit", maxRoots)
			return dirs
		default:
			dirs = append(dirs, filepath.FromSlash(dir))
		}
	}
	return dirs
}

// wait returns once the roots are as the client last said, or it has had its time to say.
func (r *rootList) wait(ctx context.Context) {
	if r == nil {
		return
	}
	r.mu.Lock()
	pending := r.pending
	r.mu.Unlock()
	if pending != nil {
		select {
		case <-pending:
		case <-ctx.Done():
		}
	}
}

// localPath returns the absolute, slash-separated path in a file: URI.
func localPath(uri string, windows bool) (string, bool) {
	u, err := url.Parse(uri)
	if err != nil || u.Scheme != "file" || !strings.HasPrefix(u.Path, "/") || u.RawQuery != "" || u.Fragment != "" {
		return "", false
	}
	local := u.Host == "" || strings.EqualFold(u.Host, "localhost")
	switch {
	case !windows:
		return u.Path, local
	case local:
		return u.Path[1:], len(u.Path) > 2 && u.Path[2] == ':' // /C:/logs
	case strings.HasSuffix(u.Host, ":"):
		return u.Host + u.Path, true // file://C:/logs, which some clients write
	}
	return "//" + u.Host + u.Path, true
}
