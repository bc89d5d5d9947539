package model

import (
	"sync"

	"linkfold/internal/link"
)

// Siblings ties a Link to the others of its list, so that a field with a resolver loads for all
// of them at once and not for each row.
type Siblings struct {
	list  *list
	index int
}

type list struct {
	links []*link.Link
	// loads holds a func() ([]V, error) for each distinct request.
	loads sync.Map
}

// SiblingsOf returns the Siblings of links[0]. At gives those of the rest.
func SiblingsOf(links []*link.Link) Siblings { return Siblings{list: &list{links: links}} }

// At moves to another link of the same list.
func (s Siblings) At(index int) Siblings { return Siblings{list: s.list, index: index} }

// Load returns this link's value. For each request, the first sibling to ask calls fetch, which
// returns one value for each link. Requests for different kinds of value must differ in type.
func Load[Request comparable, Value any](s Siblings, request Request, fetch func([]*link.Link) ([]Value, error)) (Value, error) {
	shared, _ := s.list.loads.LoadOrStore(request, sync.OnceValues(func() ([]Value, error) { return fetch(s.list.links) }))
	values, err := shared.(func() ([]Value, error))()
	if err != nil {
		var none Value
		return none, err
	}
	return values[s.index], nil
}
