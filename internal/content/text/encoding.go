package text

import (
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/rapidread/rapidread/internal/base/fault"
)

// The canonical names of the encodings that can be guessed.
const (
	UTF8        = "utf-8"
	UTF16LE     = "utf-16le"
	UTF16BE     = "utf-16be"
	UTF32LE     = "utf-32le"
	UTF32BE     = "utf-32be"
	GB18030     = "gb18030"
	ShiftJIS    = "shift_jis"
	Windows1252 = "windows-1252"
)

// These overrides leave the byte order to the content, so no Format holds them.
const (
	anyUTF16 = "utf-16"
	anyUTF32 = "utf-32"
)

const macCyrillic = "x-mac-cyrillic"

// spellings holds the names, in lower case and without punctuation, that the IANA index lacks or
// that are better read as a superset.
var spellings = map[string]string{
	"utf8": UTF8, "utf8sig": UTF8, "u8": UTF8, "utf": UTF8, "cp65001": UTF8,
	"utf16": anyUTF16, "u16": anyUTF16, "utf16le": UTF16LE, "utf16be": UTF16BE,
	"unicodelittleunmarked": UTF16LE, "unicodebigunmarked": UTF16BE,
	"utf32": anyUTF32, "u32": anyUTF32, "utf32le": UTF32LE, "utf32be": UTF32BE,
	"gbk": GB18030, "gb2312": GB18030, "cp936": GB18030, "ms936": GB18030, "936": GB18030,
	"euccn": GB18030, "chinese": GB18030, "gb180302000": GB18030, "hz": "hz-gb-2312",
	"shiftjis": ShiftJIS, "sjis": ShiftJIS, "cp932": ShiftJIS, "ms932": ShiftJIS, "932": ShiftJIS,
	"mskanji": ShiftJIS, "windows31j": ShiftJIS, "eucjp": "euc-jp", "ujis": "euc-jp", "iso2022jp": "iso-2022-jp",
	"euckr": "euc-kr", "cp949": "euc-kr", "uhc": "euc-kr", "korean": "euc-kr", "ksc56011987": "euc-kr",
	"cp950": "big5", "big5hkscs": "big5", "big5tw": "big5",
	"ascii": "us-ascii", "646": "us-ascii", "latin": "iso-8859-1", "8859": "iso-8859-1",
	"latin7": "iso-8859-13", "latin9": "iso-8859-15",
	"cp874": "windows-874", "tis620": "windows-874", "iso885911": "windows-874",
	"cp858": "ibm00858", "cp1140": "ibm01140", "cp1047": "ibm1047",
	"macroman": "macintosh", "maccyrillic": macCyrillic, "xmaccyrillic": macCyrillic,
}

var punctuation = strings.NewReplacer("-", "", "_", "", " ", "")

// CheckEncoding returns the canonical form of one of Python's or IANA's names for an encoding.
// It passes "" through.
func CheckEncoding(name string) (string, error) {
	if name == "" || name == UTF8 {
		return name, nil
	}
	lower := strings.ToLower(strings.TrimSpace(name))
	bare := punctuation.Replace(lower)
	if canonical, ok := spellings[bare]; ok {
		return canonical, nil
	}
	for _, candidate := range []string{lower, strings.ReplaceAll(lower, "_", "-"), ianaSpelling(bare)} {
		if codec, err := ianaindex.MIME.Encoding(candidate); err == nil && codec != nil {
			if canonical, err := ianaindex.MIME.Name(codec); err == nil {
				return superset(strings.ToLower(canonical)), nil
			}
		}
	}
	return "", fault.New(fault.Encoding,
		"unknown encoding %.60q; use a name such as utf-8, utf-16le, gb18030, shift_jis or windows-1252, or leave it out to have it guessed", name)
}

func superset(canonical string) string {
	if wider, ok := spellings[canonical]; ok {
		return wider
	}
	return canonical
}

// ianaSpelling rewrites the numbered families of names.
func ianaSpelling(bare string) string {
	for _, family := range [][2]string{
		{"cp125", "windows-125"}, {"windows", "windows-"}, {"125", "windows-125"},
		{"iso8859", "iso-8859-"}, {"koi8", "koi8-"},
	} {
		if number, ok := strings.CutPrefix(bare, family[0]); ok {
			return family[1] + number
		}
	}
	return bare
}

// codecOf returns nil unless name is canonical. Its codecs treat a BOM as any other character.
func codecOf(name string) encoding.Encoding {
	switch name {
	case UTF8:
		return unicode.UTF8
	case UTF16LE:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case UTF16BE:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case UTF32LE:
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case UTF32BE:
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	case macCyrillic:
		return charmap.MacintoshCyrillic
	case anyUTF16, "":
		return nil
	}
	if canonical, _ := CheckEncoding(name); canonical != name {
		return nil
	}
	codec, _ := ianaindex.MIME.Encoding(name) // nil if unknown
	return codec
}

// IsLegacy reports whether an encoding that was guessed is none of Unicode's.
func IsLegacy(name string) bool { return name == GB18030 || name == ShiftJIS || name == Windows1252 }

// isWide reports whether an encoding spends several bytes on an ASCII character.
func isWide(name string) bool {
	return strings.HasPrefix(name, anyUTF16) || strings.HasPrefix(name, anyUTF32)
}
