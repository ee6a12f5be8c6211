//go:build !amd64

package scan

const hasClassKernel = false

func markClassesVector(*Nibbles, []byte, *byte, *byte) { panic("scan: no vector kernel") }
