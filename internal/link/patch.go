package link

import "slices"

// Patch is an edit. A create is a Patch of all options of an empty link, so both pass the same checks.
type Patch struct {
	// Values holds the new values. Of a Draft, an edit can take only the options, OwnerID, AddTags and
	// RemoveTags.
	Values Draft
	// Fields names the options to take from Values, where a zero value clears one. The others stay as they are.
	Fields []Field
	// IfVersion is the link's Version when the caller read it, for an edit that was worked out from what it read.
	// The edit is refused if the link has changed since.
	IfVersion *int
	// putsBack marks a destination that the link had before, which may be a short link.
	putsBack bool
}

// PatchOf returns the edit that sets the options for which values has a value, and clears those of cleared.
func PatchOf(values Draft, cleared ...Field) Patch {
	patch := Patch{Values: values}
	for _, o := range options {
		if o.isSet(&values) || slices.Contains(cleared, o.field) {
			patch.Fields = append(patch.Fields, o.field)
		}
	}
	return patch
}
