package store

import (
	"io/fs"

	"golang.org/x/sys/windows"
)

// private reports whether a directory belongs to this user.
func private(dir string, _ fs.FileInfo) bool {
	descriptor, err := windows.GetNamedSecurityInfo(dir, windows.SE_FILE_OBJECT, windows.OWNER_SECURITY_INFORMATION)
	if err != nil {
		return false
	}
	owner, _, err := descriptor.Owner()
	if err != nil {
		return false
	}
	// What an elevated process creates is owned by the administrators' group, not by its user.
	member, err := windows.Token(0).IsMember(owner)
	return err == nil && member
}
