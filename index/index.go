// Package index is the public face of package store.
package index

import "github.com/rapidread/rapidread/internal/store"

// The released types.
type (
	Options = store.Options
	Status  = store.Status
	Store   = store.Store
)

// ErrInvalid is matched by the error of Verify.
var ErrInvalid = store.ErrInvalid

// Open returns a Store, which must be closed.
func Open(opt Options) (*Store, error) { return store.Open(opt) }
