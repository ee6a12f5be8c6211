package text_test

import (
	"bytes"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/content/text"
	"github.com/rapidread/rapidread/internal/testutil/must"
	"github.com/rapidread/rapidread/internal/testutil/texttest"
)

func in(encoding, s string) string { return string(texttest.Encode([]byte(s), encoding)) }

func noise(seed byte, n int) []byte {
	b := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(b) // cannot fail
	return b
}

// describe spells a guess as its format, or as "binary".
func describe(g text.Guess) string {
	if g.Binary {
		return "binary"
	}
	return strings.TrimPrefix(g.Format.String(), "none/")
}

const asciiLine = "2026-03-01 14:05:00 INFO request served\n"

var guesses = []struct{ name, stored, want string }{
	{"empty", "", "utf-8"},
	{"only a BOM", "\uFEFF", "utf-8"},
	{"NFD", "besta\u0308tigt\n", "utf-8"},
	{"a half-written character", "ok\n\xe7\x95", "utf-8"},
	{"a lone bad byte", asciiLine + "needle \xE4 here\n", "utf-8"},
	{"a few bad bytes in UTF-8", "größe café naïve\n" + "a\xffb \xc3 c\xe4d\n", "utf-8"},
	{"more bad bytes than good characters", "café\n\xff\xfe\xff \x80\x81 \xc0\n" + asciiLine, "utf-8"},
	{"a BOM before bad bytes", "\uFEFFM\xfcller Gr\xf6\xdfe K\xe4se\n", "utf-8"},
	{"a burst of noise", strings.Repeat(asciiLine, 200) + string(noise(1, 300)) + asciiLine, "utf-8"},
	{"colours", "\x1b[31mERROR\x1b[0m \xff\n\x1b[1mx\x1b[0m\n", "utf-8"},
	{"text like bzip2's magic number", "BZh91AY&SY is how it starts\n" + asciiLine, "utf-8"},
	{"text like a skippable zstd frame", "P*M\x18 and then some words\n" + asciiLine, "utf-8"},

	{"a stray NUL", "a\x00b\nneedle\n", "utf-8"},
	{"two stray NULs", "a\x00b\x00\nneedle\n", "utf-8"},
	{"a hole in the middle", asciiLine + strings.Repeat("\x00", 4097) + asciiLine, "utf-8"},
	{"a NUL after each short line", strings.Repeat("job done\n\x00", 50), "utf-8"},
	{"a NUL before each line end", strings.Repeat("job done\x00\n", 50) + strings.Repeat("ok\x00\r\n", 50), "utf-8"},
	{"fields separated by \\x01", strings.Repeat("8=FIX\x019=5\x0135=D\x01\xe9\n", 20), "utf-8"},
	{"control codes but no NUL", strings.Repeat("\x02key\x03 \xe8\n", 20), "utf-8"},
	{"noise", string(noise(2, 4000)), "binary"},
	{"a table of small numbers", strings.Repeat("\x02\x00\x00\x00\x0a\x00\x00\x00\x17\x00\x00\x00", 50), "binary"},
	{"a program", "\x7fELF\x02\x01\x01\x00" + strings.Repeat(asciiLine, 50), "binary"},
	{"a tar file", "app.log" + strings.Repeat("\x00", 250) + "ustar\x0000" + strings.Repeat(asciiLine, 50), "binary"},

	{"only a UTF-16 BOM", "\xff\xfe", "utf-16le"},
	{"two characters of UTF-16", in(text.UTF16LE, "ok"), "utf-16le"},
	{"UTF-16 cut inside a unit", in(text.UTF16LE, asciiLine) + "2", "utf-16le"},
	{"Chinese UTF-16LE", in(text.UTF16LE, "数据库连接失败，正在重试\n服务已经恢复正常\n"), "utf-16le"},
	{"Russian UTF-16BE", in(text.UTF16BE, "ошибка соединения\nповторная попытка\n"), "utf-16be"},
	{"emoji in UTF-16", in(text.UTF16BE, "done 🎉🎉\n"), "utf-16be"},
	{"UTF-16 after a hole", strings.Repeat("\x00", 1000) + in(text.UTF16LE, asciiLine), "utf-16le"},
	{"debris like a BOM", "\xff\xfe" + asciiLine, "utf-8"},
	{"UTF-32BE", "\x00\x00\xfe\xff\x00\x00\x00a", "utf-32be"},

	{"one Chinese word", in(text.GB18030, asciiLine+"错误\n"), "gb18030"},
	{"one Chinese word, last", in(text.GB18030, "错误"), "gb18030"},
	{"Chinese", in(text.GB18030, "14:05 错误：数据库连接失败，正在重试 🎉\n"), "gb18030"},
	{"katakana", in(text.ShiftJIS, "14:05 エラー\n"), "shift_jis"},
	{"Japanese", in(text.ShiftJIS, "14:05 データベースへの接続に失敗しました。表示できません\n"), "shift_jis"},
	{"German", in(text.Windows1252, "Größe überschritten für Müller\n"), "windows-1252"},
	{"French", in(text.Windows1252, "échec de la création : l’élément coûte 5 €\n"), "windows-1252"},
	{"Portuguese", in(text.Windows1252, "operação não concluída; configuração inválida\n"), "windows-1252"},

	{"CR only", "a\rb\r", "utf-8/cr"},
	{"a progress bar", "10%\r20%\r30%\ndone\n", "utf-8"},
	{"a CR whose LF is yet to come", "a\r", "utf-8"},
}

func TestGuesses(t *testing.T) {
	for _, c := range guesses {
		if got := describe(texttest.Detect([]byte(c.stored), "")); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestOverrides(t *testing.T) {
	for _, c := range []struct{ stored, override, want string }{
		{"caf\xe9\n", text.Windows1252, "windows-1252"},
		{in(text.GB18030, "错误\n"), text.UTF8, "utf-8"},
		{in(text.UTF16BE, "\uFEFF错"), "utf-16", "utf-16be"},
		{in(text.UTF16BE, "ab"), "utf-16", "utf-16be"},
		{in(text.UTF16LE, "a\rb\r"), "utf-16", "utf-16le/cr"},
		{"\x00\x00\x00a", "utf-32", "utf-32be"},
		{strings.Repeat("a\x00\x00\x00\n\x00\x00\x00", 20), "utf-32", "utf-32le"},
		{string(noise(2, 4000)), text.Windows1252, "binary"},
	} {
		if got := describe(texttest.Detect([]byte(c.stored), c.override)); got != c.want {
			t.Errorf("%.20q as %s: got %s, want %s", c.stored, c.override, got, c.want)
		}
	}
}

// A holed file is some text, a hole, and more text. It counts the bytes read of it.
type holed struct {
	head, tail string
	hole, read int64
}

func (h *holed) size() int64 { return int64(len(h.head)+len(h.tail)) + h.hole }

func (h *holed) ReadAt(p []byte, off int64) (int, error) {
	clear(p)
	copy(p, h.head[min(off, int64(len(h.head))):])
	if tail := int64(len(h.head)) + h.hole - off; tail < int64(len(p)) {
		copy(p[max(tail, 0):], h.tail[max(-tail, 0):])
	}
	h.read += int64(len(p))
	return len(p), nil
}

func TestLargeFilesAreSampled(t *testing.T) {
	many := func(s string) string { return strings.Repeat(s, 20_000) }
	for name, c := range map[string]struct {
		file holed
		want string
	}{
		"a hole, then a line":          {holed{hole: 500 << 20, tail: "ERROR\n"}, "utf-8"},
		"a hole of odd length":         {holed{hole: 500<<20 + 1, tail: "ERROR\n"}, "utf-8"},
		"a line on each side":          {holed{head: "start\n", hole: 5<<30 + 1, tail: "ERROR\n"}, "utf-8"},
		"a line in a preallocated log": {holed{head: "start\n", hole: 64 << 20}, "utf-8"},
		"UTF-16 after a hole":          {holed{hole: 500 << 20, tail: in(text.UTF16LE, "ERROR\r\n")}, "utf-16le"},
		"a disk image":                 {holed{head: string(noise(3, 4000)), hole: 500 << 20}, "binary"},
		"characters cut by the pieces": {holed{head: many("错误错误错误错误错误错误错误错误错误错误\n")}, "utf-8"},
		"Chinese only at the end":      {holed{head: many(asciiLine), tail: in(text.GB18030, "错误\n")}, "gb18030"},
		"Japanese throughout":          {holed{head: many(in(text.ShiftJIS, "14:05 接続に失敗しました。\n"))}, "shift_jis"},
		"one long line":                {holed{head: many("0123456789abcdef0123456789abcdef")}, "utf-8"},
		"a long progress bar":          {holed{head: many("downloading, 10% so far\r"), tail: "done\n"}, "utf-8"},
	} {
		guess, err := text.Detect(text.Content{File: &c.file, Size: c.file.size()}, "")
		if must.OK(t, err); describe(guess) != c.want || c.file.read > 300<<10 {
			t.Errorf("%s: got %s after reading %d bytes, want %s", name, describe(guess), c.file.read, c.want)
		}
	}
}

func TestEveryFormIsRecognised(t *testing.T) {
	for _, lines := range []int{10, 7000} { // read whole, and sampled
		sample := texttest.Sample(lines)
		for _, form := range texttest.Forms() {
			if lines > 10 && form.Format.Compression != text.None {
				continue // only its head is looked at
			}
			stored := form.Save(sample)
			guess := texttest.Detect(stored, "")
			if guess.Format.Compression != text.None {
				head, err := io.ReadAll(text.Decompress(bytes.NewReader(stored), guess.Format.Compression))
				must.OK(t, err)
				guess = must.Get(text.Detect(text.Content{Bytes: head, Outer: &guess}, ""))
			}
			parsed, err := text.ParseFormat(guess.Format.String())
			if must.OK(t, err); guess.Format != form.Format || parsed != form.Format || guess.Binary {
				t.Errorf("%s, %d lines: got %+v, parsed as %v", form.Name, lines, guess, parsed)
			}
		}
	}
}

func TestEncodingNames(t *testing.T) {
	for want, names := range map[string]string{
		"utf-8": "UTF-8 utf8 utf_8 utf-8-sig cp65001", "utf-16": "UTF-16 utf_16", "utf-16le": "utf_16_le UTF-16LE",
		"utf-32be": "utf_32_be", "gb18030": "GB18030 gbk GB2312 cp936", "shift_jis": "Shift-JIS sjis cp932",
		"windows-1252": "cp1252 Windows-1252 1252", "windows-1251": "cp1251", "iso-8859-1": "latin-1 latin1 ISO_8859-1 l1",
		"iso-8859-15": "iso8859_15", "us-ascii": "ascii US-ASCII", "koi8-r": "koi8_r", "ibm437": "cp437", "ibm866": "cp866",
		"ibm037": "cp037", "big5": "Big5 cp950", "euc-kr": "euc_kr cp949", "euc-jp": "euc_jp", "macintosh": "mac_roman",
		"x-mac-cyrillic": "mac_cyrillic", "iso-2022-jp": "iso2022_jp", "hz-gb-2312": "hz", "ibm00858": "cp858",
		"ibm01140": "cp1140", "windows-874": "tis-620",
	} {
		for name := range strings.FieldsSeq(names) {
			if got, err := text.CheckEncoding(name); got != want {
				t.Errorf("%s: got %q, %v; want %s", name, got, err, want)
			}
			if _, _, err := text.DecodeWindow([]byte("abcd"), name, "", true); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
	for _, name := range []string{"klingon", "utf-7", " ", "windows-", "replacement"} {
		if _, err := text.CheckEncoding(name); fault.HintOf(err) != fault.Encoding {
			t.Errorf("%q: got %v", name, err)
		}
	}
	for _, format := range []string{"", "gzip", "gzip/", "zip/utf-8", "none/utf-16", "none/utf-32", "none/UTF-8", "none/utf-8/lf"} {
		if got, err := text.ParseFormat(format); err == nil {
			t.Errorf("%q parses as %v", format, got)
		}
	}
}

func FuzzGuess(f *testing.F) {
	for _, c := range guesses {
		f.Add([]byte(c.stored[:min(len(c.stored), 500)]))
	}
	for _, form := range texttest.Forms() {
		f.Add(form.Save(texttest.Sample(4)))
	}
	f.Fuzz(func(t *testing.T, stored []byte) {
		guess := texttest.Detect(stored, "")
		if read, err := text.Detect(text.Content{File: bytes.NewReader(stored), Size: int64(len(stored))}, ""); err != nil || read != guess {
			t.Fatalf("in memory %+v, from a file %+v, %v", guess, read, err)
		}
		if guess.Header.Check("fuzz", int64(len(stored))) != nil {
			return
		}
		content, err := io.ReadAll(io.LimitReader(text.Decompress(bytes.NewReader(stored), guess.Format.Compression), 64<<10))
		must.OK(t, err)
		if guess.Format.Compression != text.None {
			guess = must.Get(text.Detect(text.Content{Bytes: content, Outer: &guess}, ""))
		}
		got, err := io.ReadAll(text.Decode(bytes.NewReader(content), guess.Format))
		if must.OK(t, err); !bytes.Equal(got, texttest.NaiveDecode(content, guess.Format)) {
			t.Fatalf("as %v: got %q, want %q", guess.Format, got, texttest.NaiveDecode(content, guess.Format))
		}
	})
}
