package plain

// PieceMarkers lets an index that knows only the stored text find where a line may have been split:
// every partial Frame, with its line end, holds one of them.
var PieceMarkers = []string{
	" stdout P ", " stdout P\n", " stdout P\r", " stderr P ", " stderr P\n", " stderr P\r",
	dockerStream + "std", `", "stream": "std`,
}
