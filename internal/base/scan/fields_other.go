//go:build !amd64

package scan

// With hasFieldKernels false, nothing calls the functions below.
const hasFieldKernels = false

const noFieldKernels = "scan: no field kernels on this architecture"

func jsonMarksVector(*JSONMarks, []byte) int       { panic(noFieldKernels) }
func signsVector(*Signs, []byte) int               { panic(noFieldKernels) }
func skeletonVector(*Skeleton, []byte, *Gaps) bool { panic(noFieldKernels) }
func newlinesVector(*Newlines, []byte) int         { panic(noFieldKernels) }

func skipHeadsVector(*Heads, []byte, int, []uint16, *Words) int { panic(noFieldKernels) }
