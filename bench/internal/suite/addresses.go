package suite

import (
	"context"

	"github.com/rapidread/rapidread/bench/internal/corpus"
)

// anyAddressRace counts the lines that hold one of 20 IP addresses. Unlike UUIDs they are short,
// and begin as every other address in the log does.
func (l *logLab) anyAddressRace(context.Context) (*race, error) {
	addresses, err := l.sample(l.log, corpus.IPAddress, 20)
	if err != nil {
		return nil, err
	}
	return l.searchRace(l.ask(count, false, addresses...)), nil
}
