// Package version says which release a command was built from.
package version

import "runtime/debug"

// Version is stamped by release builds:
//
//	-ldflags "-X github.com/rapidread/rapidread/internal/base/version.Version=v1.2.3"
var Version string

// String returns Version, or else what the Go tool recorded of the module.
func String() string {
	if Version != "" {
		return Version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
