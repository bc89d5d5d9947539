package bot

import (
	"context"

	"linkfold/bot/view"
	"linkfold/internal/account"
	"linkfold/internal/fault"
	"linkfold/internal/link"
)

// give makes a Slack user the owner of l.
func (r *request) give(ctx context.Context, l *link.Link, slackUserID string) (view.Page, error) {
	// This comes first, so that a gift which must fail makes nobody a member.
	if !l.MayChange(link.FieldOwner) {
		return view.Page{}, onlyOwner(l, "give it away")
	}
	recipient, err := r.recipient(ctx, slackUserID, "a link")
	if err != nil {
		return view.Page{}, err
	}
	if recipient.ID == l.Owner.ID {
		return view.Page{}, refuseRecipient("That link already belongs to %s.", fault.Quote(recipient.Name))
	}
	patch := link.Patch{Values: link.Draft{OwnerID: recipient.ID}, Fields: []link.Field{link.FieldOwner}}
	given, err := r.Links.Update(ctx, r.actor, l.Key, patch)
	if err != nil {
		return view.Page{}, err
	}
	r.changed = true
	return view.Given(given), nil
}

// recipient returns the user of a person whom the sender named. One who is new to Linkfold becomes a member, as they
// would by typing a command, if Slack says that they are a full member of the sender's organisation.
// gift names what they are to get.
func (r *request) recipient(ctx context.Context, slackUserID, gift string) (account.User, error) {
	p := r.profileOf(ctx, slackUserID)
	from := r.sender
	isColleague := p.teamID == from.TeamID || p.enterpriseID != "" && p.enterpriseID == from.EnterpriseID
	if p.external || p.isBot || p.teamID != "" && !isColleague {
		return account.User{}, refuseRecipient(
			"I can give %s only to a full member of your organisation, not to a guest, an outsider or an app.", gift)
	}
	person := account.SlackUser{
		ID: slackUserID, TeamID: from.TeamID, EnterpriseID: from.EnterpriseID, OtherTeamIDs: p.teamIDs,
	}
	known, err := r.Accounts.KnowsSlackUser(ctx, person)
	switch {
	case err != nil:
		return account.User{}, err
	case !known && p.joinError != nil:
		return account.User{}, refuseRecipient("Slack is not telling me who that is just now. Try again shortly.")
	case !known && !isColleague:
		return account.User{}, refuseRecipient("They have not used Linkfold yet, and I cannot ask Slack about them. "+
			"Have them type `%s whoami`, and try again.", r.render.Command)
	}
	actor, err := r.newRequest(sender{SlackUser: person, mayJoin: true}).admit(ctx, p)
	if isShutOut(err) {
		return account.User{}, refuseRecipient("Their Linkfold user is disabled, so they cannot be given %s.", gift)
	}
	return actor.User, err
}

func refuseRecipient(format string, args ...any) error {
	return fault.Invalid(string(view.FieldRecipient), format, args...)
}

// onlyOwner refuses a colleague before a form is opened, or other work is done, that the core would turn down.
func onlyOwner(l *link.Link, deed string) error {
	return fault.New(fault.Forbidden, "", "This link belongs to %s, so you cannot %s. Ask them.",
		fault.Quote(l.Owner.Name), deed)
}
