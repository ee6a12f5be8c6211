package transport

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"golang.org/x/sync/semaphore"

	"github.com/rapidread/rapidread/internal/mcp/tools"
)

const (
	// A connection's unanswered requests may take backlogBytes together. Past that it is not
	// read until one ends. Each counts as at least requestFloorBytes, so there are at most 1024.
	backlogBytes      = 16 << 20
	requestFloorBytes = 16 << 10

	// pooledBytes is the largest response buffer worth keeping.
	pooledBytes = 256 << 10
)

var errCancelledByClient = errors.New("cancelled by the client")

var responseBuffers = sync.Pool{New: func() any { return new([]byte) }}

// A conn is a client with one stream for all that it is sent: stdio, or an SSE session.
// mcp-go's own versions of these lose answers at end of input, queue cancellations behind slow
// calls, and let calls outlive their client.
type conn struct {
	server     *Server
	session    *session
	ctx        context.Context // ends when the client is gone
	disconnect context.CancelFunc
	backlog    *semaphore.Weighted
	roots      *rootList // nil unless the client is asked for roots

	writeMu sync.Mutex
	write   func(line []byte) error

	mu      sync.Mutex
	cancels map[string]context.CancelCauseFunc // of the unanswered requests, by idKey
}

// newConn returns a connection that passes write each message, with a newline after it.
func (s *Server) newConn(ctx context.Context, write func(line []byte) error) *conn {
	c := &conn{
		server: s, write: write,
		session: &session{id: rand.Text(), notifications: make(chan mcp.JSONRPCNotification, 8)},
		backlog: semaphore.NewWeighted(backlogBytes),
		cancels: map[string]context.CancelCauseFunc{},
	}
	c.ctx, c.disconnect = context.WithCancel(ctx)
	return c
}

// receive takes messages in their order of arrival, so a cancellation always finds its request.
// It returns the work of answering, if there is any, which the caller must run.
func (c *conn) receive(raw []byte) (answer func()) {
	m := parseMessage(raw)
	if c.roots.observe(&m) {
		return nil
	}
	if !m.id.Exists() {
		if m.method == string(mcp.MethodNotificationCancelled) {
			c.cancel(idKey(m.params.Get("requestId")))
		} else {
			c.answer(c.ctx, &m)
		}
		return nil
	}
	weight := int64(max(len(raw), requestFloorBytes))
	if c.backlog.Acquire(c.ctx, weight) != nil {
		return nil
	}
	ctx, ok := c.track(idKey(m.id))
	if !ok {
		c.backlog.Release(weight)
		c.send(appendError(nil, "", mcp.INVALID_REQUEST, "Request ID is already in use"))
		return nil
	}
	answer = func() {
		defer c.backlog.Release(weight)
		if m.method == string(mcp.MethodToolsCall) {
			c.roots.wait(ctx)
		}
		c.answer(ctx, &m)
	}
	if m.method == string(mcp.MethodInitialize) {
		answer() // before the next message is read, since a call's budget depends on the client's name
		return nil
	}
	return answer
}

func (c *conn) track(key string) (ctx context.Context, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.cancels[key] != nil {
		return nil, false
	}
	ctx, c.cancels[key] = context.WithCancelCause(c.ctx)
	return ctx, true
}

func (c *conn) untrack(key string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if cancel := c.cancels[key]; cancel != nil {
		cancel(nil)
		delete(c.cancels, key)
	}
}

func (c *conn) cancel(key string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if cancel := c.cancels[key]; cancel != nil {
		cancel(errCancelledByClient)
	}
}

func (c *conn) unanswered() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.cancels)
}

// drain waits until every request received so far has been answered, or ctx ends.
func (c *conn) drain(ctx context.Context) {
	if c.backlog.Acquire(ctx, backlogBytes) == nil {
		c.backlog.Release(backlogBytes)
	}
}

func (c *conn) answer(ctx context.Context, m *message) {
	x := exchange{notify: c.notifyProgress}
	defer x.finish()
	buffer := responseBuffers.Get().(*[]byte)
	response := c.respond(ctx, (*buffer)[:0], m, &x)
	// The client may use the id again as soon as it has the response.
	c.untrack(idKey(m.id))
	if len(response) > 0 && !errors.Is(context.Cause(ctx), errCancelledByClient) {
		c.send(response)
	}
	if cap(response) <= pooledBytes {
		*buffer = response
		responseBuffers.Put(buffer)
	}
}

// respond appends the response to m, if it has one.
func (c *conn) respond(ctx context.Context, dst []byte, m *message, x *exchange) (response []byte) {
	defer func() {
		if cause := recover(); cause != nil {
			c.server.log.Error("request panicked", "method", m.method, "stack", string(debug.Stack()))
			response = appendError(dst, m.id.Raw, mcp.INTERNAL_ERROR, "internal error; please report it with the server's log")
		}
	}()
	// A plain call does not go through mcp-go, which parses each message several times: that makes
	// the benchmark's rows "uuid" and "uuid-burst" 12% and 15% slower.
	// FuzzShortcutAgreesWithTheLibrary holds the two paths to the same responses.
	if call, ok := m.plainCall(); ok && c.server.dotted[call.name] != "" {
		request := tools.Call{Name: c.server.dotted[call.name], Arguments: call.arguments, ClientBytes: limitsOf(c.session.GetClientInfo().Name).resultBytes}
		c.server.call(ctx, x, request, []byte(call.token))
		return appendToolResult(withRoom(dst, x.reply.Text), m.id.Raw, x.reply.Text, x.reply.Failed, nil)
	}
	ctx = c.server.protocol.WithContext(context.WithValue(ctx, exchangeKey{}, x), c.session)
	handled := c.server.protocol.HandleMessage(ctx, json.RawMessage(m.raw))
	c.forwardNotifications()
	if handled == nil {
		return dst
	}
	if success, ok := handled.(mcp.JSONRPCResponse); ok && m.id.Exists() {
		if result, ok := success.Result.(*mcp.CallToolResult); ok {
			return appendToolResult(withRoom(dst, x.reply.Text), m.id.Raw, x.reply.Text, x.reply.Failed, resultMembers(result.Result))
		}
	}
	encoded, err := json.Marshal(handled)
	if err != nil {
		return appendError(dst, m.id.Raw, mcp.INTERNAL_ERROR, err.Error())
	}
	return append(dst, encoded...)
}

// withRoom returns an empty buffer in which a typical text fits once escaped and wrapped.
func withRoom(empty []byte, text string) []byte {
	if want := len(text) + len(text)/4 + 512; cap(empty) < want {
		return make([]byte, 0, want)
	}
	return empty
}

func (c *conn) notifyProgress(p progressParams) {
	params, _ := json.Marshal(p) // its token is valid JSON
	c.send([]byte(`{"jsonrpc":"2.0","method":"` + progressMethod + `","params":` + string(params) + "}"))
}

// forwardNotifications sends what mcp-go queued while handling a request. It queues nothing at
// other times, since the tools never change.
func (c *conn) forwardNotifications() {
	for {
		select {
		case notification := <-c.session.notifications:
			if encoded, err := json.Marshal(notification); err == nil {
				c.send(encoded)
			}
		default:
			return
		}
	}
}

// send writes a message whole. A client that cannot be written to is gone.
func (c *conn) send(message []byte) {
	c.writeMu.Lock()
	defer c.writeMu.Unlock()
	if c.ctx.Err() == nil && c.write(append(message, '\n')) != nil {
		c.disconnect()
	}
}

// A session is what mcp-go remembers of a conn's client.
type session struct {
	id            string
	notifications chan mcp.JSONRPCNotification
	initialized   atomic.Bool
	client        atomic.Value // mcp.Implementation
}

var _ server.SessionWithClientInfo = (*session)(nil)

func (s *session) SessionID() string                                   { return s.id }
func (s *session) NotificationChannel() chan<- mcp.JSONRPCNotification { return s.notifications }
func (s *session) Initialize()                                         { s.initialized.Store(true) }
func (s *session) Initialized() bool                                   { return s.initialized.Load() }
func (s *session) SetClientInfo(client mcp.Implementation)             { s.client.Store(client) }

func (s *session) GetClientInfo() mcp.Implementation {
	client, _ := s.client.Load().(mcp.Implementation)
	return client
}

// mcp-go is never made to ask a client anything, so it need not keep the capabilities.
func (s *session) SetClientCapabilities(mcp.ClientCapabilities)  {}
func (s *session) GetClientCapabilities() mcp.ClientCapabilities { return mcp.ClientCapabilities{} }
