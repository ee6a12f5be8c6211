package search

// A Baseline names the entries to compare a request's with: those of another range of time, of
// other files, or both, under the same filters. The zero Baseline asks for no comparison.
type Baseline struct {
	// Earlier is "previous", for as long a range just before the request's Since, or an age such
	// as "1d", for the same range that much earlier.
	Earlier string
	// Since and Until give any other range.
	Since, Until string
	// Path is another file or directory.
	Path string
}
