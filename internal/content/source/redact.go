package source

import "github.com/rapidread/rapidread/internal/content/redact"

// maskSecrets makes all later reads of t go through the rules. Streams and stored copies, which
// other Texts share, lie below the mask and never hold its asterisks.
func (t *Text) maskSecrets() error {
	unmasked := *t
	unmasked.whole = nil
	t.unmasked = &unmasked
	if t.whole == nil {
		t.masked = redact.NewReader(t.unmasked)
		return nil
	}
	return redact.InPlace(t.whole)
}

// Unmasked returns t as it would be without Options.Redact, for comparing it with an index or a
// cursor. The result is closed with t.
func (t *Text) Unmasked() *Text {
	if t.unmasked != nil {
		return t.unmasked
	}
	return t
}
