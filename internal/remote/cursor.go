package remote

import (
	"bytes"
	"encoding/json"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/read/cursor"
)

// A state is what a cursor holds, as JSON in a token of package cursor.
type state struct {
	Query arguments `json:"q"`
	// Now is the time of the first call, from which an age counts back.
	Now int64    `json:"now"`
	At  position `json:"at"`
	// Following marks a cursor of Follow. Seen then counts the entries shortly before At.
	Following bool  `json:"following,omitzero"`
	Seen      int64 `json:"seen,omitzero"`
}

type arguments struct {
	Path          string    `json:"path,omitempty"`
	Terms         []string  `json:"terms,omitempty"`
	Also          []string  `json:"also,omitempty"`
	Without       []string  `json:"without,omitempty"`
	Regex         bool      `json:"regex,omitzero"`
	CaseSensitive bool      `json:"case,omitzero"`
	WholeWord     bool      `json:"word,omitzero"`
	Since         string    `json:"since,omitempty"`
	Until         string    `json:"until,omitempty"`
	Timezone      string    `json:"zone,omitempty"`
	Reverse       bool      `json:"reverse,omitzero"`
	Files         bool      `json:"files,omitzero"`
	Extra         api.Extra `json:"extra"`
}

func argumentsOf(r *api.Request) arguments {
	a := arguments{
		Path: r.Path, Terms: r.Terms, Also: r.Also, Without: r.Without, Regex: r.Regex, CaseSensitive: r.CaseSensitive, WholeWord: r.WholeWord,
		Since: r.Since, Until: r.Until, Timezone: r.Timezone, Reverse: r.Reverse, Files: r.Mode == api.ModeFiles, Extra: r.Extra,
	}
	if a.Path == "." {
		a.Path = ""
	}
	return a
}

func (a *arguments) apply(r *api.Request) {
	r.Path, r.Terms, r.Also, r.Without, r.Extra = a.Path, a.Terms, a.Also, a.Without, a.Extra
	r.Regex, r.CaseSensitive, r.WholeWord, r.Reverse = a.Regex, a.CaseSensitive, a.WholeWord, a.Reverse
	r.Since, r.Until, r.Timezone = a.Since, a.Until, a.Timezone
	if a.Files {
		r.Mode = api.ModeFiles
	}
}

func encode[T state | arguments](value *T) []byte {
	encoded, _ := json.Marshal(value) // it has only strings, numbers and flags
	return encoded
}

func (s *state) cursor() string {
	w := cursor.NewWriter(cursor.Remote)
	w.String(string(encode(s)))
	return w.Token()
}

func isCursor(token string) bool {
	if token == "" {
		return false
	}
	_, err := cursor.NewReader(token, cursor.Remote)
	return err == nil
}

// resume returns the state of a new search, or that of the request's cursor, whose arguments it
// then puts in the request.
func resume(req *api.Request, following bool) (*state, error) {
	given := argumentsOf(req)
	if req.Cursor == "" {
		return &state{Query: given, Now: time.Now().UnixNano(), Following: following}, nil
	}
	token, err := cursor.NewReader(req.Cursor, cursor.Remote)
	if err != nil {
		return nil, err
	}
	s := new(state)
	token.Require(json.Unmarshal([]byte(token.String()), s) == nil)
	if err := token.Err(); err != nil {
		return nil, err
	}
	var merged arguments
	given.Extra.Plain = false // a default of the tools, which the cursor may have turned off
	if json.Unmarshal(encode(&s.Query), &merged) != nil || json.Unmarshal(encode(&given), &merged) != nil ||
		!bytes.Equal(encode(&merged), encode(&s.Query)) || s.Following != following {
		return nil, fault.New(fault.CursorDecode, "the cursor belongs to another tool, or to other arguments; give it alone to go on, or leave it out to start anew")
	}
	s.Query.apply(req)
	req.Cursor = ""
	return s, nil
}
