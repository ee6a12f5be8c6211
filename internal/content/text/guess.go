package text

import (
	"bytes"
	"io"
	"unicode/utf8"

	"github.com/rapidread/rapidread/internal/base/scan"
)

// A Guess is what a file's content says of it. Equal content gives an equal Guess.
type Guess struct {
	// Format lacks all but its Compression for an archive: see GuessUnpacked.
	Format Format
	Binary bool
	// BOMBytes is the length of a UTF-8 BOM, if the file begins with one.
	BOMBytes int64
	Archive  Archive
}

// GuessFile samples a stored file. encoding is "" or a canonical override.
func GuessFile(file io.ReaderAt, size int64, encoding string) (Guess, error) {
	s := samplers.Get().(*sampler)
	defer s.release()
	s.file, s.size = file, size
	return s.guess(encoding)
}

// GuessBytes is GuessFile for a file in memory.
func GuessBytes(stored []byte, encoding string) Guess {
	s := samplers.Get().(*sampler)
	defer s.release()
	s.whole, s.size = stored, int64(len(stored))
	guess, _ := s.guess(encoding) // only reads fail
	return guess
}

// UnpackedHeadBytes is how much of an archive's content GuessUnpacked wants.
const UnpackedHeadBytes = 1 << 20

// GuessUnpacked completes the guess of an archive from the head of its content.
func GuessUnpacked(archive Guess, head []byte, encoding string) Guess {
	guess := guessText(sample{head}, encoding)
	guess.Format.Compression, guess.Archive = archive.Format.Compression, archive.Archive
	return guess
}

func (s *sampler) guess(encoding string) (Guess, error) {
	taken, err := s.take(glance)
	if err != nil {
		return Guess{}, err
	}
	compression := compressionOf(taken[0])
	if compression != None && readsAsText(taken[0]) {
		if taken, err = s.head(wholeBytes); err != nil {
			return Guess{}, err
		}
		if onlyLooksCompressed(taken[0], compression) {
			return guessText(taken, encoding), nil
		}
	}
	if compression != None {
		return Guess{Format: Format{Compression: compression}, Archive: inspect(taken[0], compression)}, nil
	}
	if s.size > wholeBytes && (!taken.cleanUTF8() || !taken.contains('\n')) {
		if taken, err = s.take(study); err != nil {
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
	transcoder := newTranscoder(encoding)
	var decoded []byte
	step := make([]byte, 1<<10)
	for {
		wrote, read, _ := transcoder.Transform(step, piece, false) // stops when step is full
		decoded, piece = append(decoded, step[:wrote]...), piece[read:]
		if read == 0 || bytes.IndexByte(step[:wrote], '\n') >= 0 {
			return decoded
		}
	}
}
