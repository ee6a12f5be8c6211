package osfile

import "golang.org/x/sys/windows"

// birth matters on FAT. On NTFS a file's index already counts the reuses of its record.
func (h handle) birth() Birth {
	var info windows.ByHandleFileInformation
	err := windows.GetFileInformationByHandle(windows.Handle(h.file.Fd()), &info)
	if err != nil || info.CreationTime == (windows.Filetime{}) {
		return Birth{}
	}
	return Birth{BirthNS: info.CreationTime.Nanoseconds()}
}
