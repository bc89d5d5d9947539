// Package bot is Linkfold inside Slack: a thin caller of the core. Package transport brings it requests,
// grammar reads what was typed, and view draws the replies.
package bot

import (
	"context"
	"log/slog"
	"time"

	"github.com/maypok86/otter/v2"

	"linkfold/bot/transport"
	"linkfold/internal/account"
	"linkfold/internal/budget"
	"linkfold/internal/digest"
	"linkfold/internal/domain"
	"linkfold/internal/link"
	"linkfold/internal/memory"
	"linkfold/internal/once"
	"linkfold/internal/stats"
)

// Store is what the bot keeps in the database, so that all nodes act as one.
type Store interface {
	digest.Store
	UserByID(ctx context.Context, id int64) (*account.User, error)
	UserByName(ctx context.Context, name string) (*account.User, error)
	UserByIdentity(ctx context.Context, identity account.Identity) (*account.User, error)
	IdentitiesOf(ctx context.Context, userID int64) ([]account.Identity, error)
	ClaimSlackEvent(ctx context.Context, id string, now time.Time) (bool, error)
	DueReminders(ctx context.Context, window link.ReminderWindow, limit int) ([]link.Reminder, error)
	ClaimReminders(ctx context.Context, reminders []link.Reminder) (bool, error)
	ReleaseReminders(ctx context.Context, reminders []link.Reminder) error
	Notices(ctx context.Context, since time.Time, limit int) ([]link.Notice, error)
	ClaimNotices(ctx context.Context, notices []link.Notice) (bool, error)
	ReleaseNotices(ctx context.Context, notices []link.Notice) error
	PruneSlack(ctx context.Context, before time.Time) error
}

// Options is what a Bot is made from.
type Options struct {
	Slack *transport.Client
	// HasToken says whether Slack has a bot token. Without one the Web API is never called.
	HasToken bool
	// DefaultCommand is the slash command's name where a request does not tell it.
	DefaultCommand string
	Domains        *domain.Service
	Links          *link.Service
	Accounts       *account.Service
	Stats          *stats.Service
	Store          Store
	Once           *once.Guard
	Memory         *budget.Memory
	Now            func() time.Time
	Log            *slog.Logger
}

// Bot is a transport.Handler.
type Bot struct {
	Options
	profiles memory.Cache[string, profile]
	digests  *digest.Service
}

// New returns a Bot. It calls nobody until it is asked to.
func New(options Options) (*Bot, error) {
	profiles, err := otter.New(&otter.Options[string, profile]{MaximumSize: 10_000})
	return &Bot{Options: options, profiles: profiles, digests: digest.NewService(options.Store, options.Now)}, err
}

// CheckToken logs whether Slack accepts the bot token.
func (b *Bot) CheckToken(ctx context.Context) {
	installed, err := b.Slack.AuthTestContext(ctx)
	switch {
	case err == nil:
		b.Log.InfoContext(ctx, "Slack accepted --slack-bot-token", "workspace", installed.Team)
	case transport.RefusalCode(err) != "":
		b.Log.ErrorContext(ctx, "Slack refused --slack-bot-token: "+
			"copy the Bot User OAuth Token from the app's OAuth & Permissions page. "+
			"Until then forms, Home, unfurls, reminders, notices, digests and time zones are off, "+
			"and newcomers are refused",
			"error", err)
	case ctx.Err() == nil:
		b.Log.WarnContext(ctx, "cannot reach Slack to check --slack-bot-token", "error", err)
	}
}

// Prune forgets what can no longer be repeated. Slack redelivers an event for at most a day.
func (b *Bot) Prune(ctx context.Context) error {
	return b.Store.PruneSlack(ctx, b.Now().Add(-48*time.Hour))
}
