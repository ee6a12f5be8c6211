package transport

import (
	"bytes"
	"context"
	"crypto/rand"
	"io"
	"net/http"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/rapidread/rapidread/internal/base/limits"
)

const streamablePath = "/mcp"

// routeStreamable adds streamable HTTP to mux. Calling stop ends its sessions.
func (s *Server) routeStreamable(mux *http.ServeMux, limit bounds) (stop func()) {
	ids := &sessionIDs{live: map[string]bool{}}
	transport := server.NewStreamableHTTPServer(s.protocol,
		server.WithSessionIdManager(ids), server.WithSessionIdleTTL(limit.sessionTTL),
		server.WithMaxRequestBodyBytes(limits.RequestBytes), server.WithStreamableHTTPLogger(s.log),
		server.WithDisableLocalhostProtection(true), // guard does this, and off loopback too
	)
	// There is no GET stream, since the server has nothing to say between calls.
	mux.Handle("DELETE "+streamablePath, transport)
	mux.HandleFunc("POST "+streamablePath, withBody(func(w http.ResponseWriter, r *http.Request, body []byte) {
		if ids.count() >= limit.sessions && parseMessage(body).method == string(mcp.MethodInitialize) {
			refuseRequest(w, http.StatusServiceUnavailable, tooManySessions)
			return
		}
		x := new(exchange)
		defer x.finish()
		r = r.WithContext(context.WithValue(r.Context(), exchangeKey{}, x))
		r.Body = io.NopCloser(bytes.NewReader(body))
		transport.ServeHTTP(w, r)
	}))
	return func() { _ = transport.Shutdown(context.Background()) } // it owns no listener, so it cannot fail
}

// sessionIDs keeps the ids of live sessions only. mcp-go's managers either accept any
// well-formed id, expired ones too, or remember every ended session for ever.
type sessionIDs struct {
	mu   sync.Mutex
	live map[string]bool
}

func (s *sessionIDs) Generate() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	id := rand.Text()
	s.live[id] = true
	return id
}

func (s *sessionIDs) Validate(id string) (terminated bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !s.live[id], nil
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
