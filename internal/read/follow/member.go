package follow

import "github.com/rapidread/rapidread/internal/read/cursor"

// readMember is readLog for a member of an archive. A member has no rotated files, and changes only
// when its archive is written anew. live is nil while it is missing.
func (p *poll) readMember(live *liveFile) error {
	if live == nil {
		return nil
	}
	holds, err := p.at.mark.Holds(live.Text)
	if err != nil {
		return err
	}
	if !holds {
		p.report.rotation(vanished)
		p.at = state{mark: cursor.Mark{ID: live.Stamp().ID}, line: 1, real: p.at.real}
	}
	if err := p.readLines(live.Text, p.at.position(), false); err != nil {
		return err
	}
	return live.verify()
}
