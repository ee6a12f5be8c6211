package osfile

import "golang.org/x/sys/windows"

// birth matters on FAT. On NTFS a file's index already counts the reuses of its record, and the
// creation time would only mislead: a program may set it, as some loggers do.
func (h handle) birth() Birth {
	raw := windows.Handle(h.file.Fd())
	var system [windows.MAX_PATH + 1]uint16
	err := windows.GetVolumeInformationByHandle(raw, nil, 0, nil, nil, nil, &system[0], uint32(len(system)))
	if err == nil && windows.UTF16ToString(system[:]) == "NTFS" {
		return Birth{}
	}
	var info windows.ByHandleFileInformation
	err = windows.GetFileInformationByHandle(raw, &info)
	if err != nil || info.CreationTime == (windows.Filetime{}) {
		return Birth{}
	}
	return Birth{BirthNS: info.CreationTime.Nanoseconds()}
}
