package engine

import (
	"context"

	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/engine/pipeline"
)

// OpenScope is for a caller that runs a collector of its own over all that req selects. The scope
// must be closed.
func (e *Engine) OpenScope(ctx context.Context, req api.Request) (*pipeline.Scope, error) {
	return e.openUnpaged(ctx, req)
}
