package tree

import "github.com/rapidread/rapidread/internal/files/osfile"

func stampOfUnreadable(path string) osfile.Stamp {
	stamp, _ := osfile.StampAt(path)
	return stamp
}
