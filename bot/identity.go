package bot

import (
	"cmp"
	"context"
	"time"

	"linkfold/bot/transport"
	"linkfold/internal/account"
	"linkfold/internal/fault"
)

// profileLife is how long a change of time zone, or from member to guest, can go unnoticed.
const profileLife = time.Minute

// sender is who a request says it comes from.
type sender struct {
	account.SlackUser
	name string
	// mayJoin is set where Slack itself admits only the organisation that installed the app.
	// Anyone in a shared channel can press a button, so a press never makes a member.
	mayJoin bool
	// external is set when the request itself shows another workspace's user.
	external bool
}

// profile is what Slack's users.info tells of a user. Without a bot token it is zero.
type profile struct {
	name, teamID, enterpriseID string
	teamIDs                    []string
	zone                       *time.Location
	// address is the e-mail address, if Slack has confirmed it and the app may read it.
	address string
	// external is set for a guest, another organisation's user, and a user who was deleted.
	external bool
	isBot    bool
	// joinError is set when Slack did not answer. It keeps out a newcomer, who might be a guest.
	joinError *fault.Error
	readAt    time.Time
}

// profileOf asks Slack about a user. If Slack does not answer, it returns what Slack said last, with a joinError.
func (b *Bot) profileOf(ctx context.Context, userID string) profile {
	now := b.Now()
	p, cached := b.profiles.GetIfPresent(userID)
	if !b.HasToken || cached && now.Sub(p.readAt).Abs() < profileLife {
		return p
	}
	user, err := b.Slack.GetUserInfoContext(ctx, userID)
	switch code := transport.RefusalCode(err); {
	case err == nil:
		p = profile{
			name: cmp.Or(user.RealName, user.Name), enterpriseID: user.Enterprise.EnterpriseID,
			teamID: user.TeamID, teamIDs: user.Enterprise.Teams, isBot: user.IsBot || user.ID == "USLACKBOT",
			external: user.IsRestricted || user.IsUltraRestricted || user.IsStranger || user.Deleted,
		}
		if user.IsEmailConfirmed {
			p.address = user.Profile.Email
		}
		p.zone, _ = time.LoadLocation(user.TZ) // A zone that we lack is UTC, and replies say so.
	case code == "user_not_found" || code == "user_not_visible":
		p = profile{external: true}
	case code != "":
		b.Log.WarnContext(ctx, "Slack refused users.info with --slack-bot-token, so newcomers are refused", "error", err)
		p.joinError = fault.New(fault.Forbidden, "",
			"Slack refuses Linkfold's bot token, so I cannot check who you are. Ask an admin to look at Linkfold's log.")
	default:
		// This may pass at any moment, so it is not cached.
		b.Log.WarnContext(ctx, "Slack did not say who a user is", "error", err)
		p.joinError = cmp.Or(p.joinError,
			fault.New(fault.Unavailable, "", "Slack is not telling me who you are just now. Try again shortly."))
		return p
	}
	p.readAt = now
	b.profiles.Set(userID, p)
	return p
}

// admit returns the actor behind the request, read afresh. A newcomer who may join becomes a member.
func (r *request) admit(ctx context.Context, p profile) (account.Actor, error) {
	from := &r.sender
	from.EnterpriseID = cmp.Or(from.EnterpriseID, p.enterpriseID)
	from.OtherTeamIDs = p.teamIDs
	notAMember := fault.New(fault.Forbidden, "",
		"Linkfold is for full members of the organisation that installed it, not for guests or other organisations.")
	if from.external || p.external || from.ID == "" || from.EnterpriseID+from.TeamID == "" {
		return account.Actor{}, notAMember
	}
	known, err := r.Accounts.KnowsSlackUser(ctx, from.SlackUser)
	switch {
	case err != nil:
		return account.Actor{}, err
	case !known && !from.mayJoin:
		return account.Actor{}, notAMember
	case !known && p.joinError != nil:
		return account.Actor{}, p.joinError
	}
	name := cmp.Or(p.name, from.name, from.ID)
	return r.Accounts.IdentifyWithAddress(ctx, from.Identity(), name, p.address, account.DoorSlack)
}

// isShutOut reports whether an error of admit says that the person may not use Linkfold.
func isShutOut(err error) bool {
	return fault.Is(err, fault.Forbidden) || fault.Is(err, fault.Unauthenticated)
}
