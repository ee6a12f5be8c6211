//go:build unix && !linux && !darwin && !freebsd

package osfile

func (handle) birth() Birth { return Birth{} }
