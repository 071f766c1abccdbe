package shell

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gopherscope/gopherscope/kernel"
)

// transfer runs %save or %load, and names what it has left out.
func (c cell) transfer(magic, path string) (err error) {
	if path == "" {
		return errors.New("want the name of a file, such as work.npz")
	}
	var t kernel.Transfer
	done := "saved"
	if magic == "%save" {
		t, err = c.session.Save(c.ctx, expandHome(path))
	} else {
		done = "loaded"
		t, err = c.session.Load(c.ctx, expandHome(path), c.number)
	}
	for _, reason := range t.Left {
		c.warn(fmt.Sprintf("not %s: %s", done, reason))
	}
	switch {
	case c.ctx.Err() != nil && err != nil:
		return c.interrupted()
	case err != nil:
		return err
	case len(t.Done) == 0:
		return errors.New("no variable could be " + done)
	}
	c.printf("%s %s\n", done, strings.Join(t.Done, ", "))
	return nil
}
