package transport

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/rapidread/rapidread/internal/base/limits"
)

const (
	streamablePath = "/mcp"
	noSession      = "the " + mcp.HeaderSessionID + " header is missing; send initialize first, and then the id from its response"
)

// A streamable is mcp-go's streamable HTTP transport, with the limits and the parts of the protocol
// that it lacks.
type streamable struct {
	library     *server.StreamableHTTPServer
	ids         *sessionIDs
	maxSessions int
}

// routeStreamable adds streamable HTTP to mux. Calling stop ends its sessions.
func (s *Server) routeStreamable(mux *http.ServeMux, limit bounds) (stop func()) {
	t := &streamable{ids: &sessionIDs{live: map[string]string{}}, maxSessions: limit.sessions}
	t.library = server.NewStreamableHTTPServer(s.protocol,
		server.WithSessionIdManager(t.ids), server.WithSessionIdleTTL(limit.sessionTTL),
		server.WithMaxRequestBodyBytes(limits.RequestBytes), server.WithStreamableHTTPLogger(s.log),
		server.WithDisableLocalhostProtection(true), // guard does this, and off loopback too
	)
	// There is no GET stream, since the server has nothing to say between calls.
	post := withBody(t.post)
	for _, path := range []string{streamablePath, streamablePath + "/{$}"} {
		mux.HandleFunc("DELETE "+path, t.delete)
		mux.HandleFunc("POST "+path, post)
	}
	return func() { _ = t.library.Shutdown(context.Background()) } // it owns no listener, so it cannot fail
}

// lacksSession reports whether a request has no session id, under a version that has sessions.
func lacksSession(r *http.Request) bool {
	return r.Header.Get(mcp.HeaderSessionID) == "" && !mcp.IsModernProtocol(r.Header.Get(mcp.HeaderProtocolVersion))
}

func (t *streamable) delete(w http.ResponseWriter, r *http.Request) {
	if lacksSession(r) {
		refuseRequest(w, http.StatusBadRequest, noSession)
		return
	}
	t.library.ServeHTTP(w, r)
}

func (t *streamable) post(w http.ResponseWriter, r *http.Request, body []byte) {
	if isBatch(body) {
		t.postBatch(w, r, body)
		return
	}
	m := parseMessage(body)
	opens := m.method == string(mcp.MethodInitialize)
	switch {
	case opens && t.ids.count() >= t.maxSessions:
		refuseRequest(w, http.StatusServiceUnavailable, tooManySessions)
	case !opens && lacksSession(r) && json.Valid(body) && !m.params.Get("_meta."+protocolVersionPath).Exists():
		// mcp-go would say 404, which tells a client that its session has expired.
		refuseRequest(w, http.StatusBadRequest, noSession)
	default:
		var x exchange
		defer x.finish()
		if withheld := t.exchange(w, r, body, &x); withheld {
			// A request must get JSON or a stream of events, and only a stream can be empty.
			w.Header().Set("Content-Type", "text/event-stream")
		}
	}
}

// exchange has mcp-go answer one message. The caller must finish x once the response is sent.
func (t *streamable) exchange(w http.ResponseWriter, r *http.Request, body []byte, x *exchange) (withheld bool) {
	// mcp-go writes no response to a request whose context has ended.
	ctx, cancel := context.WithCancel(context.WithValue(r.Context(), exchangeKey{}, x))
	defer cancel()
	x.withhold, x.agreed = cancel, t.ids.setVersion
	r = r.WithContext(ctx)
	r.Body = io.NopCloser(bytes.NewReader(body))
	t.library.ServeHTTP(w, r)
	return ctx.Err() != nil
}

// sessionIDs keeps the ids of live sessions only. mcp-go's managers either accept any
// well-formed id, expired ones too, or remember every ended session for ever.
type sessionIDs struct {
	mu   sync.Mutex
	live map[string]string // the protocol version of each
}

func (s *sessionIDs) Generate() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	id := rand.Text()
	s.live[id] = ""
	return id
}

func (s *sessionIDs) Validate(id string) (terminated bool, err error) {
	_, live := s.version(id)
	return !live, nil
}

func (s *sessionIDs) version(id string) (version string, live bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	version, live = s.live[id]
	return version, live
}

func (s *sessionIDs) setVersion(id, version string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, live := s.live[id]; live {
		s.live[id] = version
	}
}

func (s *sessionIDs) Terminate(id string) (forbidden bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.live, id)
	return false, nil
}

func (s *sessionIDs) count() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.live)
}
