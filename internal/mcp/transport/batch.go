package transport

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
	"golang.org/x/sync/errgroup"
)

const (
	// batchVersion is the only version of the protocol in which a body may be a list of messages.
	batchVersion = "2025-03-26"
	maxBatch     = 1024
	// batchWorkers is how many of a batch's requests run at once.
	batchWorkers = 16
)

func isBatch(body []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) }

// postBatch passes each message to mcp-go, which knows no batches, and lists the responses.
func (t *streamable) postBatch(w http.ResponseWriter, r *http.Request, body []byte) {
	var messages []json.RawMessage
	version, live := t.ids.version(r.Header.Get(mcp.HeaderSessionID))
	switch {
	case json.Unmarshal(body, &messages) != nil:
		refuse(w, http.StatusBadRequest, mcp.PARSE_ERROR, "the request's body is not valid JSON")
	case r.Header.Get(mcp.HeaderSessionID) == "":
		refuseRequest(w, http.StatusBadRequest, noSession)
	case !live:
		refuseRequest(w, http.StatusNotFound, "unknown or expired session; send initialize again")
	case version != batchVersion:
		refuseRequest(w, http.StatusBadRequest, fmt.Sprintf("protocol version %s has no batches; send each message in a request of its own", version))
	case len(messages) == 0 || len(messages) > maxBatch:
		refuseRequest(w, http.StatusBadRequest, fmt.Sprintf("the batch has %d messages; send 1 to %d", len(messages), maxBatch))
	default:
		t.answerBatch(w, r, messages)
	}
}

func (t *streamable) answerBatch(w http.ResponseWriter, r *http.Request, messages []json.RawMessage) {
	list := responseList{w: w}
	var workers errgroup.Group
	workers.SetLimit(batchWorkers)
	for _, raw := range messages {
		m := parseMessage(raw)
		if !bytes.HasPrefix(raw, []byte("{")) || m.method == string(mcp.MethodInitialize) {
			list.add(appendError(nil, m.id.Raw, mcp.INVALID_REQUEST, "a batch may hold only messages, and not initialize"))
			continue
		}
		workers.Go(func() error {
			// Each response is written as soon as it is ready. Held until the last, they could take
			// all the memory that the later calls wait to be admitted with.
			var x exchange
			defer x.finish()
			one := &responseBuffer{header: http.Header{}}
			t.exchange(one, r, raw, &x)
			response := bytes.TrimSpace(one.Bytes())
			if len(response) > 0 && one.header.Get("Content-Type") != "application/json" {
				response = appendError(nil, m.id.Raw, mcp.INVALID_REQUEST, string(response))
			}
			list.add(response)
			return nil
		})
	}
	_ = workers.Wait() // none fails
	list.end()
}

// A responseList writes a JSON array, or status 202 if no message needed a response.
type responseList struct {
	mu      sync.Mutex
	w       http.ResponseWriter
	started bool
}

// add ignores a failed write, which also ends the request's context.
func (l *responseList) add(response []byte) {
	if len(response) == 0 {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	before := ","
	if !l.started {
		l.w.Header().Set("Content-Type", "application/json")
		before, l.started = "[", true
	}
	_, _ = io.WriteString(l.w, before)
	_, _ = l.w.Write(response)
}

func (l *responseList) end() {
	if l.started {
		_, _ = io.WriteString(l.w, "]\n")
	} else {
		l.w.WriteHeader(http.StatusAccepted)
	}
}

// A responseBuffer cannot be flushed, so mcp-go writes plain JSON to it, and no stream of events.
type responseBuffer struct {
	bytes.Buffer
	header http.Header
}

func (b *responseBuffer) Header() http.Header { return b.header }
func (b *responseBuffer) WriteHeader(int)     {}
