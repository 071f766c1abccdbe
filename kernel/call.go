package kernel

import (
	"context"

	"github.com/gopherscope/gopherscope/gpu/core"
)

// Call runs f, which may call the notebook's functions, as it would a cell: in its turn, and until ctx is cancelled.
// Those functions see ctx through their own. A non-nil error is an [*Error].
func (s *Session) Call(ctx context.Context, f func()) error {
	s.running.Lock()
	defer s.running.Unlock()
	defer core.Tidy()
	failure := s.guard.Run(ctx, func() {
		asked := core.Asked()
		if f(); core.Asked() != asked {
			s.settle(nil)
		}
	})
	if failure == nil {
		return nil
	}
	core.Abandon()
	failed := runError(failure, s.describe(failure.Value))
	s.explainMemory(failed)
	return failed
}
