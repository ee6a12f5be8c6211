//go:build !linux

package osfile

// StartWriteback does nothing on this system, where a write through a mapping is seen only once
// the writer flushes it.
func (*File) StartWriteback() {}
