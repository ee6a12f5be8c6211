package field

// Names returns the names that the Finder looks for, in the order of its Values.
func (f *Finder) Names() []string { return f.names }
