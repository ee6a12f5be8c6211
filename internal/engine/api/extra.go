package api

// Extra holds the arguments of a search that have no place of their own in a cursor. A cursor
// carries them as JSON, so an argument is added by adding a field here. Its tag must have omitzero
// or omitempty, and may never change once it is released.
type Extra struct{}
