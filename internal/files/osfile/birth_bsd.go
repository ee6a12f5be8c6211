//go:build darwin || freebsd

package osfile

import "golang.org/x/sys/unix"

func (h handle) birth() Birth {
	var st unix.Stat_t
	if err := unix.Fstat(h.fd, &st); err != nil {
		return Birth{}
	}
	if st.Btim.Sec <= 0 { // the file system keeps none
		return Birth{Generation: uint32(st.Gen)} //nolint:unconvert // Gen's type varies by system
	}
	return Birth{BirthNS: st.Btim.Nano()}
}
