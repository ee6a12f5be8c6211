package redact

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

// The secrets are put together here, so that scanners of source code do not take them for real ones.
var (
	body     = strings.Repeat("aB3", 12)
	keyLine  = strings.Repeat("Zm9v+YmF/y", 6) + "Zm9v"
	beginKey = "-----BEGIN RSA " + "PRIVATE KEY-----"
	endKey   = "-----END RSA " + "PRIVATE KEY-----"
)

// samples have each secret between « and ».
var samples = []string{
	"id «AKIA" + "ABCDEFGH23456789» and x«ghp_" + body + "».",
	"«sk-ant-" + body + "» but disk-" + body + `, \n«sk-` + body + "», \x1b[1m«xoxb-12-" + body + "»",
	"jwt «eyJ" + body + "." + body + "." + body + "». Not eyJ" + body,
	"got Bearer «" + body + "==» from a Bearer of news",
	"postgres://ann:«p@ss»@db.test:5432/x?by=a@b mysql://ann:«a/b#c»@db.test redis://:«12ab»@db.test",
	`"amqp:\/\/ann:«pw»@mq.test\/" http://web.test:8080/?to=a@b http://[::1]:80/@me ssh://git@host.test:22`,
	"login user=ann password=«hunter2» ok, DB_PASS=«a&b,c;d», bypass=on PWD=/srv max_tokens=5 password= user=bob",
	"GET /x?api_key=«k1»&page=2 Server=db;Pwd=«pw»;User Id=ann",
	`{"password":"«a \"b\" \\»","n":1,"clientSecret" : "«s»","token":null,"pin_password":«1234»,"secret":{"id":7}}`,
	`{"log":"{\"password\":\"«a\\\"b»\",\"n\":1} pass=«x»\n","stream":"stdout"}`,
	`{"Authorization":["Basic «YTpi»"],"msg":"token=«t»"} {'passwd': '«x y»'} password => "«z»"`,
	"db:\n  password: «two words» \r\n  user: ann\nsecret_key = «a b»\nAuthorization: Basic «YTpi»",
	"\x1b[36mpassword\x1b[0m=«x» open /etc/passwd: no such file; if token == x; password reset",
	"run --password «x» --token --verbose <password>«a b»</password> password=\"«never closed»",
	beginKey + "\r\n«" + keyLine + "»\r\n«Zm9v»\r\n" + endKey + "\nafter",
	`{"key":"` + beginKey + `\n«ab\/cd\u002Bef»\n«Zg==»\n` + endKey + `\n"}`,
	"Mar 1 14:05:02 app[7]: " + beginKey + "\nMar 1 14:05:02 app[7]: «" + keyLine + "»\nMar 1 14:05:02 app[7]: «Zm9v»\nMar 1 14:05:02 app[7]: " + endKey,
	`{"log":"` + beginKey + `\n"}` + "\n" + `{"log":"«` + keyLine + `»\n"}` + "\n" + `{"log":"«Zm9v»\n"}` + "\n" + `{"log":"` + endKey + `\n"}`,
	beginKey + "\n«" + keyLine + "»\n«Zm9»\nthe key was cut off",
	`const first = "` + beginKey + "\"\nreturn nil\n" + `const last = "` + endKey + `"`,
	"-----BEGIN CERTIFICATE-----\n" + keyLine + "\n-----END CERTIFICATE-----",
}

var marked = regexp.MustCompile(`«[^»]*»`)

func split(sample string) (text, want string) {
	unmark := strings.NewReplacer("«", "", "»", "").Replace
	return unmark(sample), marked.ReplaceAllStringFunc(sample, func(secret string) string { return strings.Repeat("*", len(unmark(secret))) })
}

func whole(t testing.TB, text string) string {
	masked := []byte(text)
	if err := InPlace(masked); err != nil {
		t.Fatal(err)
	}
	return string(masked)
}

func readAll(t testing.TB, text string, step func() int) string {
	r := NewReader(strings.NewReader(text))
	var got []byte
	for {
		p := make([]byte, step())
		n, err := r.ReadAt(p, int64(len(got)))
		got = append(got, p[:n]...)
		if errors.Is(err, io.EOF) {
			return string(got)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestSecretsAreMaskedWholeAndByteByByte(t *testing.T) {
	for _, sample := range samples {
		text, want := split(sample)
		if got := whole(t, text); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		} else if got := readAll(t, text, func() int { return 1 }); got != want {
			t.Errorf("byte by byte, got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestSecretColumns(t *testing.T) {
	for _, sample := range []string{
		"time,user,password,note\n14:05,\"a,b\",«x y»,ok\n14:06,c,\"«p,q»\"\nshort\n",
		"\ufeffUsers;;\r\n\r\nName;API Key;Age\r\nann;«k»;5\r\n",
		"token\tn\n«t»\t1",
		"time,user\n14:05,ann\n",
		"Well, he has forgotten his password\nand, so\n",
	} {
		if text, want := split(sample); readAll(t, text, func() int { return 7 }) != want {
			t.Errorf("got\n%s\nwant\n%s", readAll(t, text, func() int { return 7 }), want)
		}
	}
}

func TestAnyCutOfALongTextGivesTheSameBytes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	for text.Len() < 6*reach {
		sample, _ := split(samples[random.IntN(len(samples))])
		text.WriteString(sample + []string{"\n", " "}[random.IntN(2)] + strings.Repeat("x", random.IntN(3000)) + " ")
	}
	if got := readAll(t, text.String(), func() int { return 1 + random.IntN(9000) }); got != whole(t, text.String()) {
		t.Error("the pieces differ from the whole")
	}
}

func FuzzMaskingChangesOnlySecrets(f *testing.F) {
	for _, sample := range samples {
		text, _ := split(sample)
		f.Add(text)
	}
	f.Add("a,password\n1,\"")
	f.Fuzz(func(t *testing.T, text string) {
		got := whole(t, text)
		if pieces := readAll(t, text, func() int { return 1 + len(text)/5 }); pieces != got || len(got) != len(text) {
			t.Fatalf("%q gave %q, and in pieces %q", text, got, pieces)
		}
		for i := range len(text) {
			if got[i] != text[i] && (got[i] != Mask || lineEnd[text[i]]) {
				t.Fatalf("%q gave %q", text, got)
			}
		}
	})
}

// BenchmarkReader has an ordinary log, and then texts that are all marks.
func BenchmarkReader(b *testing.B) {
	for _, line := range []string{
		"2026-03-01T14:05:02.123Z INFO [payment] req=16a1c3cf-c5cc-4051 user=ann status=200 took=12ms served the order\n",
		"eyJ", "password=", `"token":`, "a://b:", beginKey, "--a ", "token=&",
	} {
		b.Run(line[:3], func(b *testing.B) {
			p := make([]byte, 1<<20)
			r := NewReader(bytes.NewReader(bytes.Repeat([]byte(line), 2*len(p)/len(line))))
			b.SetBytes(int64(len(p)))
			for b.Loop() {
				if _, err := r.ReadAt(p, reach); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
