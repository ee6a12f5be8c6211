//go:build !unix

package transport

import "io"

// readerGone cannot tell on this system, where only the next write shows that the client has left.
func readerGone(io.Writer) bool { return false }
