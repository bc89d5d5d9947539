package link

import (
	"slices"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/fault"
	"linkfold/internal/sharing"
)

// Rights are what an actor who can see a link may do with it. A read-only key and a take-down limit that further.
type Rights struct {
	// CanEdit covers the destination, the title and the tags.
	CanEdit bool
	// CanManage covers everything. The owner has it, and so have editors and admins.
	CanManage bool
	// DestinationHidden is set for a colleague while the link is protected. Its URL and Rules then read as empty.
	DestinationHidden bool
}

// VisibleTo reports whether the actor may know of the link.
func (l *Link) VisibleTo(actor account.Actor) bool {
	return l.ManagedBy(actor) || (l.Sharing.IsShared() && actor.MayRead() == nil)
}

// ManagedBy reports whether the link is the actor's own, or the actor reaches all links.
func (l *Link) ManagedBy(actor account.Actor) bool {
	return actor.ReachesAllLinks() || l.Owner.ID == actor.User.ID
}

// rightsOf is all false for a link that the actor cannot see. The store's hiddenCondition must agree with it.
func (l *Link) rightsOf(actor account.Actor, now time.Time) Rights {
	switch {
	case l.ManagedBy(actor):
		return Rights{CanEdit: true, CanManage: true}
	case !l.VisibleTo(actor):
		return Rights{}
	}
	return Rights{
		CanEdit:           l.Sharing == sharing.TeamEdit,
		DestinationHidden: l.hidesDestination(now),
	}
}

func (l *Link) hidesDestination(now time.Time) bool {
	return l.HasPassword() || l.MaxClicks > 0 || now.Before(l.ActiveFrom)
}

// MayChange reports whether the actor may change an option, or with FieldOwner give the link away.
func (r Rights) MayChange(field Field) bool {
	switch field {
	case FieldURL:
		// An edit that changes nothing would confirm a guess at a hidden destination.
		return r.CanEdit && !r.DestinationHidden
	case FieldTitle, FieldTags, FieldAddTags, FieldRemoveTags:
		return r.CanEdit
	default:
		return r.CanManage
	}
}

// limitTo gives the link the actor's Rights, and takes out what the actor may not read. It must not be stored again.
func (l *Link) limitTo(actor account.Actor, now time.Time) {
	l.Rights = l.rightsOf(actor, now)
	if l.DestinationHidden {
		l.URL, l.Rules, l.Digest = "", nil, Digest{}
	}
	if l.HasPassword() && !l.CanManage {
		l.PasswordHash = UnknownPassword
	}
}

// checkChange refuses a change that the actor may not make. fields are those of an edit, or nil for any other change.
func (l *Link) checkChange(actor account.Actor, fields []Field, now time.Time) error {
	rights := l.rightsOf(actor, now)
	refused := slices.IndexFunc(fields, func(field Field) bool { return !rights.MayChange(field) })
	forbid := func(field Field, format string) error {
		return fault.New(fault.Forbidden, string(field), format, fault.Quote(l.Owner.Name))
	}
	switch {
	case !l.VisibleTo(actor):
		return notFound()
	case l.TakenDown && !actor.IsAdmin():
		return fault.New(fault.Forbidden, "", "An admin took this link down, and only an admin can change it.")
	case rights.CanManage:
		return nil
	case !rights.CanEdit:
		return forbid("", "The team can view this link but not change it. Ask its owner, %s.")
	case fields == nil:
		return forbid("", "The team can change this link's destination, title and tags. For more, ask its owner, %s.")
	case refused < 0:
		return nil
	case fields[refused] == FieldURL:
		return forbid(FieldURL, "This link is protected, so the team cannot change its destination. Ask its owner, %s.")
	}
	return forbid(fields[refused], "The team can change this link's destination, title and tags. To change "+
		fault.Quote(fields[refused].Label())+", ask its owner, %s.")
}

// hideEarlierSecrets takes out of a history, newest first, what a colleague could not see at the time: all that was
// changed while the link was private, and its destinations while it was protected.
func (l *Link) hideEarlierSecrets(events []Event, now time.Time) {
	isPrivate, isProtected := false, l.hidesDestination(now)
	for i := range events {
		// A start ends the protection with no event of its own.
		isProtected = isProtected || events[i].At.Before(l.ActiveFrom)
		changes := slices.Clone(events[i].Changes)
		for _, change := range changes {
			switch Field(change.Field) {
			case FieldSharing:
				isPrivate = isPrivate || change.From == sharing.Private.String()
			case FieldPassword, FieldMaxClicks, FieldActiveFrom:
				isProtected = isProtected || change.From != ""
			default:
			}
		}
		events[i].Changes = slices.DeleteFunc(changes, func(change Change) bool {
			field := Field(change.Field)
			if field == FieldURL || field == FieldRules {
				return isPrivate || isProtected
			}
			return isPrivate && field != FieldSharing && change.Field != ownerChange
		})
	}
}
