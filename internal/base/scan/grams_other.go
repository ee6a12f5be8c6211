//go:build !amd64 && !arm64

package scan

func addGramsVector(*Signature, []byte) int { return 0 }
