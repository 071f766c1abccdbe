package cuda

// Narrow adds to the graph that s records the launches that record makes, in blocks of at most so many threads.
// Their kernels must take the size of a block from blockDim.
func (s *Stream) Narrow(threads int, record func(*Stream)) {
	first := len(s.recording.calls)
	record(s)
	for i := first; i < len(s.recording.calls); i++ {
		s.recording.calls[i].threads[0] = min(s.recording.calls[i].threads[0], threads)
	}
}
