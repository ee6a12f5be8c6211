package osfile

import "golang.org/x/sys/unix"

// getGeneration is FS_IOC_GETVERSION, which differs from FS_IOC_GETFLAGS only in its type letter.
const getGeneration = unix.FS_IOC_GETFLAGS + ('v'-'f')<<8

func (h handle) birth() Birth {
	var st unix.Statx_t
	err := unix.Statx(h.fd, "", unix.AT_EMPTY_PATH, unix.STATX_BTIME, &st)
	if err == nil && st.Mask&unix.STATX_BTIME != 0 {
		return Birth{BirthNS: st.Btime.Sec*1e9 + int64(st.Btime.Nsec)}
	}
	generation, err := unix.IoctlGetInt(h.fd, getGeneration)
	if err != nil {
		return Birth{}
	}
	return Birth{Generation: uint32(generation)}
}
