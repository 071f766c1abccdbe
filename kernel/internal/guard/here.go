package guard

// Here returns the innermost line of a cell that the calling goroutine has reached, as a fmt.Stringer, or nil.
func Here() any {
	if g := current(); g != nil {
		for f := g.top; f != nil; f = f.parent {
			if f.site != nil && f.site.Position.Text != nil && !f.site.Position.Text.Hidden {
				return &f.site.Position
			}
		}
	}
	return nil
}
