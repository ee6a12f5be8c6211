package tools

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/mcp/render"
)

const (
	// leastBudget is the smallest budget with which a result that is too long is tried again.
	leastBudget = 128
	// messageBytes is enough for any message that doesn't echo an absurd argument.
	messageBytes = 4096
	// pooledBytes is the largest buffer worth keeping.
	pooledBytes = 256 << 10

	okMember = `"ok":true,`
)

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// encode returns an object's JSON, with lead before its members.
func encode[R any](lead string, object R) (string, error) {
	b := buffers.Get().(*bytes.Buffer)
	defer func() {
		if b.Cap() <= pooledBytes {
			buffers.Put(b)
		}
	}()
	b.Reset()
	encoder := json.NewEncoder(b)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(object); err != nil {
		return "", err
	}
	return "{" + lead + string(b.Bytes()[len("{"):b.Len()-len("\n")]), nil
}

// runWithinLimit runs a tool and encodes its result within MaxResponseBytes. Each tool aims at c.budget, which
// nearly always suffices. If the JSON is still too long, as with one line full of escapes, the tool
// runs again with half the budget.
func runWithinLimit[R any](c *call, produce func() (R, error)) (string, error) {
	for {
		result, err := produce()
		if err != nil {
			return "", err
		}
		text, err := encode(okMember, result)
		if err != nil || len(text) <= c.opt.MaxResponseBytes {
			return text, err
		}
		if c.budget /= 2; c.budget < leastBudget {
			return "", fault.New(fault.TooLarge, "even the smallest result takes %d bytes, and --max-response-bytes is %d; shorten the query or path, or raise that flag",
				len(text), c.opt.MaxResponseBytes)
		}
	}
}

// room returns the budget that is left for a result's items, once its fixed fields, which take
// fields bytes, and the texts that it echoes are subtracted.
func (c *call) room(fields int, texts ...string) int {
	for _, s := range texts {
		fields += render.JSONLen([]byte(s))
	}
	return max(c.budget-len(okMember)-fields, 1)
}

// shorten cuts the middle out of s until it takes at most most bytes as JSON, since a message
// begins with its cause and ends with its remedy.
func shorten(s string, most int) string {
	short := s
	for keep := min(most, len(s)) / 2; render.JSONLen([]byte(short)) > most && keep > 0; keep = keep * 7 / 8 {
		short = strings.ToValidUTF8(s[:keep]+"…"+s[len(s)-keep:], "")
	}
	return short
}

type failure struct {
	Error   string     `json:"error"`
	Hint    fault.Hint `json:"reason_hint"`
	Message string     `json:"message"`
	Context struct {
		Tool string `json:"tool"`
		Path string `json:"path,omitempty"`
		*change
		*pastEnd
	} `json:"context"`
}

type pastEnd struct {
	Offset int64 `json:"offset"`
	Size   int64 `json:"size"`
}

type change struct {
	ExpectedSize    int64 `json:"expected_size"`
	ActualSize      int64 `json:"actual_size"`
	ExpectedMtimeNS int64 `json:"expected_mtime_ns"`
	ActualMtimeNS   int64 `json:"actual_mtime_ns"`
}

// failureFields bounds all of a failure but its message and path.
const failureFields = 330

func failureText(request Call, err error, budget int) string {
	f := failure{Hint: fault.ReadFailed, Message: err.Error()}
	f.Context.Tool = request.Name
	switch known, ok := errors.AsType[*fault.Error](err); {
	case ok:
		f.Hint = known.Hint
		if f.Hint == fault.Missing || f.Hint == fault.NotFile || f.Hint == fault.FileChanged {
			f.Context.Path = shorten(cmp.Or(gjson.Get(request.Arguments, "path").Str, known.Path), min(budget/4, messageBytes))
		}
		f.Context.pastEnd = (*pastEnd)(known.PastEnd)
		if c := known.Change; c != nil {
			f.Context.change = &change{c.ExpectedSize, c.ActualSize, c.ExpectedMtimeNS, c.ActualMtimeNS}
		}
	case errors.Is(err, context.Canceled):
		f.Message = "the call was cancelled before it finished; repeat it if its result is still wanted"
	default:
		f.Message += "; try the call again"
	}
	f.Error, f.Message = f.Hint.Kind(), shorten(f.Message, min(budget-failureFields-render.JSONLen([]byte(f.Context.Path)), messageBytes))
	text, _ := encode(`"ok":false,`, f) // strings and integers always encode
	return text
}
