package text_test

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"hash/crc32"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/base/limits"
	"github.com/rapidread/rapidread/internal/content/text"
	"github.com/rapidread/rapidread/internal/testutil/must"
	"github.com/rapidread/rapidread/internal/testutil/texttest"
)

var uncompressed = strings.Repeat("first line\nsecond line\n", 3)

// What each command makes of uncompressed.
var compressions = []struct{ compression, command, hex string }{
	{text.Gzip, "gzip -n", "1f8b08000000000000034bcb2c2a2e51c8c9cc4be52a4e4dcecf4b81b0d348120600ffcad2c845000000"},
	{text.Zstd, "zstd -1", "28b52ffd0448f50000b86669727374206c696e650a7365636f6e64206c696e650a01005773360191464023"},
	{text.Bzip2, "bzip2 -1", "425a68313141592653597cd02c2000000ed180001040000f259c0020003100d000deaa8c464f2998caddb892da7d1c6e29514e9e2db7e2ee48a70a120f9a058400"},
	{text.XZ, "xz -0 -T1", "fd377a585a000004e6d6b446020021010c0000008f98419ce00044001a5d00331a4aac0c72bf8d58f94d6fbe9d69a7a5c3e150860e44a8c0000000002e301327ecf51a8f0001364541912caf1fb6f37d010000000004595a"},
	{text.XZ, "xz -0 -T2 --block-size=40 -C crc32", "fd377a585a0000016922de3602c0212821010c00a918a263e0002700195d00331a4aac0c72bf8d58f94d6fbe9d69a7a5c3e1507ae465e0000000000050c44b9502c0211d21010c005f2f630ae0001c00195d00101b09270f9f24122db04b6f81c350b80b2263ab3beb2b612000000000f3b7566f00023128311d00006ad143903e300d8b020000000001595a"},
	{text.XZ, "xz -0 -T1 -C sha256", "fd377a585a00000ae1fb0ca1020021010c0000008f98419ce00044001a5d00331a4aac0c72bf8d58f94d6fbe9d69a7a5c3e150860e44a8c000000000bcef93b0ba66a0c640b391205f268605679d65fe13c6514609d6d75b9f97925000014e45bf62ca48189b4b9a01000000000a595a"},
}

func eachCompression(t *testing.T, test func(t *testing.T, compression string, stored []byte)) {
	for _, a := range compressions {
		stored, err := hex.DecodeString(a.hex)
		must.OK(t, err)
		t.Run(a.command, func(t *testing.T) { test(t, a.compression, stored) })
	}
}

func unpack(t *testing.T, stored []byte, compression string) (content, damage string) {
	t.Helper()
	d := text.Decompress(bytes.NewReader(stored), compression)
	got, err := io.ReadAll(d)
	must.OK(t, err)
	return string(got), d.Damage()
}

func TestJoinedFilesReadAsOne(t *testing.T) {
	eachCompression(t, func(t *testing.T, compression string, stored []byte) {
		if guess := texttest.Detect(stored, ""); guess.Format.Compression != compression {
			t.Errorf("got %+v", guess)
		}
		if got, damage := unpack(t, slices.Concat(stored, stored), compression); got != uncompressed+uncompressed || damage != "" {
			t.Errorf("got %q, %s", got, damage)
		}
		if got, damage := unpack(t, append(stored, "a plain line\n"...), compression); got != uncompressed || damage == "" {
			t.Errorf("with a line appended, got %q, %q", got, damage)
		}
		padded := slices.Concat(stored, make([]byte, 512), stored, make([]byte, 512))
		if got, damage := unpack(t, padded, compression); compression != text.Zstd && (got != uncompressed+uncompressed || damage != "") {
			t.Errorf("with padding, got %q, %s", got, damage)
		}
	})
}

func TestEveryCutIsNoticed(t *testing.T) {
	eachCompression(t, func(t *testing.T, compression string, stored []byte) {
		twice := slices.Concat(stored, stored)
		for cut := 1; cut < len(twice); cut++ {
			got, damage := unpack(t, twice[:cut], compression)
			if !strings.HasPrefix(uncompressed+uncompressed, got) || cut >= len(stored) && len(got) < len(uncompressed) ||
				strings.Contains(damage, "cut off") == (cut == len(stored)) {
				t.Errorf("cut at %d of twice %d: got %q, %q", cut, len(stored), got, damage)
			}
		}
	})
}

func TestNoFlippedBitChangesTheTextUnnoticed(t *testing.T) {
	eachCompression(t, func(t *testing.T, compression string, stored []byte) {
		for i := range stored {
			flipped := slices.Clone(stored)
			flipped[i] ^= 1 << (i % 8)
			if got, damage := unpack(t, flipped, compression); got != uncompressed && damage == "" {
				t.Errorf("byte %d: got %q", i, got)
			}
		}
	})
}

func TestAFailingDiskIsNoDamage(t *testing.T) {
	errDisk := errors.New("disk failure")
	eachCompression(t, func(t *testing.T, compression string, stored []byte) {
		for _, good := range []int{0, len(stored) / 2, len(stored)} {
			d := text.Decompress(io.MultiReader(bytes.NewReader(stored[:good]), iotest.ErrReader(errDisk)), compression)
			if _, err := io.ReadAll(d); !errors.Is(err, errDisk) || d.Damage() != "" {
				t.Errorf("after %d bytes: got %v, %q", good, err, d.Damage())
			}
		}
	})
}

func TestHeadersPastALimitAreRefused(t *testing.T) {
	const zstdMagic = "\x28\xb5\x2f\xfd"
	xzBlock := []byte("\x02\x00\x21\x01\x28\x00\x00\x00") // a dictionary of 4 GiB
	for name, stored := range map[string][]byte{
		"a zstd window of 2 GiB": []byte(zstdMagic + "\x00\xa8\x00\x00\x00\x00"),
		"zstd content of 2 GiB":  binary.LittleEndian.AppendUint64([]byte(zstdMagic+"\xc0\x00"), 2<<30),
		"a huge xz dictionary": slices.Concat(texttest.XZ(nil)[:12],
			binary.LittleEndian.AppendUint32(xzBlock, crc32.ChecksumIEEE(xzBlock)), []byte("\xe0\xff\xff\xff\xff\x5d")),
	} {
		if err := texttest.Detect(stored, "").Header.Check(name, int64(len(stored))); fault.HintOf(err) != fault.TooLarge {
			t.Errorf("%s: got %v", name, err)
		}
		if _, err := readPiped(bytes.NewReader(stored), ""); fault.HintOf(err) == "" {
			t.Errorf("%s, piped: got %v", name, err)
		}
	}
}

func TestASmallXZGetsASmallDictionary(t *testing.T) {
	stored, err := hex.DecodeString("fd377a585a000004e6d6b446020021011c00000010cf58cce00044001a5d00331a4aac0c72bf8d58f94d6fbe9d69a7a5c3e150860e44a8c0000000002e301327ecf51a8f0001364541912caf1fb6f37d010000000004595a") // by xz -9, which asks for 64 MiB
	must.OK(t, err)
	if got, _ := unpack(t, stored, text.XZ); got != uncompressed || texttest.Detect(stored, "").Header.HistoryBytes > 4<<10 {
		t.Errorf("got %q and %+v", got, texttest.Detect(stored, ""))
	}
}

func TestTheLimitOnDecodedSize(t *testing.T) {
	for stored, most := range map[int64]int64{0: 1 << 30, 2 << 20: 1 << 30, 10 << 20: 5000 << 20, 1 << 30: 64 << 30, 1 << 62: limits.DecodedBytes} {
		if text.CheckSize("a.gz", stored, most) != nil || fault.HintOf(text.CheckSize("a.gz", stored, most+1)) != fault.TooLarge {
			t.Errorf("%d bytes may decode to %d, want %d", stored, text.MaxSize(stored), most)
		}
	}
}
