package entry

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/logs/field"
)

func TestQuickBodiesAgreeWithTheParser(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	pick := func(from ...string) string { return from[rng.IntN(len(from))] }
	var text strings.Builder
	for range 500 {
		text.WriteString("2026-03-01 14:05:06" + pick(" INFO ", " ERROR ", " WARN  ", " ") + pick("[a] ", "", ": ", "k=v ", "7 ") +
			pick("done", "msg=x", "App[0]", `{"msg":"y"}`) + "\n")
		text.WriteString("{" + pick("", `"a":"\"msg\":\"x\"",`, `"b":{"c":1,"msg":"in"},`, `"xmsg":"z",`) + pick(`"msg":"out"`, `"msg":"a\"b"`, `"msg":""`) + "}\n")
	}
	quick := 0
	eachInChunks(t, openText(t, text.String(), Overrides{}), 1<<20, func(e *Entry, _ int) {
		body := e.quickBody()
		if body == nil {
			return
		}
		quick++
		want := e.findMessage(logs.Header.Body)
		if e.row.kind == objectRow {
			want = field.Lookup(e.Text(), "msg").Raw
		}
		if string(body) != string(want) {
			t.Errorf("%s has the body %q, want %q", e.Text(), body, want)
		}
	})
	if quick < 100 {
		t.Errorf("only %d bodies were found quickly", quick)
	}
}
