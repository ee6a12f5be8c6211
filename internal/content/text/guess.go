package text

import (
	"bytes"
	"io"
	"unicode/utf8"

	"github.com/rapidread/rapidread/internal/base/scan"
)

// A Guess is what a file's content says of it. Equal content gives an equal Guess.
type Guess struct {
	// For a compressed file, Format has only its Compression. Detect tells the rest when it is
	// given the head of the decompressed content.
	Format Format
	Binary bool
	// BOMBytes is the length of a UTF-8 BOM, if the file begins with one.
	BOMBytes int64
	Header   Header // of a compressed file
}

// HeadBytes is how much Detect is given of content that can only be read from its start.
const HeadBytes = 1 << 20

// Content is what Detect looks at: Bytes if it is in memory, or else the first Size bytes of File.
type Content struct {
	Bytes []byte
	File  io.ReaderAt
	Size  int64
	// Outer, if set, is the guess for the compressed file that Bytes came out of.
	Outer *Guess
}

// Detect works out how content was saved. encoding is "" or a canonical override. It fails only
// if File does.
//
// This is the only way into the heuristics of the guess*.go files, and they are frozen. Indexes
// record their verdict, so a change would invalidate stored ones, and the remedy for a wrong guess
// is the override.
func Detect(c Content, encoding string) (Guess, error) {
	if c.Outer != nil {
		guess := guessText(sample{c.Bytes}, encoding)
		guess.Format.Compression, guess.Header = c.Outer.Format.Compression, c.Outer.Header
		return guess, nil
	}
	s := samplers.Get().(*sampler)
	defer s.release()
	s.file, s.size = c.File, c.Size
	if c.File == nil {
		s.whole, s.size = c.Bytes, int64(len(c.Bytes))
	}
	return s.guess(encoding)
}

func (s *sampler) guess(encoding string) (Guess, error) {
	taken, err := s.take(quick)
	if err != nil {
		return Guess{}, err
	}
	compression := compressionOf(taken[0])
	if compression != None && readsAsText(taken[0]) {
		taken, err = s.head(wholeBytes)
		if err != nil {
			return Guess{}, err
		}
		if onlyLooksCompressed(taken[0], compression) {
			return guessText(taken, encoding), nil
		}
	}
	if compression != None {
		return Guess{Format: Format{Compression: compression}, Header: readHeader(taken[0], compression)}, nil
	}
	if s.size > wholeBytes && (!taken.cleanUTF8() || !taken.contains('\n')) {
		taken, err = s.take(thorough)
		if err != nil {
			return Guess{}, err
		}
	}
	return guessText(taken, encoding), nil
}

func guessText(s sample, encoding string) Guess {
	guess := Guess{Format: Format{Compression: None, Encoding: UTF8}}
	if !s.cleanUTF8() {
		guess.Format.Encoding, guess.Binary = guessEncoding(s)
	}
	if encoding != "" {
		guess.Format.Encoding = withByteOrder(encoding, s)
		guess.Binary = guess.Binary && !isWide(encoding)
	}
	if guess.Format.Encoding == UTF8 && bytes.HasPrefix(s[0], []byte(utf8BOM)) {
		guess.BOMBytes = int64(len(utf8BOM))
	}
	guess.Format.CROnly = !guess.Binary && s.endsLinesWithCR(guess.Format.Encoding)
	return guess
}

// guessEncoding is for a sample that holds a NUL or is not all UTF-8. Without a NUL nothing is
// binary, so that no file is skipped that grep would search.
func guessEncoding(s sample) (encoding string, binary bool) {
	if hasBinaryMagic(s[0]) {
		return UTF8, s.contains(0)
	}
	valid, invalid := s.countUTF8()
	if wide := guessWide(s, valid > 4*invalid); wide != "" {
		return wide, false
	}
	if s.looksBinary() {
		return UTF8, s.contains(0)
	}
	if invalid <= valid || bytes.HasPrefix(s[0], []byte(utf8BOM)) {
		return UTF8, false
	}
	return guessLegacy(s, valid, invalid), false
}

// cleanUTF8 is the test that nearly every file passes, so it runs at the speed of memory.
func (s sample) cleanUTF8() bool {
	for i := range s {
		piece := s.wholeRunes(i)
		if !utf8.Valid(piece[scan.ASCIIPrefix(piece):]) {
			return false
		}
	}
	return !s.contains(0)
}

// wholeRunes returns a piece without the parts of UTF-8 characters at its edges.
func (s sample) wholeRunes(i int) []byte {
	piece := s[i]
	for n := 1; i > 0 && n < utf8.UTFMax && len(piece) > 0 && !utf8.RuneStart(piece[0]); n++ {
		piece = piece[1:]
	}
	for n := 1; n < utf8.UTFMax && n <= len(piece); n++ {
		if last := piece[len(piece)-n:]; !utf8.FullRune(last) {
			return piece[:len(piece)-n]
		}
	}
	return piece
}

// countUTF8 counts the characters beyond ASCII, and the bytes that are part of none.
func (s sample) countUTF8() (valid, invalid int) {
	for i := range s {
		for rest := s.wholeRunes(i); len(rest) > 0; {
			_, size := utf8.DecodeRune(rest)
			switch {
			case rest[0] < utf8.RuneSelf:
				size = scan.ASCIIPrefix(rest)
			case size == 1:
				invalid++
			default:
				valid++
			}
			rest = rest[size:]
		}
	}
	return valid, invalid
}

func (s sample) contains(b byte) bool {
	for _, piece := range s {
		if bytes.IndexByte(piece, b) >= 0 {
			return true
		}
	}
	return false
}

// endsLinesWithCR is strict, because line numbers must agree with grep's for a log that holds a
// progress bar. A \r that comes last proves nothing: its \n may be about to be written.
func (s sample) endsLinesWithCR(encoding string) bool {
	if !isWide(encoding) && s.contains('\n') {
		return false
	}
	found := false
	for _, piece := range s {
		if encoding != UTF8 {
			piece = decodeFirstLine(piece, encoding)
		}
		if bytes.IndexByte(piece, '\n') >= 0 {
			return false
		}
		found = found || bytes.IndexByte(piece[:max(len(piece)-1, 0)], '\r') >= 0
	}
	return found
}

// decodeFirstLine decodes piece up to its first \n, or a little further.
func decodeFirstLine(piece []byte, encoding string) []byte {
	transformer := newTransformer(encoding)
	var decoded []byte
	step := make([]byte, 1<<10)
	for {
		wrote, read, _ := transformer.Transform(step, piece, false) // stops when step is full
		decoded, piece = append(decoded, step[:wrote]...), piece[read:]
		if read == 0 || bytes.IndexByte(step[:wrote], '\n') >= 0 {
			return decoded
		}
	}
}
