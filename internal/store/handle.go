package store

// A Handle lets the public index.Store hold a Store that the module's other public packages can
// reach and outside programs cannot: index.Store embeds it, and it has no exported method.
type Handle struct{ store *Store }

// Handle returns the Handle of s.
func (s *Store) Handle() Handle { return Handle{s} }

func (h Handle) unwrap() *Store { return h.store }

// Unwrap returns the Store behind an *index.Store, or nil if that is nil.
func Unwrap[T interface{ unwrap() *Store }](public *T) *Store {
	if public == nil {
		return nil
	}
	return (*public).unwrap()
}
