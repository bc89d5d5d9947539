package changes

import (
	"strings"
	"testing"

	"linkfold/internal/account"
	"linkfold/internal/domain"
	"linkfold/internal/link"
	"linkfold/internal/webhook"
	"linkfold/test/expect"
	"linkfold/test/harness"
)

func TestADomainWithLinksFromTheFirstReleaseStays(t *testing.T) {
	t.Parallel()
	app, ctx := harness.Start(t), t.Context()
	expect.Value(app.Domains.Add(ctx, app.Admin, "old.test", domain.Patch{}))
	app.Create(app.Admin, link.Draft{URL: example, Domain: "old.test"})
	app.Site.Exec(t, "DELETE FROM settings WHERE name LIKE 'domain_used_%'")
	refused(t, app.Domains.Remove(ctx, app.Admin, "old.test"), "has had links")
}

func TestARefusedKeyLeavesNoUserAndNoRole(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	app.NewKey("member", account.Member)
	before := accountsNamed(t, app, "member", "new")
	for _, name := range []string{"member", "new"} {
		output := app.Site.Run(t, "key", "create", "--user", name, "--admin", "--expires-in=-1h")
		if output.ExitCode == 0 || output.Stdout != "" || !strings.Contains(output.Stderr, "already passed") {
			t.Errorf("got %+v", output)
		}
	}
	expect.Equal(t, "accounts", accountsNamed(t, app, "member", "new"), before)
}

func TestTheLimitOnWebhooksHoldsInARace(t *testing.T) {
	t.Parallel()
	nodes := twoNodes(t)
	errs := atOnce(webhook.MaxWebhooks+10, func(i int) error {
		_, _, err := nodes[i%2].Webhooks.Create(t.Context(), operator(), webhook.Draft{URL: silentReceiver(nodes[0])})
		return err
	})
	expect.Equal(t, "webhooks made", successes(t, errs, "at most 20"), webhook.MaxWebhooks)
	expect.Equal(t, "webhooks stored", len(expect.Value(nodes[0].Webhooks.List(t.Context(), operator()))),
		webhook.MaxWebhooks)
}
