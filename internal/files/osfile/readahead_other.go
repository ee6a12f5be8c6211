//go:build !linux

package osfile

// WillScan does nothing on this system, which reads ahead by its own rules.
func (*File) WillScan() {}
