package link

import "time"

// Notice names an event that somebody else caused, and of which the link's owner is to be told.
type Notice struct {
	Key
	// Version is that of the Event.
	Version int
	// OwnerID is the owner after the event.
	OwnerID int64
	At      time.Time
}

// notify adds a Notice if an event gives the link to somebody, or is a colleague's edit of a link that was shared.
func (w *Write) notify(before, after *Link, event Event) {
	isNews := before.Owner.ID != after.Owner.ID || (before.Sharing.IsShared() && event.Action == Edited)
	if isNews && event.User.ID != after.Owner.ID {
		notice := Notice{Key: after.Key, Version: after.Version, OwnerID: after.Owner.ID, At: event.At}
		w.AddNotices = append(w.AddNotices, notice)
	}
}
