package match

// The DFA is built as the text demands. A state is the set of NFA threads alive after a rune,
// with the kind of that rune. Assertions need the next rune too, so threads are followed
// through them only when that rune arrives, and a match is seen one rune after it ends.
// A new thread starts at every position, so a state with no threads is idle: no match that
// began earlier can still succeed, and the filter may take over.

import (
	"context"
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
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
	pollWork          = 1 << 14 // instructions visited between looks at the context
	wideBits          = 11
)

// A wideEdge remembers one transition on a rune that has no column.
type wideEdge struct {
	from, to state
	class    int32
}

type dfa struct {
	*program
	table  []state
	keys   []string // by row: the kind of the previous rune, then the threads
	states map[string]state
	wide   []wideEdge // direct-mapped

	cacheBytes, used int

	// Scratch space for step.
	visited        []bool
	queue, threads []uint32
	key            []byte
	work           int
}

func newDFA(p *program, cacheBytes int) *dfa {
	d := &dfa{program: p, cacheBytes: cacheBytes, states: map[string]state{}, visited: make([]bool, len(p.Inst))}
	d.flush()
	return d
}

// flush forgets all states but the idle ones, which keep their numbers.
func (d *dfa) flush() {
	clear(d.states)
	clear(d.wide)
	clear(d.keys)
	d.table, d.keys = d.table[:0], d.keys[:0]
	d.add("") // row 0 would be numbered unknown
	for kind := range beforeKinds {
		d.add(string([]byte{byte(kind)}))
	}
	d.used = 0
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
			if pos = nextLine(text, pos); text[pos-1] == '\n' {
				s = d.idle(beforeNothing)
			}
			continue
		case d.anchored:
			floor = d.idle(beforeNothing - 1)
		}
		if s, pos = d.follow(s, text[:limit], pos, floor); pos == limit {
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
// the search was cancelled, or a flush has taken s away.
func (d *dfa) transition(ctx context.Context, s state, r rune) (next state, lasting bool) {
	if d.work > pollWork {
		if d.work = 0; ctx.Err() != nil {
			return cancelled, false
		}
	}
	kind := d.kindOf(r)
	if d.step(d.keys[int(s)/d.stride], r, kind) {
		return matched, true
	}
	slices.Sort(d.threads)
	d.key = append(d.key[:0], byte(kind))
	for _, pc := range slices.Compact(d.threads) {
		d.key = binary.LittleEndian.AppendUint32(d.key, pc)
	}
	if known, ok := d.states[string(d.key)]; ok {
		return known, true
	}
	full := d.used > d.cacheBytes
	if full {
		d.flush()
	}
	return d.add(string(d.key)), !full
}

// step reports whether a match ends just before r, and leaves in d.threads those that survive r.
func (d *dfa) step(key string, r rune, kind before) (accepted bool) {
	outsideWord := func(k before) bool { return !d.wholeWord || k == beforeOther || k == beforeNothing }
	previous := before(key[0])
	d.queue, d.threads = d.queue[:0], d.threads[:0]
	if outsideWord(previous) {
		d.visit(uint32(d.Start))
	}
	for i := 1; i < len(key); i += 4 {
		d.visit(binary.LittleEndian.Uint32([]byte(key[i : i+4])))
	}
	holds := syntax.EmptyOpContext(sample[previous], r)
	for i := 0; i < len(d.queue); i++ { //nolint:intrange // the queue grows
		switch inst := &d.Inst[d.queue[i]]; inst.Op {
		case syntax.InstMatch:
			accepted = outsideWord(kind)
		case syntax.InstAlt, syntax.InstAltMatch:
			d.visit(inst.Out)
			d.visit(inst.Arg)
		case syntax.InstNop, syntax.InstCapture:
			d.visit(inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^holds == 0 {
				d.visit(inst.Out)
			}
		case syntax.InstRune, syntax.InstRune1, syntax.InstRuneAny, syntax.InstRuneAnyNotNL:
			if r != endOfLine && inst.MatchRune(r) {
				d.threads = append(d.threads, inst.Out)
			}
		}
	}
	for _, pc := range d.queue {
		d.visited[pc] = false
	}
	d.work += len(d.queue)
	return accepted
}

func (d *dfa) visit(pc uint32) {
	if !d.visited[pc] {
		d.visited[pc] = true
		d.queue = append(d.queue, pc)
	}
}
