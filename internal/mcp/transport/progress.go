package transport

import (
	"encoding/json"
	"sync"
	"time"
)

const (
	progressMethod = "notifications/progress"
	// heartbeat is how often a call that reports nothing is shown to be alive. Some clients
	// restart their own timeout on each notification.
	heartbeat = time.Second
	// reportGap spares the client a notification for each block of a build.
	reportGap = 100 * time.Millisecond
)

type progressParams struct {
	Token    json.RawMessage `json:"progressToken"`
	Progress int64           `json:"progress"`
	Total    int64           `json:"total,omitempty"`
}

func (p progressParams) fields() map[string]any {
	fields := map[string]any{"progressToken": p.Token, "progress": p.Progress}
	if p.Total > 0 {
		fields["total"] = p.Total
	}
	return fields
}

// A progress sends one call's notifications. Their numbers only rise, and none follows stop.
type progress struct {
	mu     sync.Mutex
	notify func(progressParams) // nil once stopped
	last   progressParams
	sent   time.Time
	timer  *time.Timer
}

func startProgress(token json.RawMessage, notify func(progressParams)) *progress {
	p := &progress{notify: notify, last: progressParams{Token: token}}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.timer = time.AfterFunc(heartbeat, p.beat)
	return p
}

func (p *progress) beat() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.last.Total == 0 || p.last.Progress < p.last.Total {
		p.send(p.last.Progress+1, p.last.Total)
	}
}

func (p *progress) report(done, total int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if done > p.last.Progress && (done == total || time.Since(p.sent) >= reportGap) {
		p.send(done, total)
	}
}

func (p *progress) send(done, total int64) {
	if p.notify == nil {
		return
	}
	p.last.Progress, p.last.Total, p.sent = done, total, time.Now()
	p.notify(p.last)
	p.timer.Reset(heartbeat)
}

func (p *progress) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.notify = nil
	p.timer.Stop()
}
