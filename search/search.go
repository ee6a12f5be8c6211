// Package search is the public face of package engine.
package search

import (
	"github.com/rapidread/rapidread/index"
	"github.com/rapidread/rapidread/internal/engine"
	"github.com/rapidread/rapidread/internal/store"
	"github.com/rapidread/rapidread/pager"
)

// The released types.
type (
	Bucket         = engine.Bucket
	Engine         = engine.Engine
	FileCount      = engine.FileCount
	Line           = engine.Line
	Match          = engine.Match
	Mode           = engine.Mode
	Order          = engine.Order
	Overview       = engine.Overview
	Pattern        = engine.Pattern
	Reason         = engine.Reason
	Report         = engine.Report
	Request        = engine.Request
	Result         = engine.Result
	Skip           = engine.Skip
	Stats          = engine.Stats
	Summary        = engine.Summary
	SummaryOptions = engine.SummaryOptions
	Value          = engine.Value
)

// The modes and orders.
const (
	ModeLines = engine.ModeLines
	ModeFiles = engine.ModeFiles
	ModeCount = engine.ModeCount
	OrderPath = engine.OrderPath
	OrderTime = engine.OrderTime
)

// Options configure an Engine.
type Options struct {
	Index *index.Store
	Pager *pager.Pager
	Watch bool
}

// New returns an Engine, which must be closed.
func New(opt Options) (*Engine, error) {
	return engine.New(engine.Options{Index: store.Unwrap(opt.Index), Pager: opt.Pager, Watch: opt.Watch})
}
