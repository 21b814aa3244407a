package suggest

import (
	"slices"
	"sync"
)

// Names collects the names that a later hint may suggest. It is safe for concurrent use, and takes no lock for a name that it has.
type Names struct{ names sync.Map }

// Add adds a name.
func (s *Names) Add(name string) {
	if _, has := s.names.Load(name); !has {
		s.names.Store(name, struct{}{})
	}
}

// Sorted returns the names in order.
func (s *Names) Sorted() (names []string) {
	for name := range s.names.Range {
		names = append(names, name.(string))
	}
	slices.Sort(names)
	return names
}
