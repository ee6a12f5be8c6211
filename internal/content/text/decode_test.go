package text_test

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/content/text"
	"github.com/rapidread/rapidread/internal/testutil/must"
	"github.com/rapidread/rapidread/internal/testutil/texttest"
)

var encodings = []string{
	text.UTF8, text.UTF16LE, text.UTF16BE, text.UTF32LE, text.UTF32BE, text.GB18030, text.ShiftJIS, text.Windows1252, "euc-kr",
}

// A trickle gives its bytes in pieces of random length.
type trickle struct {
	r      io.Reader
	random *rand.Rand
}

func (t trickle) Read(p []byte) (int, error) { return t.r.Read(p[:min(len(p), 1+t.random.IntN(100))]) }

func TestDecodeEqualsANaiveOne(t *testing.T) {
	words := []string{"a run of plain ASCII, longer than the general decoder's share ", "x", "\r", "\n", "\r\n", "“…”", "°"}
	for seed := range uint64(600) {
		random := rand.New(rand.NewPCG(seed, 0))
		format := text.Format{Encoding: encodings[random.IntN(len(encodings))], CROnly: random.IntN(3) == 0}
		var stored []byte
		for range random.IntN(1 << random.IntN(10)) {
			stored = append(stored, in(format.Encoding, words[random.IntN(len(words))])...)
			if random.IntN(20) == 0 {
				stored = append(stored, noise(byte(random.Int()), random.IntN(9))...)
			}
		}
		for _, r := range []io.Reader{bytes.NewReader(stored), trickle{bytes.NewReader(stored), random}} {
			got, err := io.ReadAll(text.Decode(r, format))
			if must.OK(t, err); !bytes.Equal(got, texttest.NaiveDecode(stored, format)) {
				t.Fatalf("seed %d, %v: got %q", seed, format, got)
			}
		}
	}
}

func TestDecodeWindow(t *testing.T) {
	for _, c := range []struct {
		stored, encoding, errors string
		atEnd                    bool
		want                     string
		used                     int
	}{
		{"ab\xe7\x95", "", "", false, "ab", 2},
		{"\xe7\x95", "", "strict", false, "", 0},
		{"ab\xe7\x95", "", "", true, "ab\uFFFD", 4},
		{"a\xffb\uFFFD", "utf8", "ignore", true, "ab\uFFFD", 6},
		{"a\xffb\xe7\x95", "utf8", "backslashreplace", true, `a\xffb\xe7\x95`, 5},
		{"\xf3a\xffbcd", "utf8", "backslashreplace", true, `\xf3a\xffbcd`, 6},
		{"\uFEFFa\r", "", "", false, "\uFEFFa\r", 5},
		{"a\x00\x3c\xd8", "utf-16le", "", false, "a", 2},
		{"\xfd\xffa\x00b", "utf-16le", "backslashreplace", true, "\uFFFDa\\x62", 5},
		{"\xb4\xed\xce", "gbk", "strict", false, "错", 2},
		{"caf\xe9", "latin-1", "strict", true, "café", 4},
		{"caf\xe9", "ascii", "backslashreplace", true, `caf\xe9`, 4},
	} {
		if got, used, err := text.DecodeWindow([]byte(c.stored), c.encoding, c.errors, c.atEnd); got != c.want || used != c.used || err != nil {
			t.Errorf("%+v: got %q, %d, %v", c, got, used, err)
		}
	}
	_, _, err := text.DecodeWindow([]byte("界\xffb"), "", "strict", true)
	if fault.HintOf(err) != fault.Encoding || !strings.Contains(err.Error(), "byte 0xff, 3 bytes into") {
		t.Errorf("got %v", err)
	}
	if _, _, err := text.DecodeWindow(nil, "", "shrug", true); fault.HintOf(err) != fault.Argument {
		t.Errorf("got %v", err)
	}
}

// Windows of any size must advance, and join to what one window gives.
func FuzzDecodeWindow(f *testing.F) {
	for i, encoding := range encodings {
		f.Add([]byte(in(encoding, "a “b”… c\r\n")+"\xff\x81\xd8\xd8\xdc\xdc\xdc\xdcx"), uint8(i), uint8(i))
		f.Add(noise(byte(i), 200), uint8(i), uint8(0))
	}
	f.Fuzz(func(t *testing.T, stored []byte, which, extra uint8) {
		encoding, size := encodings[int(which)%len(encodings)], utf8.UTFMax+int(extra)
		results := map[string]string{}
		for _, mode := range []string{"replace", "ignore", "backslashreplace"} {
			whole, used, err := text.DecodeWindow(stored, encoding, mode, true)
			if must.OK(t, err); used != len(stored) || !utf8.ValidString(whole) {
				t.Fatalf("%s, %s: %d of %d bytes give %q", encoding, mode, used, len(stored), whole)
			}
			joined := ""
			for rest := stored; len(rest) > 0; rest = rest[used:] {
				var page string
				page, used, err = text.DecodeWindow(rest[:min(size, len(rest))], encoding, mode, size >= len(rest))
				if must.OK(t, err); used == 0 {
					t.Fatalf("%s: no advance at %q", encoding, rest)
				}
				joined += page
			}
			if results[mode] = whole; joined != whole {
				t.Fatalf("%s, %s: pages give %q, want %q", encoding, mode, joined, whole)
			}
		}
		_, _, err := text.DecodeWindow(stored, encoding, "strict", true)
		if valid := results["ignore"] == results["replace"]; valid != (err == nil) || valid != (results["ignore"] == results["backslashreplace"]) {
			t.Fatalf("%s: strict gives %v, the others %q", encoding, err, results)
		}
	})
}

func readPiped(r io.Reader, encoding string) (string, error) {
	r, err := text.NewReader(r, "standard input", encoding)
	if err != nil {
		return "", err
	}
	got, err := io.ReadAll(r)
	return string(got), err
}

func TestEveryFormCanBePiped(t *testing.T) {
	sample := texttest.Sample(60)
	for _, form := range texttest.Forms() {
		got, err := readPiped(bytes.NewReader(form.Save(sample)), "")
		if must.OK(t, err); strings.TrimSpace(strings.ReplaceAll(got, "\r\n", "\n")) != strings.TrimSpace(string(sample)) {
			t.Errorf("%s: got %.100q", form.Name, got)
		}
	}
}

func TestPipedInput(t *testing.T) {
	late := strings.Repeat(asciiLine, 7000) + "错误\n"
	for name, c := range map[string]struct {
		r              io.Reader
		encoding, want string
	}{
		"nothing":          {strings.NewReader(""), "", ""},
		"an override":      {strings.NewReader("caf\xe9"), "cp1252", "café"},
		"late Chinese":     {strings.NewReader(in(text.GB18030, late)), "", late},
		"a bad byte":       {strings.NewReader("a\xe4\nb\n"), "", "a\xe4\nb\n"},
		"a slow BOM":       {iotest.OneByteReader(strings.NewReader("\uFEFFa\n")), "", "a\n"},
		"slow UTF-16":      {iotest.OneByteReader(strings.NewReader(in(text.UTF16LE, "\uFEFFa\nb\n"))), "", "a\nb\n"},
		"a slow gzip":      {iotest.OneByteReader(bytes.NewReader(texttest.Gzip([]byte("a\n")))), "", "a\n"},
		"no bzip2, really": {strings.NewReader("BZh91AY&SY and so on\nmore\n"), "", "BZh91AY&SY and so on\nmore\n"},
	} {
		if got, err := readPiped(c.r, c.encoding); got != c.want || err != nil {
			t.Errorf("%s: got %.100q, %v", name, got, err)
		}
	}
	stored := texttest.Gzip([]byte(asciiLine))
	if got, err := readPiped(bytes.NewReader(stored[:len(stored)-1]), ""); got != asciiLine || fault.HintOf(err) != fault.CorruptArchive {
		t.Errorf("a cut-off gzip gives %q, %v", got, err)
	}
}

var errWouldWait = errors.New("the writer has written no more")

func TestALivePipeGivesEachLineAtOnce(t *testing.T) {
	for _, encoding := range []string{text.UTF8, text.UTF16LE, text.GB18030} {
		var pipe bytes.Buffer
		waited := false
		pipe.WriteString(in(encoding, "a line\n"))
		r, err := text.NewReader(readerFunc(func(p []byte) (int, error) {
			if waited = waited || pipe.Len() == 0; waited {
				return 0, errWouldWait
			}
			return pipe.Read(p)
		}), "standard input", "")
		must.OK(t, err)
		for _, lines := range [][2]string{{"a line\n", "错误\n"}, {"错误\n", "b\n"}, {"b\n", ""}} {
			got := make([]byte, len(lines[0]))
			if _, err := io.ReadFull(r, got); string(got) != lines[0] || waited {
				t.Fatalf("%s: got %q, %v; waited: %v", encoding, got, err, waited)
			}
			pipe.WriteString(in(encoding, lines[1]))
		}
	}
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }
