package model

import (
	"sync"

	"linkfold/internal/link"
)

// Link is a link of the core, tied to the others of its list, so that a field with a resolver loads for all of them
// at once and not for each row.
type Link struct {
	*link.Link
	list  *list
	index int
}

type list struct {
	links []*link.Link
	// loads holds a func() ([]Value, error) for each distinct request.
	loads sync.Map
}

// Node is the schema's interface of that name.
type Node interface{ ID() string }

// IsEntity marks Link as an entity of Apollo Federation.
func (Link) IsEntity() {}

// NewLinks returns the links as one list. The result has a nil for each nil in links.
func NewLinks(links ...*link.Link) []*Link {
	shared := &list{links: make([]*link.Link, 0, len(links))}
	result := make([]*Link, len(links))
	for i, l := range links {
		if l != nil {
			result[i] = &Link{Link: l, list: shared, index: len(shared.links)}
			shared.links = append(shared.links, l)
		}
	}
	return result
}

// Load returns a value of l. For each request, the first link of a list to ask calls fetch, which returns one value
// for each link. Requests for different kinds of value must differ in type.
func Load[Request comparable, Value any](
	l *Link, request Request, fetch func([]*link.Link) ([]Value, error),
) (Value, error) {
	load := sync.OnceValues(func() ([]Value, error) { return fetch(l.list.links) })
	shared, _ := l.list.loads.LoadOrStore(request, load)
	values, err := shared.(func() ([]Value, error))()
	if err != nil {
		var none Value
		return none, err
	}
	return values[l.index], nil
}
