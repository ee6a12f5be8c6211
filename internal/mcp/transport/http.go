package transport

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"time"
)

const (
	headerTimeout = 10 * time.Second
	// ioTimeout bounds reading one request and each write. The call between them has its own.
	ioTimeout      = 30 * time.Second
	idleTimeout    = 2 * time.Minute
	maxHeaderBytes = 64 << 10

	// A session expires once it has been idle for sessionTTL, which outlasts a lunch break.
	sessionTTL = 2 * time.Hour
	// maxSessions bounds the memory that clients who never say goodbye can hold until then.
	maxSessions     = 4096
	tooManySessions = "too many sessions; close some, or wait for idle ones to expire"
)

// HTTPOptions configure the two transports that listen on a port.
type HTTPOptions struct {
	SSE  bool // serve SSE at /sse, and not streamable HTTP at /mcp
	Host string
	Port int
	// Token, if set, must come with each request as a bearer token.
	Token string
	// AllowedHosts are further names that a request's Host header may hold.
	AllowedHosts []string

	bounds bounds
}

// bounds are the constants that tests shrink. Zero stands for the constant.
type bounds struct {
	header, sessionTTL time.Duration
	sessions           int
}

// Listen opens the port, unless that would offer the files to other machines with no token.
func (opt HTTPOptions) Listen() (net.Listener, error) {
	if opt.Token == "" && !isLoopback(opt.Host) {
		return nil, fmt.Errorf("--host %q is reachable from other machines; set RR_TOKEN to a secret that clients must send, or use 127.0.0.1", opt.Host)
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(opt.Host, strconv.Itoa(opt.Port)))
	if err != nil {
		return nil, fmt.Errorf("%w; choose another --host or --port", err)
	}
	return listener, nil
}

// Serve answers on listener until ctx ends, and then gives calls in flight a moment to finish.
func (s *Server) Serve(ctx context.Context, listener net.Listener, opt HTTPOptions) error {
	limit := bounds{cmp.Or(opt.bounds.header, headerTimeout), cmp.Or(opt.bounds.sessionTTL, sessionTTL), cmp.Or(opt.bounds.sessions, maxSessions)}
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+healthPath, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	path := streamablePath
	if opt.SSE {
		path = ssePath
		s.routeSSE(ctx, mux, limit)
	} else {
		defer s.routeStreamable(mux, limit)()
	}
	web := &http.Server{
		Handler:           s.guard(opt, timeWrites(mux)),
		ReadHeaderTimeout: limit.header, ReadTimeout: ioTimeout, IdleTimeout: idleTimeout, MaxHeaderBytes: maxHeaderBytes,
		ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
	}
	defer web.Close()
	s.log.Info("listening", "url", "http://"+listener.Addr().String()+path)
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopGrace)
	defer cancel()
	if web.Shutdown(grace) != nil {
		s.log.Warn("stopped with connections still open; their calls are cancelled")
	}
	return nil
}

func timeWrites(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { next.ServeHTTP(timedWriter{w}, r) })
}

// A timedWriter drops a client that stops reading, which would else hold its reply's memory.
type timedWriter struct{ http.ResponseWriter }

func (w timedWriter) Write(p []byte) (int, error) {
	if err := http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(ioTimeout)); err != nil {
		return 0, err
	}
	return w.ResponseWriter.Write(p)
}

func (w timedWriter) Flush() {
	_ = http.NewResponseController(w.ResponseWriter).Flush() // a failure also ends the request's context
}
