package match

import (
	"encoding/binary"

	"github.com/rapidread/rapidread/internal/base/scan"
)

// A list of addresses in one network shares a few bytes, such as "10.", and differs in digits that
// the buckets cannot tell apart. It is cheaper to stop at every occurrence of the shared bytes with
// the faster kernel, and to dismiss nearly all of them with one look in a hash table.

const (
	// maxSharedChance is how likely the shared bytes may be at a random position.
	maxSharedChance = 1e-4
	// The method is tried if the kernel in use passes fewer bytes than this between false alarms.
	sharedGap = 768
	// Sequences that allow a sampler a longer stride than this, as UUIDs do, are found faster by that.
	sharedStride = 12
	// It earns credit for each byte passed, pays alarmCost for each false alarm, and is dropped when
	// in debt. It starts with credit for a few alarms, and may save up for a burst of them.
	alarmCost, firstCredit, maxCredit = 96, 32 * alarmCost, 1 << 20

	sharedBits = 12
)

// A sharedBytes finds literals by the bytes that they all have at the same offsets.
type sharedBytes struct {
	probes scan.Probes
	mask   uint64                  // the bits of eight bytes that every sequence fixes
	slots  [1 << sharedBits]uint16 // by the hash of a start; each indexes groups
	groups [][]sequence            // those whose starts hash alike; the first group is empty

	credit int // bytes
}

// newSharedBytes returns nil unless the sequences share enough, and begin with literals.
func newSharedBytes(sequences []sequence, columns sequence) *sharedBytes {
	s := &sharedBytes{credit: firstCredit, groups: make([][]sequence, 1)}
	passing := make(sequence, len(columns))
	for i := range columns {
		passing[i] = columns[i].widened()
	}
	chance, used := 1.0, map[int]bool{}
	for slot, offset := range rareOffsets(passing) {
		mask, value := columns[offset].probe()
		s.probes.Set(slot, offset, mask, value)
		if !used[offset] {
			chance *= passing[offset].share()
		}
		used[offset] = true
	}
	if chance > maxSharedChance {
		return nil
	}
	width := min(len(columns), 8)
	s.mask = ^uint64(caseBit*0x0101010101010101) >> (64 - 8*width)
	for _, q := range sequences {
		var start [8]byte
		for i := range width {
			var varying byte
			varying, start[i] = q[i].probe()
			if varying&^caseBit != 0 {
				return nil
			}
		}
		slot := s.slotFor(start[:])
		if *slot == 0 {
			*slot = uint16(len(s.groups))
			s.groups = append(s.groups, nil)
		}
		s.groups[*slot] = append(s.groups[*slot], q)
	}
	return s
}

// slotFor needs eight bytes of text.
func (s *sharedBytes) slotFor(text []byte) *uint16 {
	return &s.slots[binary.LittleEndian.Uint64(text)&s.mask*0x9e3779b97f4a7c15>>(64-sharedBits)]
}

// indexShared is index, by way of the shared bytes. The text ends where the last sequence might.
// If they prove too common, it clears f.shared and returns an empty range before which there is none.
func (f *finder) indexShared(text []byte, from, to int) (start, end int) {
	s := f.shared
	for from < to {
		i := s.probes.Index(text[from:])
		if i < 0 || from+i >= to {
			break
		}
		start = from + i
		s.credit = min(s.credit+i, maxCredit)
		group := f.sequences
		if len(text)-start >= 8 {
			group = s.groups[*s.slotFor(text[start:])]
		}
		if n, found := startsWithAny(text[start:], group); found {
			return start, start + n
		}
		s.credit -= alarmCost + len(group)*alarmCost/4
		if s.credit < 0 {
			f.shared = nil
			return start, start
		}
		from = start + 1
	}
	s.credit = min(s.credit+to-from, maxCredit)
	return -1, -1
}
