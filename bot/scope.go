package bot

import (
	"context"

	"linkfold/bot/grammar"
	"linkfold/bot/view"
	"linkfold/internal/account"
	"linkfold/internal/digest"
	"linkfold/internal/fault"
	"linkfold/internal/link"
	"linkfold/internal/text"
)

// subjectOf returns the links that a command names. With no words, they are the sender's own. A tag or a domain covers
// all the links that the sender manages, as it does in the API.
func (r *request) subjectOf(ctx context.Context, c grammar.Command) (digest.Subject, error) {
	if c.Link != "" {
		l, err := r.findLink(ctx, c)
		if fault.Is(err, fault.NotFound) {
			err = fault.New(fault.NotFound, "", "You have no link %s, and the team has none. "+
				"For the links of a tag, write `tag NAME`.", fault.Quote(c.Link))
		}
		if err != nil {
			return digest.Subject{}, err
		}
		return digest.Subject{Link: l.ID()}, nil
	}
	tag, err := text.CleanLine("tag", c.Scope.Tag, link.MaxTagLength)
	if err != nil {
		return digest.Subject{}, err
	}
	subject := digest.Subject{Tag: tag}
	if c.Domain != "" {
		home, err := r.Domains.Find(ctx, c.Domain)
		if err != nil {
			return digest.Subject{}, err
		}
		subject.Domain = home.Name
	}
	if c.Scope.OwnerSlackID == "" && c.Scope.OwnerName == "" {
		subject.Everyone = c.NamesLinks() && !c.Scope.Mine && r.actor.ReachesAllLinks()
		return subject, nil
	}
	subject.OwnerID, err = r.otherOwner(ctx, c.Scope)
	return subject, err
}

// otherOwner returns the ID of the owner whom a command names, or 0 if that is the sender.
func (r *request) otherOwner(ctx context.Context, scope grammar.Scope) (int64, error) {
	var (
		owner *account.User
		err   error
	)
	switch {
	case scope.OwnerSlackID == r.sender.ID || text.Fold(scope.OwnerName) == text.Fold(r.actor.User.Name):
		return 0, nil
	case !r.actor.ReachesAllLinks():
		return 0, notYourLinks()
	case scope.OwnerName != "":
		owner, err = r.Store.UserByName(ctx, scope.OwnerName)
	default:
		person := account.SlackUser{ID: scope.OwnerSlackID, TeamID: r.sender.TeamID, EnterpriseID: r.sender.EnterpriseID}
		owner, err = r.Store.UserByIdentity(ctx, person.Identity())
	}
	if err != nil {
		return 0, err
	}
	if owner == nil {
		return 0, fault.New(fault.NotFound, "", "Linkfold has no such user. Mention somebody who has used it, "+
			"or write `owner \"NAME\"` with the name that their links show.")
	}
	return owner.ID, nil
}

func notYourLinks() error {
	return fault.New(fault.Forbidden, "", "Only editors and admins can see a report on another person's links. "+
		"You can see one on any single link that is shared with the team.")
}

// scopeOf checks a subject against what the sender may see now, and finds its names.
func (r *request) scopeOf(ctx context.Context, subject digest.Subject) (view.Scope, error) {
	scope := view.Scope{Subject: subject, Owner: r.actor.User.Name}
	scope.Everyone = subject.Everyone && r.actor.ReachesAllLinks()
	switch {
	case subject.Link != "":
		key, err := link.ParseID(subject.Link)
		if err == nil {
			scope.Link, err = r.Links.Get(ctx, r.actor, key)
		}
		return scope, err
	case subject.OwnerID == 0 || subject.OwnerID == r.actor.User.ID:
		return scope, nil
	case !r.actor.ReachesAllLinks():
		return view.Scope{}, notYourLinks()
	}
	owner, err := r.Store.UserByID(ctx, subject.OwnerID)
	if owner != nil {
		scope.Owner = owner.Name
	}
	return scope, err
}
