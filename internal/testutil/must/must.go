// Package must is test support: it stops a test at an error that the test is not about.
package must

import (
	"os"
	"runtime"
	"testing"
)

// OK fails the test at once if err is not nil.
func OK(t testing.TB, err error) {
	if err != nil {
		t.Helper()
		t.Fatal(err)
	}
}

// Get returns value, and panics if err is not nil.
func Get[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Symlink makes a symbolic link. On Windows it skips the test if that cannot be done: a user may lack
// the right, and Wine reports success without making one.
func Symlink(t testing.TB, target, link string) {
	t.Helper()
	err := os.Symlink(target, link)
	if err == nil {
		_, err = os.Readlink(link)
	}
	if err != nil && runtime.GOOS == "windows" {
		t.Skip("links cannot be made here:", err)
	}
	OK(t, err)
}
