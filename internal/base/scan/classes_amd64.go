package scan

const hasClassKernel = true

//go:noescape
func markClassesVector(n *Nibbles, text []byte, inSet, inSubset *byte)
