package transport

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/rapidread/rapidread/internal/base/limits"
)

const healthPath = "/healthz"

// guard refuses requests that a web page, or a caller without the token, could have sent.
func (s *Server) guard(opt HTTPOptions, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		deny := func(status int, text string) {
			s.log.Warn("refused a request", "status", status, "from", r.RemoteAddr, "why", text)
			refuseRequest(w, status, text)
		}
		switch {
		case !opt.knowsHost(r.Host):
			deny(http.StatusForbidden, "foreign Host header; if the name is this server's, start it with --allow-host NAME")
		case !sameOrigin(r):
			deny(http.StatusForbidden, "foreign Origin header; web pages may not call this server")
		case r.URL.Path != healthPath && !opt.accepts(r.Header.Get("Authorization")):
			w.Header().Set("WWW-Authenticate", "Bearer")
			deny(http.StatusUnauthorized, "missing or wrong token; send the server's RR_TOKEN as Authorization: Bearer TOKEN")
		case r.ContentLength > limits.RequestBytes:
			deny(http.StatusRequestEntityTooLarge, tooLargeText)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// knowsHost defeats DNS rebinding, in which a page reaches this server under its author's name.
func (opt HTTPOptions) knowsHost(header string) bool {
	name := (&url.URL{Host: header}).Hostname()
	is := func(known string) bool { return name != "" && strings.EqualFold(name, known) }
	if isLoopback(name) || is(opt.Host) || slices.ContainsFunc(opt.AllowedHosts, is) {
		return true
	}
	// An address cannot be rebound, and a server on all interfaces has many.
	_, err := netip.ParseAddr(name)
	return err == nil && !isLoopback(opt.Host)
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return err == nil && address.IsLoopback() || strings.EqualFold(host, "localhost")
}

// sameOrigin passes requests with no Origin, which only browsers must send.
func sameOrigin(r *http.Request) bool {
	return !slices.ContainsFunc(r.Header.Values("Origin"), func(origin string) bool {
		return !strings.EqualFold(origin, "http://"+r.Host) && !strings.EqualFold(origin, "https://"+r.Host)
	})
}

// accepts compares digests, so that its time tells nothing of the token, not even its length.
func (opt HTTPOptions) accepts(authorization string) bool {
	if opt.Token == "" {
		return true
	}
	scheme, token, _ := strings.Cut(authorization, " ")
	got, want := sha256.Sum256([]byte(token)), sha256.Sum256([]byte(opt.Token))
	return subtle.ConstantTimeCompare(got[:], want[:]) == 1 && strings.EqualFold(scheme, "Bearer")
}

func refuseRequest(w http.ResponseWriter, status int, text string) {
	refuse(w, status, mcp.INVALID_REQUEST, text)
}

// refuse answers with an HTTP status and a JSON-RPC error code.
func refuse(w http.ResponseWriter, status, code int, text string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(append(appendError(nil, "", code, text), '\n')) // the caller may have left
}
