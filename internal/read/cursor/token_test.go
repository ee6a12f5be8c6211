package cursor

import (
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/files/osfile"
)

type fields struct {
	signed   int64
	unsigned uint64
	flag     bool
	text     string
	name     Name
	mark     Mark
}

func (f fields) token() string {
	w := NewWriter(Search)
	w.Int(f.signed)
	w.Uint(f.unsigned)
	w.Bool(f.flag)
	w.String(f.text)
	w.Name(f.name)
	w.Mark(f.mark)
	return w.Token()
}

func parse(token string) (fields, error) {
	r, err := NewReader(token, Search)
	if err != nil {
		return fields{}, err
	}
	f := fields{r.Int(), r.Uint(), r.Bool(), r.String(), r.Name(), r.Mark()}
	return f, r.Err()
}

func sample(t testing.TB, spelling string) fields {
	abs, err := filepath.Abs(filepath.Join("logs", "app.log"))
	if err != nil {
		t.Fatal(err)
	}
	return fields{math.MinInt64, math.MaxUint64, true, "\x00\xFF界", Name{abs, spelling}, Mark{osfile.ID{Dev: 1, Ino: 2}, 3, -4, osfile.Fingerprint{Head: 5, Tail: 6}}}
}

func TestFieldsComeBack(t *testing.T) {
	for _, spelling := range []string{"", "app.log", "../x/app.log", "link"} {
		want := sample(t, spelling)
		if got, err := parse(" " + want.token() + "\n"); err != nil || got != want {
			t.Errorf("got %+v, %v; want %+v", got, err, want)
		}
	}
}

func TestAnyMiscopiedTokenIsRefused(t *testing.T) {
	token := sample(t, "app.log").token()
	for i := range len(token) {
		other := "A"
		if token[i] == 'A' {
			other = "B"
		}
		for _, bad := range []string{token[:i], token[:i] + token[i+1:], token[:i] + other + token[i+1:]} {
			if _, err := parse(bad); fault.HintOf(err) != fault.CursorDecode {
				t.Fatalf("%q: got %v", bad, err)
			}
		}
	}
}

func TestRefusalsNameTheirCause(t *testing.T) {
	for want, token := range map[string]string{
		"rr.follow":       NewWriter(Follow).Token(),
		"another version": (&Writer{[]byte{(version+1)<<4 | byte(Search)}}).Token(),
		"damaged":         NewWriter(Search).Token(),
	} {
		if _, err := parse(token); fault.HintOf(err) != fault.CursorDecode || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a mention of %q", err, want)
		}
	}
}

// FuzzFields puts a right checksum on any bytes, to reach the parser behind it.
func FuzzFields(f *testing.F) {
	whole, _ := alphabet.DecodeString(sample(f, "app.log").token())
	f.Add(whole[:len(whole)-hashBytes])
	f.Add([]byte{version<<4 | byte(Search), 0, 0, 0, 0xFF, 0xFF, 0xFF, 0xFF, 0x7F})
	f.Fuzz(func(t *testing.T, b []byte) {
		got, err := parse((&Writer{b[:len(b):len(b)]}).Token())
		if err != nil {
			if fault.HintOf(err) != fault.CursorDecode {
				t.Fatal(err)
			}
			return
		}
		if again, err := parse(got.token()); err != nil || again != got {
			t.Fatalf("%+v came back as %+v, %v", got, again, err)
		}
	})
}
