package scan

import (
	"strings"
	"testing"
)

func TestClassesMarkEveryByte(t *testing.T) {
	const set, subset = "\tAZaz_-.@", "0189"
	classes, text := NewClasses(set, subset), make([]byte, 256)
	for i := range text {
		text[i] = byte(i * 7)
	}
	for _, vector := range []bool{true, false} {
		var inSet, inSubset [32]byte
		restore := SetVectorized(vector)
		classes.Mark(text, inSet[:], inSubset[:])
		restore()
		for i, c := range text {
			gotSet, gotSubset := inSet[i/8]>>(i%8)&1 == 1, inSubset[i/8]>>(i%8)&1 == 1
			if gotSet != (strings.IndexByte(set+subset, c) >= 0) || gotSubset != (strings.IndexByte(subset, c) >= 0) {
				t.Errorf("vector %t: %q is marked %t, %t", vector, c, gotSet, gotSubset)
			}
		}
	}
}
