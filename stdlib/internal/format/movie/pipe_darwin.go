package movie

// widenPipe does nothing, since macOS sizes its pipes itself.
func widenPipe(any) {}
