package transport

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/rapidread/rapidread/internal/base/limits"
)

// Bodies of smallBodyBytes or more take turns, since decoding multiplies their size.
const smallBodyBytes = 64 << 10

// withBody passes handle each request's body, and itself refuses one that is too large or late.
func withBody(handle func(w http.ResponseWriter, r *http.Request, body []byte)) http.HandlerFunc {
	turn := make(chan struct{}, 1)
	return func(w http.ResponseWriter, r *http.Request) {
		var body bytes.Buffer
		limited := http.MaxBytesReader(w, r.Body, limits.RequestBytes)
		_, err := body.ReadFrom(io.LimitReader(limited, smallBodyBytes))
		if err == nil && body.Len() == smallBodyBytes {
			select {
			case turn <- struct{}{}:
				defer func() { <-turn }()
			case <-time.After(ioTimeout):
				refuseRequest(w, http.StatusServiceUnavailable, "other large requests are in progress; send this one again")
				return
			}
			_, err = body.ReadFrom(limited)
		}
		switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
		case tooLarge:
			refuseRequest(w, http.StatusRequestEntityTooLarge, tooLargeText)
		case err != nil:
			refuseRequest(w, http.StatusBadRequest, "the request's body did not arrive; send it again")
		default:
			handle(w, r, body.Bytes())
		}
	}
}
