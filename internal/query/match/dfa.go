package match

// The DFA is built as the text demands. A state is the set of NFA threads alive after a rune,
// with the kind of that rune. Assertions need the next rune too, so threads are followed
// through them only when that rune arrives, and a match is seen one rune after it ends.
// A new thread starts at every position, so a state with no threads is idle: no match that
// began earlier can still succeed, and the filter may take over.
//
// A full cache is emptied. If its states were hardly reused, the DFA stops making more for a
// while, and stays in one uncached state that stands for whatever threads the NFA has.

import (
	"context"
	"encoding/binary"
	"slices"
	"unicode/utf8"

	"github.com/rapidread/rapidread/internal/base/scan"
)

// A state is the offset of its row in the table, or one of the values below. The idle states
// come first, so that one comparison tells the inner loop whether to stop.
type state int32

const (
	unknown   state = 0
	matched   state = -1
	cancelled state = -2
)

const (
	defaultCacheBytes = 2 << 20
	stateOverhead     = 64      // bytes of map and string header
	pollWork          = 1 << 14 // instructions visited between checks of the context
	wideBits          = 11

	// Making a state costs about as much as this many uncached steps.
	stateCost = 4
	// For each state wasted, this many uncached steps are taken before the cache is tried again.
	uncachedStepsPerState = 64
)

// A wideEdge remembers one transition on a rune that has no column.
type wideEdge struct {
	from, to state
	class    int32
}

type dfa struct {
	nfa
	table  []state
	keys   []string // by row: the kind of the previous rune, then the threads
	states map[string]state
	wide   []wideEdge // direct-mapped

	cacheBytes, used int
	fed              int64 // bytes since the cache was emptied
	uncachedSteps    int   // still to take
	key              []byte
}

func newDFA(p *program, cacheBytes int) *dfa {
	d := &dfa{nfa: nfa{program: p}, cacheBytes: cacheBytes, states: map[string]state{}}
	d.flush()
	return d
}

// flush forgets all states but the idle ones and the uncached one, which keep their numbers.
func (d *dfa) flush() {
	clear(d.states)
	clear(d.wide)
	clear(d.keys)
	d.table, d.keys = d.table[:0], d.keys[:0]
	d.add("") // row 0 would be numbered unknown
	for kind := range beforeKinds {
		d.add(string([]byte{byte(kind)}))
	}
	d.add("") // the uncached state
	d.used, d.fed = 0, 0
}

func (d *dfa) add(key string) state {
	s := state(len(d.table))
	d.table = append(d.table, make([]state, d.stride)...)
	d.keys = append(d.keys, key)
	d.states[key] = s
	d.used += 4*d.stride + len(key) + stateOverhead
	return s
}

func (d *dfa) idle(kind before) state { return state((1 + int(kind)) * d.stride) }
func (d *dfa) uncached() state        { return d.idle(beforeKinds) }
func (d *dfa) isIdle(s state) bool    { return s <= d.idle(beforeKinds-1) }

// run feeds text[pos:] to the DFA until it matches, is cancelled, reaches the end, or is idle
// at or after until. It returns the state and the position; for a match, where that ends.
func (d *dfa) run(ctx context.Context, s state, text []byte, pos, until int) (state, int) {
	for pos < len(text) {
		limit, floor := min(until, len(text)), unknown
		switch {
		case pos >= until && d.isIdle(s):
			return s, pos
		case pos >= until:
			limit, floor = len(text), d.idle(beforeKinds-1)
		case d.anchored && s < d.idle(beforeNothing):
			pos = scan.NextLine(text, pos)
			if text[pos-1] == '\n' {
				s = d.idle(beforeNothing)
			}
			continue
		case d.anchored:
			floor = d.idle(beforeNothing - 1)
		}
		from := pos
		s, pos = d.follow(s, text[:limit], pos, floor)
		d.fed += int64(pos-from) + 1
		if pos == limit {
			continue
		}
		next, size := d.consume(ctx, s, text[pos:])
		if next < 0 {
			return next, pos
		}
		s, pos = next, pos+size
	}
	return s, pos
}

// follow is the inner loop. It takes known transitions to states above floor.
//
//go:noinline
func (d *dfa) follow(s state, text []byte, pos int, floor state) (state, int) {
	table, columns := d.table, &d.columns
	for ; uint(pos) < uint(len(text)); pos++ {
		next := table[uint32(s)+uint32(columns[text[pos]])]
		if next <= floor {
			break
		}
		s = next
	}
	return s, pos
}

// consume takes the transition on the first rune or terminator of text, building it if need be.
func (d *dfa) consume(ctx context.Context, s state, text []byte) (next state, size int) {
	c := text[0]
	switch {
	case c == '\r' && len(text) > 1 && text[1] == '\n':
		return d.onByte(ctx, s, '\n'), 2
	case d.columns[c] != 0:
		return d.onByte(ctx, s, c), 1
	}
	r, size := utf8.DecodeRune(text)
	return d.onWide(ctx, s, r), size
}

func (d *dfa) onByte(ctx context.Context, s state, c byte) state {
	cell := int(s) + int(d.columns[c])
	if next := d.table[cell]; next != unknown {
		return next
	}
	r := rune(c)
	if c == '\n' {
		r = endOfLine
	}
	next, lasting := d.transition(ctx, s, r)
	if lasting {
		d.table[cell] = next
	}
	return next
}

func (d *dfa) onWide(ctx context.Context, s state, r rune) state {
	if d.wide == nil {
		d.wide = make([]wideEdge, 1<<wideBits)
	}
	class := d.wideClass(r)
	edge := &d.wide[(uint32(s)*0x9e3779b1+uint32(class)*0x85ebca6b)>>(32-wideBits)]
	if edge.from == s && edge.class == class {
		return edge.to
	}
	next, lasting := d.transition(ctx, s, r)
	if lasting {
		*edge = wideEdge{s, next, class}
	}
	return next
}

// transition builds the state after r. It may be remembered if lasting is true; otherwise
// the search was cancelled, a flush has taken s away, or one of the two states is uncached.
func (d *dfa) transition(ctx context.Context, s state, r rune) (next state, lasting bool) {
	if d.work > pollWork {
		d.work = 0
		if ctx.Err() != nil {
			return cancelled, false
		}
	}
	lasting = s != d.uncached()
	if lasting {
		d.load(d.keys[int(s)/d.stride])
	}
	switch {
	case d.step(r):
		return matched, lasting
	case len(d.threads) == 0:
		return d.idle(d.previous), lasting
	case d.uncachedSteps > 0:
		d.uncachedSteps--
		return d.uncached(), false
	}
	key := d.save()
	if known, ok := d.states[string(key)]; ok {
		return known, lasting
	}
	if d.used > d.cacheBytes {
		if d.fed < stateCost*int64(len(d.keys)) {
			d.uncachedSteps = uncachedStepsPerState * len(d.keys)
		}
		d.flush()
		lasting = false
	}
	return d.add(string(key)), lasting
}

// save returns the key of the NFA's state, which is valid until the next call.
func (d *dfa) save() []byte {
	slices.Sort(d.threads)
	d.threads = slices.Compact(d.threads)
	d.key = append(d.key[:0], byte(d.previous))
	for _, pc := range d.threads {
		d.key = binary.LittleEndian.AppendUint32(d.key, pc)
	}
	return d.key
}

func (d *dfa) load(key string) {
	d.previous, d.threads = before(key[0]), d.threads[:0]
	for i := 1; i < len(key); i += 4 {
		d.threads = append(d.threads, binary.LittleEndian.Uint32([]byte(key[i:i+4])))
	}
}
