package store

import (
	"path/filepath"
	"testing"

	"golang.org/x/sys/windows"

	"github.com/rapidread/rapidread/internal/testutil/must"
)

func TestOnlyADirectoryThatNoOtherUserCanChangeIsPrivate(t *testing.T) {
	me := must.Get(windows.GetCurrentProcessToken().GetTokenUser()).User.Sid.String()
	const other = "S-1-5-21-1-2-3-1234"
	for sddl, want := range map[string]bool{
		"O:" + me + "D:(A;OICI;FA;;;" + me + ")(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)": true,
		"O:BAD:(A;;FA;;;BA)(A;OICIIO;GA;;;CO)(A;;0x1200a9;;;BU)":                 true, // users may read
		"O:" + me + "D:(D;;FA;;;" + other + ")(A;;FA;;;" + me + ")":              true,
		"O:" + me + "D:(A;;FA;;;" + me + ")(A;;0x1301bf;;;AU)":                   false, // as below C:\
		"O:" + me + "D:(A;;FA;;;" + me + ")(A;OICIIO;GW;;;WD)":                   false, // its files can be written
		"O:" + me + "D:(A;;WD;;;" + other + ")":                                  false,
		"O:" + me:                                                                false,
		"O:BUD:(A;;FA;;;" + me + ")":                                             false,
		"O:" + other + "D:(A;;FA;;;" + me + ")":                                  false,
	} {
		if got := privateDescriptor(must.Get(windows.SecurityDescriptorFromString(sddl))); got != want {
			t.Errorf("%s: got %t", sddl, got)
		}
	}
}

func TestANewStateDirectoryIsTrusted(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a", stateDirName)
	for range 2 {
		must.OK(t, makePrivate(dir))
		if !trusted(dir) {
			t.Error("it is not")
		}
	}
}
