package web

import "linkfold/internal/link"

// examplePath is the path with which a link's page shows what becomes of a visitor's.
const examplePath = "/some/page"

// ExampleAddress is the short link with a path after it.
func (l linkView) ExampleAddress() string { return l.Name() + examplePath }

// ExampleDestination is where ExampleAddress leads. It is empty if the destination is hidden.
func (l linkView) ExampleDestination() string {
	if l.DestinationHidden {
		return ""
	}
	return l.DestinationFor(examplePath)
}

// PlainDestination is where the short link leads with no path after it, and so has no placeholders left.
func (l linkView) PlainDestination() string {
	if l.ForwardPath {
		return l.DestinationFor("")
	}
	return l.URL
}

// forwardPath is the button that takes up the offer to fill a destination's placeholders.
func (d *dashboard) forwardPath(r *request) error {
	patch := link.PatchOf(link.Draft{Switches: link.Switches{ForwardPath: true}})
	_, err := d.Links.Update(r.Context(), r.Actor, r.Link.Key, patch)
	return r.finish(err, r.Link.Path(), "/"+r.Link.Code+" now forwards paths")
}
