package shell

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/internal/comm"
	"github.com/gopherscope/gopherscope/kernel"
	"github.com/gopherscope/gopherscope/kernel/internal/capture"
)

// Call runs f between cells. The text of its error has the traceback.
func (s *Shell) Call(ctx context.Context, f func()) error {
	s.calling.Lock()
	defer s.calling.Unlock()
	s.outbox.mute(true) // no cell is there to show anything
	defer s.outbox.mute(false)
	err := s.session.Call(ctx, f)
	if failure := (*kernel.Error)(nil); errors.As(err, &failure) && len(failure.Traceback) > 0 {
		return fmt.Errorf("%w\n%s", err, strings.Join(failure.Traceback, "\n"))
	}
	return err
}

// Capture runs f, and returns the start of what was printed meanwhile instead of showing it.
func (s *Shell) Capture(f func()) (text string) {
	var printed strings.Builder
	s.streams.Sync()
	restore, returned := s.outbox.divert(&printed), false
	defer func() {
		s.streams.Sync()
		restore()
		if text = printed.String(); !returned {
			s.print(capture.Stdout, text) // it may explain the panic
		}
	}()
	f()
	returned = true
	return ""
}

// marks runs a %marks line.
func marks(arg string) error {
	name, text, _ := strings.Cut(arg, " ")
	if name == "" {
		return errors.New("want a name, and then the marks that a viewer has written")
	}
	comm.StoreMarks(name, strings.TrimSpace(text))
	return nil
}

func (s *Shell) warnOfUnusedMarks() {
	for _, name := range slices.Sorted(slices.Values(comm.UnusedMarks())) {
		s.warn(fmt.Sprintf("nothing in this cell takes the marks %q; rename their %%marks line, or delete it", name))
	}
}
