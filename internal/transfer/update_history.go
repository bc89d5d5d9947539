package transfer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/fault"
	"linkfold/internal/link"
)

const overwriteAdvice = "To overwrite that, empty the row's version."

// respectLaterEdits keeps a file from undoing what happened to its links after they were exported.
func (im *importRun) respectLaterEdits(ctx context.Context, edits []*rowEdit) error {
	var stale []*rowEdit
	var links []*link.Link
	depth := 0
	for _, e := range edits {
		if len(e.wishes) == 0 || e.row.value(version) == "" {
			continue
		}
		if behind := e.Link.Version - e.exportedVersion(); behind > 0 {
			stale, links, depth = append(stale, e), append(links, e.Link), max(depth, behind)
		}
	}
	if len(stale) == 0 {
		return nil
	}
	histories, err := im.Links.History(ctx, im.actor, links, min(depth, link.MaxHistory))
	if err != nil {
		return err
	}
	for i, e := range stale {
		exported := e.exportedVersion()
		later := slices.DeleteFunc(histories[i], func(event link.Event) bool { return event.Version <= exported })
		e.merge(later, im.actor.User)
	}
	return nil
}

func (e *rowEdit) exportedVersion() int { return int(e.row.count(version)) }

// merge drops the wishes of cells that only repeat what the link had, and refuses the row if a cell and a later event
// both changed the same field. The importer's own imports refuse nothing, so a file can be corrected and used again.
func (e *rowEdit) merge(later []link.Event, importer account.User) {
	if reason := e.whyUnknown(later); reason != "" {
		e.refuse(reason + ", so the import cannot tell which cells you changed. " + overwriteAdvice)
		return
	}
	e.wishes = slices.DeleteFunc(e.wishes, func(w wish) bool {
		last, earlier := pastOf(w.field, later)
		if len(earlier) == 0 {
			return false
		}
		exported := earlier[len(earlier)-1]
		isOwn := last.Door == account.DoorImport && last.User.ID == importer.ID
		if isOwn {
			earlier = []string{exported}
		}
		changed := fmt.Sprintf("%s changed the %s on %s, after the export",
			authorOf(last), strings.ToLower(labelOf(w.field)), last.At.In(e.row.zone).Format(time.DateOnly))
		switch {
		case exported == e.current(w.field) && w.field != link.FieldPassword:
			return false // It has been changed back.
		case slices.ContainsFunc(earlier, func(value string) bool { return w.compare(value) != different }):
			e.row.addNote(changed + ". The row has the earlier value, so that change stays. " + overwriteAdvice)
		case isOwn:
			return false
		default:
			e.refuse(changed + ", and the row changes it too. " + overwriteAdvice)
		}
		return true
	})
}

// whyUnknown says why the events since the export do not tell what the link was then, if so.
func (e *rowEdit) whyUnknown(later []link.Event) string {
	// A colleague is not told what was changed while a link was private or protected.
	hidesChanges := slices.ContainsFunc(
		[]link.Field{link.FieldSharing, link.FieldPassword, link.FieldMaxClicks, link.FieldActiveFrom},
		func(f link.Field) bool {
			_, earlier := pastOf(f, later)
			return len(earlier) > 0
		})
	switch {
	case e.exportedVersion() < e.Link.FirstVersion:
		return "The exported link was deleted and another has taken its name"
	case e.Link.Version-e.exportedVersion() > link.MaxHistory:
		return "The link was changed too often after the export"
	case hidesChanges && !e.Link.CanManage:
		return "The link's sharing or protection was changed after the export"
	}
	return ""
}

// pastOf returns the latest of the events that changed a field, and the values that they replaced, newest first.
func pastOf(f link.Field, events []link.Event) (last link.Event, earlier []string) {
	for _, event := range events {
		known := len(earlier)
		for _, change := range event.Changes {
			if link.Field(change.Field) == f {
				earlier = append(earlier, cmp.Or(change.WholeFrom, change.From))
			}
		}
		movesLink := slices.Contains([]link.Action{link.ArchivedLink, link.TakenDown, link.Restored}, event.Action)
		if f == statusField && movesLink {
			earlier = append(earlier, archiveText(event.Action == link.Restored))
		}
		if known == 0 && len(earlier) > 0 {
			last = event
		}
	}
	return last, earlier
}

func authorOf(event link.Event) string {
	if event.User.Name == "" {
		return "Linkfold"
	}
	return fault.Quote(event.User.Name)
}

// labelOf names a field for people.
func labelOf(f link.Field) string {
	return cmp.Or(f.Label(), strings.ToUpper(string(f[:1]))+string(f[1:]))
}
