// Package victoria is a client of the HTTP API of VictoriaLogs, and knows how to write its query
// language, LogsQL, and in which fields a pushed entry is stored.
//
// No message of this package holds a URL's credentials or a token.
package victoria

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
)

// Config says how to reach one server, or the front of a cluster.
type Config struct {
	// Name stands for the server in messages; "" means its host.
	Name string
	// URL may hold a user and a password, for basic authentication.
	URL string
	// Token, if set, is sent as a bearer token instead.
	Token string
	// Tenant is ACCOUNT:PROJECT, or "".
	Tenant string
	// CAFile, if set, holds the certificates that the server's must be signed by.
	CAFile string
}

// A Client is safe for concurrent use.
type Client struct {
	name    string
	base    *url.URL // without credentials
	header  http.Header
	secrets *strings.Replacer
	http    *http.Client
}

var tenantSyntax = regexp.MustCompile(`^(\d{1,10})(?::(\d{1,10}))?$`)

// NewClient checks a Config, and makes no connection.
func NewClient(config Config) (*Client, error) {
	base, err := url.Parse(config.URL)
	if err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Host == "" || base.RawQuery != "" {
		return nil, errors.New("a VictoriaLogs URL looks like http://HOST:9428 or https://USER:PASSWORD@HOST/PREFIX; percent-encode any / ? # or % in the password")
	}
	c := &Client{name: config.Name, base: base, header: http.Header{}}
	if c.name == "" {
		c.name = base.Host
	}
	request := http.Request{Header: c.header}
	password, _ := base.User.Password()
	if token := strings.TrimSpace(config.Token); token != "" {
		c.header.Set("Authorization", "Bearer "+token)
	} else if base.User != nil {
		request.SetBasicAuth(base.User.Username(), password)
	}
	base.User = nil
	_, credential, _ := strings.Cut(c.header.Get("Authorization"), " ")
	var hidden []string
	for _, secret := range []string{credential, password} {
		if secret != "" {
			hidden = append(hidden, secret, "***")
		}
	}
	c.secrets = strings.NewReplacer(hidden...)
	if config.Tenant != "" {
		ids := tenantSyntax.FindStringSubmatch(config.Tenant)
		if ids == nil {
			return nil, fmt.Errorf("the tenant %.40q is not ACCOUNT:PROJECT; write two numbers, such as 12:0", config.Tenant)
		}
		c.header.Set("AccountID", ids[1])
		c.header.Set("ProjectID", cmp.Or(ids[2], "0"))
	}
	transport, err := newTransport(config.CAFile)
	c.http = &http.Client{
		Transport:     transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return c, err
}

func newTransport(caFile string) (*http.Transport, error) {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = 16
	if caFile == "" {
		return transport, nil
	}
	pem, err := os.ReadFile(caFile)
	if err != nil {
		return nil, fault.FromOS(caFile, err)
	}
	transport.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool()}
	if !transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("%s holds no certificate; give the CA's in PEM form", caFile)
	}
	return transport, nil
}

// Close drops the idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// Name returns what stands for the server in messages.
func (c *Client) Name() string { return c.name }

// A StatusError is a reply other than a success. It wraps a *fault.Error.
type StatusError struct {
	Code int
	// RetryAfter is how long the server asks to be left alone, or 0.
	RetryAfter time.Duration

	fault error
}

func (e *StatusError) Error() string { return e.fault.Error() }
func (e *StatusError) Unwrap() error { return e.fault }

func (c *Client) post(ctx context.Context, path string, params url.Values, contentType string, body []byte) (*http.Response, error) {
	target := c.base.JoinPath(path)
	target.RawQuery = params.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target.String(), bytes.NewReader(body))
	if err != nil {
		return nil, c.unavailable(ctx, err)
	}
	request.Header = c.header.Clone()
	request.Header.Set("Content-Type", contentType)
	response, err := c.http.Do(request)
	if err != nil {
		return nil, c.unavailable(ctx, err)
	}
	if response.StatusCode/100 == 2 {
		return response, nil
	}
	defer response.Body.Close()
	return nil, c.statusError(response)
}

func (c *Client) statusError(response *http.Response) error {
	body, _ := io.ReadAll(io.LimitReader(response.Body, 64<<10)) // the status alone will do
	// The server repeats the whole query before the cause, and both would not fit in our message.
	parts := strings.Split(c.secrets.Replace(string(body)), endRow+")]: ")
	cause := parts[len(parts)-1]
	hint, remedy := fault.Unavailable, "check the cluster's nodes, and try again"
	switch code := response.StatusCode; {
	case code == http.StatusUnauthorized || code == http.StatusForbidden:
		remedy = "check the credentials in its URL or in RR_VICTORIALOGS_TOKEN"
	case code/100 == 3:
		remedy = "redirects are not followed, so give the final URL"
	case strings.Contains(cause, "-search.maxQueryDuration"):
		remedy = "narrow the range with since and until"
	case code == http.StatusBadRequest:
		remedy = "check the URL and the server's version, or shorten the query"
	}
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
	return &StatusError{
		Code: response.StatusCode, RetryAfter: time.Duration(seconds) * time.Second,
		fault: fault.New(hint, "VictoriaLogs at %s answered %d %.300q; %s", c.name, response.StatusCode, strings.TrimSpace(cause), remedy),
	}
}

func (c *Client) unavailable(ctx context.Context, cause error) error {
	if failure, ok := errors.AsType[*url.Error](cause); ok {
		cause = failure.Err
	}
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fault.New(fault.Unavailable, "VictoriaLogs at %s did not answer in time; narrow the range with since and until, or raise timeout_ms", c.name)
	case ctx.Err() != nil:
		return ctx.Err()
	}
	return fault.New(fault.Unavailable, "VictoriaLogs at %s gave no whole answer: %s; check that it is up, and try again", c.name, c.secrets.Replace(cause.Error()))
}

// Insert sends entries as JSON lines. The server answers with success even where it drops some,
// and may have stored some after a failure, so the caller must count what arrived.
func (c *Client) Insert(ctx context.Context, jsonLines []byte) error {
	response, err := c.post(ctx, "insert/jsonline", url.Values{"_stream_fields": {StreamFields}}, "application/stream+json", jsonLines)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if _, err := io.Copy(io.Discard, response.Body); err != nil {
		return c.unavailable(ctx, err)
	}
	return nil
}

const (
	// A reply has no end of its own, so each query asks for one more row. If that is missing, the
	// reply was cut. The sort gathers all rows in one of the server's buffers, so that it comes last.
	endQuery = ` | sort by ("rr.end") | union rows({"rr.end":"0"})`
	endRow   = `{"rr.end":"0"}`

	maxRowBytes = 16 << 20
)

// Query gives visit each row of a LogsQL query's result, in no order, until it returns false. A Row is valid
// until visit returns. If Query fails, the rows so far may be only some of the result.
func (c *Client) Query(ctx context.Context, query string, visit func(Row) bool) error {
	form := url.Values{"query": {query + endQuery}, "allow_partial_response": {"0"}}
	if deadline, ok := ctx.Deadline(); ok {
		form.Set("timeout", fmt.Sprintf("%dms", max(time.Until(deadline).Milliseconds(), 0)+1))
	}
	response, err := c.post(ctx, "select/logsql/query", nil, "application/x-www-form-urlencoded", []byte(form.Encode()))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	rows, ended := bufio.NewScanner(response.Body), false
	rows.Buffer(make([]byte, 16<<10), maxRowBytes)
	var row Row
	for rows.Scan() {
		switch {
		case string(rows.Bytes()) == endRow:
			ended = true
		case !row.parse(rows.Bytes()):
			return c.unavailable(ctx, errors.New("its reply is cut short, or is not JSON lines"))
		case !visit(row):
			return nil
		default:
			ended = false
		}
	}
	switch {
	case rows.Err() != nil:
		return c.unavailable(ctx, rows.Err())
	case !ended:
		return c.unavailable(ctx, errors.New("its reply is cut short"))
	}
	return nil
}
