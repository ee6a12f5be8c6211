package corpus

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"strings"
	"time"
)

// A Format is a way to write the log of a web shop's requests.
type Format string

// The formats. The same seed gives the same requests in each.
const (
	NestedJSON Format = "nested JSON lines"
	Logfmt     Format = "logfmt"
	AccessLog  Format = "access log"
)

// Formats lists them.
var Formats = []Format{NestedJSON, Logfmt, AccessLog}

// Accounts is how many there are. They make requests equally often.
const Accounts = 100_000

// Account returns the id of one of them.
func Account(number int) string { return fmt.Sprintf("%012x", scramble(uint64(number))>>16) }

// scramble maps different numbers to different numbers that look random.
func scramble(n uint64) uint64 {
	n = (n + 1) * 0x9e3779b97f4a7c15
	n = (n ^ n>>31) * 0xbf58476d1ce4e5b9
	return n ^ n>>29
}

var (
	shopRoutes = []string{
		"/api/search", "/api/products", "/api/cart", "/healthz", "/api/products/reviews", "/api/session", "/api/recommendations",
		"/api/cart/items", "/api/checkout", "/api/orders", "/api/account", "/api/inventory", "/api/shipping/rates", "/api/coupons",
		"/api/payments", "/api/wishlist", "/api/orders/tracking", "/api/returns", "/api/account/addresses", "/api/export",
	}
	shopStatuses = []int{200, 304, 201, 404, 400, 401, 500, 503}
	shopMethods  = []string{"GET", "POST", "PUT", "DELETE"}
	shopServices = []string{"gateway", "catalog", "checkout", "accounts"}
	shopAgents   = []string{
		"Mozilla/5.0 (Windows NT 10.0; Win64; x64) Chrome/131.0", "ShopApp/4.12.1 (iPhone; iOS 18.1)", "okhttp/4.12.0",
		"Mozilla/5.0 (X11; Linux x86_64; rv:133.0) Firefox/133.0", "curl/8.5.0",
	}
)

// skewed picks the first item most often, and each later one less so.
func skewed[T any](rng *rand.Rand, items []T, steepness float64) T {
	return items[int(math.Pow(rng.Float64(), steepness)*float64(len(items)))]
}

type request struct {
	time                                         time.Time
	service, method, route, agent, account, from string
	trace                                        uint64
	status, bytes                                int
	took                                         float64
	cached                                       bool
}

func nextRequest(rng *rand.Rand, after time.Time) request {
	return request{
		time:    after.Add(time.Duration(rng.IntN(20_000)) * time.Microsecond),
		service: skewed(rng, shopServices, 1), method: skewed(rng, shopMethods, 4), route: skewed(rng, shopRoutes, 2),
		agent: skewed(rng, shopAgents, 2), account: Account(rng.IntN(Accounts)), trace: rng.Uint64(),
		from:   fmt.Sprintf("10.%d.%d.%d", rng.IntN(256), rng.IntN(256), 1+rng.IntN(254)),
		status: skewed(rng, shopStatuses, 12), bytes: int(math.Exp(7.5 + 1.3*rng.NormFloat64())),
		took: math.Exp(3.2 + rng.NormFloat64()), cached: rng.IntN(5) == 0,
	}
}

func (r *request) appendAs(line []byte, format Format) []byte {
	const iso = "2006-01-02T15:04:05.000Z"
	level, message, extra := "info", "request completed", ""
	if r.status >= 500 {
		level, message = "error", `upstream "`+r.service+`" failed: connection reset`
	}
	switch format {
	case NestedJSON:
		if r.cached {
			extra = `"cache":{"hit":true,"tiers":["edge","memory"]},`
		}
		return fmt.Appendf(line, `{"ts":"%s","level":"%s","service":"%s","msg":%q,"trace_id":"%016x","req":{"method":"%s","route":"%s",`+
			`"ip":"%s","agent":"%s"},%s"res":{"status":%d,"bytes":%d},"account":{"id":"%s"},"took":%.2f}`+"\n",
			r.time.Format(iso), level, r.service, message, r.trace, r.method, r.route, r.from, r.agent, extra, r.status, r.bytes, r.account, r.took)
	case Logfmt:
		if r.cached {
			extra = "cache=hit "
		}
		return fmt.Appendf(line, "ts=%s level=%s service=%s msg=%q trace_id=%016x method=%s route=%s ip=%s agent=%q %sstatus=%d bytes=%d account=%s took=%.2f\n",
			r.time.Format(iso), level, r.service, message, r.trace, r.method, r.route, r.from, r.agent, extra, r.status, r.bytes, r.account, r.took)
	}
	if r.cached {
		extra = fmt.Sprintf("?page=%d&sort=price", r.trace%40)
	}
	return fmt.Appendf(line, `%s - %s [%s] "%s %s%s HTTP/1.1" %d %d "https://shop.example/%s" "%s"`+"\n",
		r.from, r.account, r.time.Format("02/Jan/2006:15:04:05 -0700"), r.method, r.route, extra, r.status, r.bytes, r.service, r.agent)
}

// Requests returns a log of requests, of that many MiB.
func (c Cache) Requests(format Format, mib int) (*Log, error) {
	file := fmt.Sprintf("requests-%s-%dmib-seed%d.log", strings.ToLower(strings.ReplaceAll(string(format), " ", "-")), mib, c.Seed)
	return c.log(file, "requests as "+string(format), func(w io.Writer) error {
		out, rng := bufio.NewWriterSize(w, 1<<20), rand.New(rand.NewPCG(c.Seed, 13))
		r := request{time: time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)}
		var line []byte
		for size := 0; size < mib<<20; size += len(line) {
			r = nextRequest(rng, r.time)
			line = r.appendAs(line[:0], format)
			_, _ = out.Write(line) // Flush reports the error
		}
		return out.Flush()
	})
}

// BusySessions is how many sessions in the log of Sessions have more than one line.
const BusySessions = 10

// Sessions returns JSON lines with that many different session ids. One line in a hundred more is
// of a busy session.
func (c Cache) Sessions(count int) (*Log, error) {
	return c.log(fmt.Sprintf("sessions-%d-seed%d.log", count, c.Seed), fmt.Sprintf("%d sessions", count), func(w io.Writer) error {
		out, rng := bufio.NewWriterSize(w, 1<<20), rand.New(rand.NewPCG(c.Seed, 17))
		write := func(session int) {
			fmt.Fprintf(out, `{"session":"%016x","took":%d}`+"\n", scramble(uint64(session)), rng.IntN(1000))
		}
		for session := range count {
			write(session)
			if session%100 == 0 {
				write(rng.IntN(1 + rng.IntN(BusySessions)))
			}
		}
		return out.Flush()
	})
}
