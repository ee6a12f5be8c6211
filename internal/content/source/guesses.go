package source

import (
	"sync/atomic"
	"time"

	"github.com/rapidread/rapidread/internal/content/text"
	"github.com/rapidread/rapidread/internal/files/osfile"
)

// rememberedBytes is the size from which a file's guess is kept. Sampling a large file that is not
// clean UTF-8 takes longer than all the rest of an indexed lookup.
const rememberedBytes = 256 << 10

type rememberedGuess struct {
	key   streamKey
	guess text.Guess
}

// guesses has one slot for each inode number, modulo its length.
var guesses [251]atomic.Pointer[rememberedGuess]

func guessFile(f *osfile.File, override string) (text.Guess, error) {
	key := streamKey{f.Stamp(), override}
	slot := &guesses[key.stamp.Ino%uint64(len(guesses))]
	if known := slot.Load(); known != nil && known.key == key {
		return known.guess, nil
	}
	remember := key.stamp.Size >= rememberedBytes && key.stamp.Unsettled(time.Now()) == 0
	guess, err := text.Detect(text.Content{File: f, Size: sampledBytes(f)}, override)
	if err == nil && remember {
		slot.Store(&rememberedGuess{key, guess})
	}
	return guess, err
}
