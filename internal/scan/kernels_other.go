//go:build !amd64

package scan

const hasVectors = false
