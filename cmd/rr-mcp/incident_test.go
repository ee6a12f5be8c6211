package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math/rand/v2"
	"time"
)

// incidentLogs returns the logs of docs/investigating.md: two hours of a shop, in which a reloaded
// setting shrinks the database pool at 14:04:41, and checkouts fail until it is put back.
func incidentLogs() map[string][]byte {
	random := rand.New(rand.NewPCG(1, 2))
	at := func(hour, minute, second int) time.Time {
		return time.Date(2026, 3, 1, hour, minute, second, 0, time.UTC)
	}
	rotated, shrunk, failing, restored := at(14, 0, 0), at(14, 4, 41), at(14, 5, 2), at(14, 19, 30)
	var older, api, pool bytes.Buffer
	for now := at(13, 0, 0); now.Before(at(15, 0, 0)); now = now.Add(250 * time.Millisecond) {
		say := func(log *bytes.Buffer, format string, values ...any) {
			fmt.Fprintf(log, now.Format("2006-01-02 15:04:05.000 ")+format+"\n", values...)
		}
		log, request := &api, fmt.Sprintf("%08x", random.Uint32())
		if now.Before(rotated) {
			log = &older
		}
		if route := []string{"/cart", "/search", "/checkout"}[random.IntN(3)]; route == "/checkout" && !now.Before(failing) && now.Before(restored) {
			say(log, "ERROR request failed route=%s request=%s\n%s", route, request, poolTrace)
		} else {
			say(log, "INFO request served route=%s request=%s took=%dms", route, request, 5+random.IntN(90))
		}
		switch {
		case now.Equal(shrunk):
			say(&pool, "INFO reloaded pools.yaml: orders-db max_connections 50 -> 5")
		case now.Equal(restored):
			say(&pool, "INFO reloaded pools.yaml: orders-db max_connections 5 -> 50")
		case now.UnixMilli()%10000 != 0:
		case now.After(shrunk) && now.Before(restored):
			say(&pool, "INFO pool orders-db busy=5 waiting=%d", 20+random.IntN(20))
		default:
			say(&pool, "INFO pool orders-db busy=%d waiting=0", 20+random.IntN(20))
		}
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	must(older.WriteTo(w))
	must(0, w.Close())
	return map[string][]byte{"api.log": api.Bytes(), "api.log.1.gz": packed.Bytes(), "pool.log": pool.Bytes()}
}

const poolTrace = `shop.CheckoutException: cannot save the order
	at shop.Checkout.submit(Checkout.java:88)
Caused by: java.sql.SQLTimeoutException: no connection from orders-db in 2000ms
	at shop.db.Pool.borrow(Pool.java:41)`
