package transport

import (
	"context"
	"io"
	"net/http"
	"sync"
	"time"
)

const (
	ssePath        = "/sse"
	sseMessagePath = "/message"
	// keepAlive is how often an SSE stream gets a comment, so that proxies leave it open.
	keepAlive = 25 * time.Second
)

// An sseTransport gives each GET a stream of events, and the address to which requests are posted.
//
// mcp-go's SSEServer is not used because it fails these tests: TestDisconnectCancelsCalls (a scan
// runs on after its client has left), TestShutdownAnswersCallsInFlight, TestIdleSessionsExpire,
// TestSessionsAreLimited, and TestGuards (it lets every origin read the stream). It also queues 100
// replies for each client and does not say when one is written, so their memory can't be bounded.
type sseTransport struct {
	server   *Server
	stopping <-chan struct{}
	limit    bounds

	mu      sync.Mutex
	streams map[string]*sseStream
}

type sseStream struct {
	*conn
	used time.Time // guarded by the transport's mu
}

func (s *Server) routeSSE(ctx context.Context, mux *http.ServeMux, limit bounds) {
	t := &sseTransport{server: s, stopping: ctx.Done(), limit: limit, streams: map[string]*sseStream{}}
	mux.HandleFunc("GET "+ssePath, t.stream)
	mux.HandleFunc("POST "+sseMessagePath, withBody(t.post))
}

func (t *sseTransport) stream(w http.ResponseWriter, r *http.Request) {
	c := t.server.newConn(r.Context(), func(line []byte) error { return writeEvent(w, "event: message\ndata: ", line) })
	defer func() {
		c.disconnect()
		c.writeMu.Lock() // w may not be used once this handler has returned
		defer c.writeMu.Unlock()
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(t.streams, c.session.id)
	}()
	if !t.open(c) {
		refuseRequest(w, http.StatusServiceUnavailable, tooManySessions)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-cache")
	say := func(text string) error {
		c.writeMu.Lock()
		defer c.writeMu.Unlock()
		return writeEvent(w, text, nil)
	}
	ticker := time.NewTicker(min(keepAlive, t.limit.sessionTTL))
	defer ticker.Stop()
	err := say("event: endpoint\ndata: " + sseMessagePath + "?sessionId=" + c.session.id + "\n")
	for err == nil && !t.expired(c) {
		select {
		case <-ticker.C:
			err = say(": alive\n")
		case <-t.stopping:
			c.drain(c.ctx)
			return
		case <-c.ctx.Done():
			return
		}
	}
}

// writeEvent sends head and data, which together end in a newline, as one event.
func writeEvent(w http.ResponseWriter, head string, data []byte) error {
	// A failed write makes the later ones fail too.
	_, _ = io.WriteString(w, head)
	_, _ = w.Write(data)
	if _, err := io.WriteString(w, "\n"); err != nil {
		return err
	}
	return http.NewResponseController(w).Flush()
}

func (t *sseTransport) post(w http.ResponseWriter, r *http.Request, body []byte) {
	c := t.use(r.URL.Query().Get("sessionId"))
	if c == nil {
		refuseRequest(w, http.StatusNotFound, "unknown or expired session; connect to "+ssePath+" again")
		return
	}
	if answer := c.receive(body); answer != nil {
		go answer()
	}
	w.WriteHeader(http.StatusAccepted)
}

func (t *sseTransport) open(c *conn) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.streams) >= t.limit.sessions {
		return false
	}
	t.streams[c.session.id] = &sseStream{c, time.Now()}
	return true
}

func (t *sseTransport) use(id string) *conn {
	t.mu.Lock()
	defer t.mu.Unlock()
	stream := t.streams[id]
	if stream == nil {
		return nil
	}
	stream.used = time.Now()
	return stream.conn
}

func (t *sseTransport) expired(c *conn) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return time.Since(t.streams[c.session.id].used) >= t.limit.sessionTTL && c.unanswered() == 0
}
