package web

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"linkfold/internal/account"
	"linkfold/internal/link"
)

// bulkAction is something that can be done to the selected links.
type bulkAction struct {
	// Name is its place in an address. Label and Icon are those of its button in the list.
	Name, Label, Icon string
	// Verb and Past stand before a number of links, in the question and in the result.
	Verb, Past string
	// Note says what follows from it.
	Note  string
	Needs right
	// Final marks an action that its doer cannot undo. It runs only on the number of links that they agreed to.
	Final bool
}

func bulkActions() []bulkAction {
	return []bulkAction{
		{Name: "add-tags", Label: "Add tags", Icon: "tag", Verb: "Add tags to", Past: "Added tags to",
			Needs: rightToEdit, Note: "Each link keeps the tags that it has."},
		{Name: "remove-tags", Label: "Remove tags", Icon: "tag", Verb: "Remove tags from", Past: "Removed tags from",
			Needs: rightToEdit, Note: "Each link keeps its other tags."},
		{Name: "set-expiry", Label: "Set an expiry", Icon: "clock", Verb: "Set the expiry of", Past: "Set the expiry of",
			Needs: rightToManage, Note: "It takes the place of any expiry that a link has."},
		{Name: "clear-expiry", Label: "Clear the expiry", Icon: "clock", Verb: "Clear the expiry of",
			Past: "Cleared the expiry of", Needs: rightToManage, Note: "An archived link stays archived."},
		{Name: "share", Label: "Change sharing", Icon: "users", Verb: "Change the sharing of",
			Past: "Changed the sharing of", Needs: rightToManage, Note: "Visitors notice no difference."},
		{Name: "qr", Label: "QR codes", Icon: "qr", Verb: "Download the QR codes of",
			Needs: rightToSee, Note: "You get one ZIP file, with a picture for each link."},
		{Name: "archive", Label: "Archive", Icon: "archive", Verb: "Archive", Past: "Archived", Needs: rightToManage,
			Note: "An archived link no longer redirects. It keeps its statistics, and you can restore it."},
		{Name: "restore", Label: "Restore", Icon: "restore", Verb: "Restore", Past: "Restored", Needs: rightToManage,
			Note: "A restored link redirects again. An expiry that has passed is cleared."},
		{Name: "give", Label: "Give away", Icon: "give", Verb: "Give away", Past: "Gave away", Needs: rightToManage,
			Final: true, Note: "Each link keeps its address, statistics and sharing. " +
				"Only its new owner, an editor or an admin can give it back."},
		{Name: "delete", Label: "Delete", Icon: "trash", Verb: "Delete", Past: "Deleted", Needs: rightToManage,
			Final: true, Note: "A deleted link’s destination, history and statistics are erased for good, " +
				"and it stops working wherever it is printed. Archive what you may want back."},
	}
}

func bulkActionNamed(name string) (bulkAction, error) {
	for _, action := range bulkActions() {
		if action.Name == name {
			return action, nil
		}
	}
	return bulkAction{}, noSuchPage()
}

// barActions is the actions of the list's bar: those in view, and those in its menu.
type barActions struct{ First, More []bulkAction }

// BarActions puts Restore in the place of Archive where the list shows links that have ended.
func (p *linksPage) BarActions() barActions {
	first := []string{"add-tags", "qr", "archive"}
	if p.filter.Status == link.Archived || p.filter.Status == link.Expired {
		first = []string{"add-tags", "qr", "restore"}
	}
	var bar barActions
	for _, action := range bulkActions() {
		if slices.Contains(first, action.Name) {
			bar.First = append(bar.First, action)
		} else {
			bar.More = append(bar.More, action)
		}
	}
	return bar
}

// bulkChange reads an action's fields. The result is of use only if the form is still valid.
func (d *dashboard) bulkChange(r *request, action string, f *form) link.BulkChange {
	switch action {
	case "archive":
		return d.Links.ArchiveMany
	case "delete":
		return d.Links.DeleteMany
	case "restore":
		return func(ctx context.Context, actor account.Actor, keys []link.Key) ([]link.Result, error) {
			return d.Links.RestoreMany(ctx, actor, keys, link.Patch{})
		}
	default:
		return d.Links.Patching(bulkPatch(r, action, f))
	}
}

func bulkPatch(r *request, action string, f *form) link.Patch {
	var (
		values link.Draft
		field  link.Field
	)
	switch action {
	case "add-tags":
		field, values.AddTags = link.FieldAddTags, f.someTags("tags")
	case "remove-tags":
		field, values.RemoveTags = link.FieldRemoveTags, f.someTags("tags")
	case "set-expiry":
		f.require("expiresAt", "Enter a date and a time.")
		field, values.ExpiresAt = link.FieldExpiresAt, f.dateTime("expiresAt", r.Zone)
	case "clear-expiry":
		field = link.FieldExpiresAt
	case "share":
		f.require("sharing", "Choose one of the ways to share.")
		field, values.Sharing = link.FieldSharing, f.sharingLevel("sharing")
	case "give":
		field = link.FieldOwner
		values.OwnerID, _ = strconv.ParseInt(f.Get("ownerId"), 10, 64) // The core refuses the zero of a non-number.
	}
	return link.Patch{Values: values, Fields: []link.Field{field}}
}

// require rejects a field that is empty, or was not sent.
func (f *form) require(name, message string) {
	f.declare(name)
	if f.text(name) == "" {
		f.reject(name, message)
	}
}

// someTags reads a line that must hold at least one tag.
func (f *form) someTags(name string) []string {
	f.declare(name)
	if strings.Trim(f.Get(name), "\", \t") == "" {
		f.reject(name, "Enter at least one tag.")
	}
	return f.tags(name)
}
