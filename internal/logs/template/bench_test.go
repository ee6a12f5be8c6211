package template

import (
	"bytes"
	"testing"
)

func BenchmarkShape(b *testing.B) {
	messages := bytes.Split([]byte(`[gateway] req=b3980023-35b9-438c-a8e3-528bbc6b0984 order_id=218341201 user=u249540 request completed
cache miss, loading from primary
[gateway] 10.127.248.10 "GET /api/v2/orders/625081 HTTP/1.1" 200 22722 0.026 "Go-http-client/2.0" req=5ec5c78c-51f3-42d1-ada4-496d2fdabd82`), []byte("\n"))
	m := new(Masker)
	for i := 0; b.Loop(); i++ {
		m.Shape(messages[i%len(messages)], 0)
	}
}
