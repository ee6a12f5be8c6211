// Package render turns the core's results into what tools return, and measures them for a budget.
// It alone knows what a result takes as JSON, and that a line is shown as NUMBER|text.
package render
