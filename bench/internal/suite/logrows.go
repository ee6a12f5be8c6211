package suite

import (
	"context"
	"regexp"
	"sync"

	"github.com/rapidread/rapidread/bench/internal/corpus"
)

// A logLab is the lab of a log, with what has been learnt of that log.
type logLab struct {
	*lab
	log     *corpus.Log
	phrases corpus.Phrases
	survey  func() (corpus.Survey, error)
	growing *lab // of a copy, for the rows that append
}

func (s *session) newLogLab(log *corpus.Log) (*logLab, error) {
	lab, err := s.newLab(log.Path, false)
	if err != nil {
		return nil, err
	}
	phrases, err := log.Phrases()
	return &logLab{lab: lab, log: log, phrases: phrases, survey: sync.OnceValues(log.Survey)}, err
}

var logRows = []entry[*logLab]{
	{"build", "Build the index", (*logLab).buildRace},
	{"uuid", "UUID", identifiers(corpus.UUID)},
	{"uuid-burst", "UUID, straight after others", (*logLab).burstRace},
	{"trace-id", "Trace id (32 hex digits)", identifiers(corpus.TraceID)},
	{"span-id", "Span id (16 hex digits)", identifiers(corpus.SpanID)},
	{"order-number", "Order number (9 digits)", identifiers(corpus.OrderNumber)},
	{"ip-address", "IP address", identifiers(corpus.IPAddress)},
	{"token", "Any token with a digit", (*logLab).tokenRace},
	{"rare-phrase", "Rare phrase, all hits", literal(allLines, func(p corpus.Phrases) string { return p.Rare })},
	{"common-page", "Common word, first page", literal(firstPage, func(p corpus.Phrases) string { return p.Common })},
	{"common-count", "Common word, count", literal(count, func(p corpus.Phrases) string { return p.Common })},
	{"words-apart", "Two common words, never together", literal(count, func(p corpus.Phrases) string { return p.Apart })},
	{"short-1", "1 byte, count", literal(count, func(p corpus.Phrases) string { return p.Short[0] })},
	{"short-2", "2 bytes, count", literal(count, func(p corpus.Phrases) string { return p.Short[1] })},
	{"short-3", "3 bytes, count", literal(count, func(p corpus.Phrases) string { return p.Short[2] })},
	{"short-4", "4 bytes, count", literal(count, func(p corpus.Phrases) string { return p.Short[3] })},
	{"accented", "Accented word in capitals, count", literal(count, func(p corpus.Phrases) string { return p.Accented })},
	{"ideographs", "Chinese text, count", literal(count, func(p corpus.Phrases) string { return p.Ideographs })},
	{"any-word", "Any of 20 words, count", func(l *logLab, _ context.Context) (*race, error) {
		return l.searchRace(l.ask(count, false, corpus.AlarmWords...)), nil
	}},
	{"any-id", "Any of 20 UUIDs, all hits", (*logLab).anyIDRace},
	{"any-address", "Any of 20 IP addresses, count", (*logLab).anyAddressRace},
	{"regexp-literal", "Regexp with a literal, count", phrase(count, true, func(p corpus.Phrases) string { return p.Regexp })},
	{"regexp-hard", "Regexp with no literal, count", phrase(count, true, func(corpus.Phrases) string { return corpus.HardRegexp })},
	{"newest", "Newest 30 hits", literal(lastPage, func(p corpus.Phrases) string { return p.Occasional })},
	{"search-walk", "Every page of a search", literal(allLines, func(p corpus.Phrases) string { return p.Occasional })},
	{"time-walk", "Every page in time order, over small files", (*logLab).timeWalkRace},
	{"untimed-walk", "Every page of a time range, in one long entry", (*logLab).untimedWalkRace},
	{"minute", "One minute's lines, count", (*logLab).minuteRace},
	{"summary", "Summary of the whole log", (*logLab).summaryRace},
	{"contrast", "Contrast of warnings with the rest", (*logLab).contrastRace},
	{"deep-lines", "100 lines deep in the log", (*logLab).deepLinesRace},
	{"tail", "Tail, with line numbers", (*logLab).tailRace},
	{"cursor-walk", "Cursor walk, up to 64 MiB", (*logLab).cursorWalkRace},
	{"clients", "16 UUID lookups at once", (*logLab).clientsRace},
	{"gzip", "UUID in a gzip, up to 1 GiB", (*logLab).gzipRace},
	{"docker-uuid", "UUID in Docker's json-file, up to 1 GiB", (*logLab).dockerUUIDRace},
	{"docker-errors", "Error entries in Docker's json-file, count", (*logLab).dockerErrorsRace},
	{"many-logs", "Index the log unasked, as files of 5 MB", (*logLab).manyLogsRace},
	{"many-files", "First search of a tree of many files", (*logLab).manyFilesRace},
	{"utf16-growth", "Index 2 KB more of a UTF-16 log", (*logLab).utf16Race},
	{"append", "Index a 1 MiB append, and verify the rest", appendRace()},
	{"append-quick", "Index a 1 MiB append", appendRace("--quick")},
	{"append-lookup", "UUID in a growing log", (*logLab).busyLookupRace},
	{"append-search", "UUID just appended", (*logLab).appendSearchRace},
}

// longLineRows are those that the length of lines bears on.
var longLineRows = []string{"build", "uuid", "common-page", "common-count", "regexp-literal", "deep-lines", "tail"}

// sample draws identifiers that no other row asks for, so that no cache can hold their answers.
func (l *logLab) sample(log *corpus.Log, kind *regexp.Regexp, n int) ([]string, error) {
	ids, err := log.Sample(kind, n, l.rowSeed)
	if err == nil && len(ids) < max(n/2, 1) {
		err = skip("the log has too few identifiers of this kind")
	}
	return ids, err
}

func identifiers(kind *regexp.Regexp) maker[*logLab] {
	return func(l *logLab, _ context.Context) (*race, error) {
		ids, err := l.sample(l.log, kind, l.Queries)
		if err != nil {
			return nil, err
		}
		return l.searchRace(l.askEach(lookup, false, ids)...), nil
	}
}

// burstRace times a lookup that follows those of other UUIDs, as when a script makes many. The
// server is then awake and its code in the processor's caches, but not the rows or lines it needs.
func (l *logLab) burstRace(ctx context.Context) (*race, error) {
	const lead = 10
	ids, err := l.sample(l.log, corpus.UUID, l.Queries*(lead+1))
	if err != nil || l.cold {
		return nil, err
	}
	timed := len(ids) / (lead + 1)
	r, others := l.searchRace(l.askEach(lookup, false, ids[:timed])...), l.askEach(lookup, false, ids[timed:])
	leading := l.served(indexed, others.call)
	r.before = func(trial int) (err error) {
		for i := 0; i < lead && err == nil; i++ {
			_, err = leading.run(ctx, trial*lead+i)
		}
		return err
	}
	return r, nil
}

// tokenRace stands in for the identifier rows on a log that has no UUIDs.
func (l *logLab) tokenRace(ctx context.Context) (*race, error) {
	if _, err := l.sample(l.log, corpus.UUID, l.Queries); err == nil {
		return nil, nil
	}
	return identifiers(corpus.Token)(l, ctx)
}

func (l *logLab) anyIDRace(context.Context) (*race, error) {
	ids, err := l.sample(l.log, corpus.UUID, len(corpus.AlarmWords))
	if err != nil {
		return nil, err
	}
	return l.searchRace(l.ask(allLines, false, ids...)), nil
}

func literal(shape shape, choose func(corpus.Phrases) string) maker[*logLab] {
	return phrase(shape, false, choose)
}

func phrase(shape shape, regex bool, choose func(corpus.Phrases) string) maker[*logLab] {
	return func(l *logLab, _ context.Context) (*race, error) {
		term := choose(l.phrases)
		if term == "" {
			return nil, skip("the log has no such text")
		}
		return l.searchRace(l.ask(shape, regex, term)), nil
	}
}
