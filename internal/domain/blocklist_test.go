package domain_test

import (
	"testing"

	"linkfold/internal/fault"
	"linkfold/internal/link"
	"linkfold/test/coretest"
	"linkfold/test/expect"
)

func TestABlockedHostGetsNoVisitorAndNoNewLink(t *testing.T) {
	t.Parallel()
	nodes := coretest.TwoNodes(t)
	c, ctx := nodes[0], t.Context()
	l := c.Create(c.Admin, link.Draft{URL: "https://www.secret.example.:8443/x"})
	rules := []link.Rule{{URL: "https://secret.example/", Weight: 100}}
	ruled := c.Create(c.Admin, link.Draft{URL: example, Rules: rules})
	expect.Equal(t, "before the block", nodes[1].Visit(l.Code).Location, l.URL)

	expect.Value(c.Domains.BlockHost(ctx, c.Admin, "*.Secret.example", "phishing"))
	blocked := link.Answer{Outcome: link.Blocked}
	expect.Equal(t, "visit", c.Visit(l.Code), blocked)
	expect.Equal(t, "visit by a rule", c.Visit(ruled.Code), blocked)
	target := expect.Value(c.Links.Resolve(ctx, "", l.Code))
	expect.Equal(t, "preview", expect.Value(c.Links.Preview(ctx, target, &link.Visitor{})), blocked)
	expect.Eventually(t, "the other node to block", func() bool { return nodes[1].Visit(l.Code) == blocked })
	coretest.Refused(t, create(t, c, link.Draft{URL: "https://SECRET%2Eexample/"}), fault.InvalidURL, "blocked")
	expect.NoError(t, create(t, c, link.Draft{URL: "https://notsecret.example/?secret.example"}))

	expect.NoError(t, c.Domains.UnblockHost(ctx, c.Admin, "secret.example"))
	expect.Equal(t, "after the block", c.Visit(l.Code).Location, l.URL)
}
