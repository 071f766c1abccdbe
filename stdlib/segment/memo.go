package segment

// A memo keeps results by all that they depend on, so that what it gives back is what would be made afresh.
type memo struct {
	round   int
	entries map[any]entry
}

type entry struct {
	value interface{ Free() }
	round int // in which it was last wanted
}

// recall returns what is kept under a key, or else keeps what build makes.
func recall[T interface{ Free() }](m *memo, key any, build func() T) T {
	value, ok := m.entries[key].value.(T)
	if !ok {
		value = build()
	}
	if m.entries == nil {
		m.entries = map[any]entry{}
	}
	m.entries[key] = entry{value, m.round}
	return value
}

// forget frees what has not been wanted since a round.
func (m *memo) forget(since int) {
	for key, e := range m.entries {
		if e.round < since {
			e.value.Free()
			delete(m.entries, key)
		}
	}
}
