// Package render turns the results of searches and reads into the structs that tools encode as JSON,
// with lines as NUMBER|text rows. It also measures that JSON, so that packages engine and read can
// keep to a budget without knowing the format.
package render
