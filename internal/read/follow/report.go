package follow

// A loss is a set of reasons why lines may be missing.
type loss uint8

const (
	vanished loss = 1 << iota
	truncated
	missingFile
	unreadableFile
)

var lossNotices = [...]string{
	"The file last read was truncated, replaced or removed, so its last lines may be lost.",
	"The file was copied and truncated; lines written in between may be lost.",
	"A rotated file is missing, so its lines may be lost.",
	"A rotated file is unreadable or damaged, so some of its lines may be lost.",
}

// ReportBytes bounds what one Read adds to a result: all the notices, and the token's growth.
const ReportBytes = 400

// A Report is what a Read found beside lines.
type Report struct {
	MtimeNS int64 // of the live file, if there is one
	HasMore bool
	Rotated bool
	losses  loss
	// Entries were judged by their level, and one of them had any.
	levelAsked, levelled bool
}

// Notices says why lines may have been lost, if any may, or why none was selected.
func (r Report) Notices() (notices []string) {
	for i, notice := range lossNotices {
		if r.losses&(1<<i) != 0 {
			notices = append(notices, notice)
		}
	}
	if r.levelAsked && !r.levelled && len(notices) == 0 {
		notices = append(notices, "None of the new entries has a level, so level selects none.")
	}
	return notices
}

func (r *Report) rotation(l loss) { r.Rotated, r.losses = true, r.losses|l }
