package corpus

import (
	"bufio"
	"io"
	"math/rand/v2"
	"strconv"
	"time"
)

// Published figures rest on the reference log, so its bytes never change: a test pins their hash.
// That includes the order in which random numbers are drawn.

var (
	services  = []string{"checkout", "gateway", "inventory", "billing", "search", "auth", "mailer", "ledger"}
	resources = []string{"orders", "users", "carts", "items", "invoices", "payments", "shipments", "reviews"}
	methods   = []string{"GET", "GET", "GET", "GET", "POST", "POST", "PUT", "DELETE"}
	statuses  = []int{200, 200, 200, 200, 200, 200, 200, 201, 204, 301, 304, 400, 401, 404}
	levels    = []string{"INFO", "INFO", "INFO", "DEBUG", "DEBUG", "WARN"}
	agents    = []string{"Mozilla/5.0 (X11; Linux x86_64) Firefox/131.0", "okhttp/4.12.0", "curl/8.5.0", "Go-http-client/2.0"}
	events    = []string{
		"request completed", "cache miss, loading from primary", "payment authorized", "token refreshed",
		"retrying after backoff", "published event to queue", "connection returned to pool", "stock reserved",
		"Zahlung bestätigt", "订单已创建", "schema validation passed", "rate limit bucket refilled",
	}
)

// DefaultSeed is the seed of the corpora that the published figures use.
const DefaultSeed = 1

// WriteReference writes at least size bytes of a service log: access lines, JSON events, key=value
// lines and stack traces, as dense in random identifiers as production logs are.
func WriteReference(w io.Writer, size int64, seed uint64) error {
	return writeLog(w, size, seed, (*writer).entry)
}

// WriteLongLines writes at least size bytes of JSON events, each a line of 2 to 200 KB.
func WriteLongLines(w io.Writer, size int64, seed uint64) error {
	return writeLog(w, size, seed, (*writer).batch)
}

func writeLog(w io.Writer, size int64, seed uint64, entry func(*writer)) error {
	g := &writer{Rand: rand.New(rand.NewPCG(seed, 0)), now: time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)}
	g.newRequest()
	out := bufio.NewWriterSize(w, 1<<20)
	for written := int64(0); written < size; written += int64(len(g.line)) {
		g.now = g.now.Add(time.Duration(g.IntN(8000)) * time.Microsecond)
		if g.IntN(3) == 0 {
			g.newRequest()
		}
		g.line = g.line[:0]
		entry(g)
		if _, err := out.Write(g.line); err != nil {
			return err
		}
	}
	return out.Flush()
}

// A writer assembles one entry at a time. It appends by hand because fmt is four times slower.
type writer struct {
	*rand.Rand
	line    []byte
	request string
	now     time.Time

	second      int64
	secondStamp string
}

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

func (g *writer) text(s string) *writer {
	g.line = append(g.line, s...)
	return g
}

func (g *writer) oneOf(from []string) *writer { return g.text(pick(g.Rand, from)) }

// number appends one of the span numbers that start at least.
func (g *writer) number(least, span int) *writer {
	g.line = strconv.AppendInt(g.line, int64(least+g.IntN(span)), 10)
	return g
}

// hex appends the last digits of v.
func (g *writer) hex(v uint64, digits int) *writer {
	for shift := 4 * (digits - 1); shift >= 0; shift -= 4 {
		g.line = append(g.line, "0123456789abcdef"[v>>shift&15])
	}
	return g
}

func (g *writer) stamp() *writer {
	if second := g.now.Unix(); second != g.second {
		g.second, g.secondStamp = second, g.now.Format("2006-01-02T15:04:05.")
	}
	ms := g.now.Nanosecond() / 1e6
	g.text(g.secondStamp)
	g.line = append(g.line, byte('0'+ms/100), byte('0'+ms/10%10), byte('0'+ms%10), 'Z')
	return g
}

func (g *writer) uuid() *writer {
	a, b := g.Uint64(), g.Uint64()
	return g.hex(a>>32, 8).text("-").hex(a>>16, 4).text("-4").hex(a, 3).text("-a").hex(b>>52, 3).text("-").hex(b, 12)
}

func (g *writer) ip() *writer {
	return g.text("10.").number(0, 256).text(".").number(0, 256).text(".").number(1, 254)
}

func (g *writer) newRequest() {
	g.line = g.line[:0]
	g.request = string(g.uuid().line)
}

func (g *writer) entry() {
	switch n := g.IntN(700_000); {
	case n == 0:
		g.stamp().text(" FATAL [ledger] Checksum mismatch on replica ").number(0, 9).text(", segment ").number(0, 1e6)
	case n < 700:
		g.stackTrace()
	case n < 230_000:
		g.access()
	case n < 460_000:
		g.event().text("}")
	default:
		g.stamp().text(" ").oneOf(levels).text(" [").oneOf(services).text("] req=").text(g.request).
			text(" order_id=").number(1e8, 9e8).text(" user=u").number(0, 500000).text(" ").oneOf(events)
	}
	g.text("\n")
}

func (g *writer) stackTrace() {
	g.stamp().text(" ERROR [").oneOf(services).text("] req=").text(g.request).
		text(" upstream timeout after ").number(3000, 9000).text("ms\n").
		text("java.net.SocketTimeoutException: Read timed out\n").
		text("\tat com.example.http.Client.execute(Client.java:").number(0, 400).text(")\n").
		text("\tat com.example.").oneOf(services).text(".Handler.handle(Handler.java:").number(0, 900).text(")")
}

func (g *writer) access() {
	g.stamp().text(" INFO [gateway] ").ip().text(` "`).oneOf(methods).text(" /api/v2/").oneOf(resources).
		text("/").number(0, 1e7).text(` HTTP/1.1" `).text(strconv.Itoa(pick(g.Rand, statuses))).
		text(" ").number(0, 90000).text(" ")
	g.line = strconv.AppendFloat(g.line, g.ExpFloat64()/20, 'f', 3, 64)
	g.text(` "`).oneOf(agents).text(`" req=`).text(g.request)
}

// event leaves its JSON object open.
func (g *writer) event() *writer {
	g.text(`{"ts":"`).stamp().text(`","level":"info","service":"`).oneOf(services).text(`","trace_id":"`)
	for _, after := range []string{"", `","span_id":"`, `","msg":"`} {
		g.hex(g.Uint64(), 16).text(after)
	}
	return g.oneOf(events).text(`","duration_ms":`).number(0, 900)
}

// batch is an event that carries its whole payload, as audit and request logs do.
func (g *writer) batch() {
	g.now = g.now.Add(time.Second)
	g.event().text(`,"items":[`)
	for i := range 16 << g.IntN(7) {
		if i > 0 {
			g.text(",")
		}
		g.text(`{"id":"`).uuid().text(`","order_id":`).number(1e8, 9e8).text(`,"client":"`).ip().
			text(`","kind":"`).oneOf(resources).text(`","agent":"`).oneOf(agents).text(`","note":"`).oneOf(events).text(`"}`)
	}
	g.text("]}\n")
}
