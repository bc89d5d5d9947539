package domain_test

import (
	"testing"

	"linkfold/internal/domain"
	"linkfold/internal/fault"
	"linkfold/internal/link"
	"linkfold/test/coretest"
	"linkfold/test/expect"
)

const example = "https://example.com/"

// visit returns the answer for a person who opens path on host.
func visit(t *testing.T, c *coretest.Core, host, path string) link.Answer {
	t.Helper()
	target := expect.Value(c.Links.Resolve(t.Context(), host, path))
	return expect.Value(c.Links.Visit(t.Context(), target, &link.Visitor{Host: host}, c.Clock.Now()))
}

func add(t *testing.T, c *coretest.Core, name string, patch domain.Patch) error {
	return expect.ErrorOf(c.Domains.Add(t.Context(), c.Admin, name, patch))
}

func create(t *testing.T, c *coretest.Core, draft link.Draft) error {
	_, _, err := c.Links.Create(t.Context(), c.Admin, draft)
	return err
}

func TestEachDomainHasItsOwnCodesAndFallbacks(t *testing.T) {
	t.Parallel()
	nodes := coretest.TwoNodes(t)
	c := nodes[0]
	want := domain.Fallbacks{RootURL: example + "root", NotFoundURL: example + "unknown", ExpiredURL: example + "gone"}
	expect.NoError(t, add(t, c, "https://Bücher.example/", domain.Patch{
		RootURL: &want.RootURL, NotFoundURL: &want.NotFoundURL, ExpiredURL: &want.ExpiredURL,
	}))
	const host = "xn--bcher-kva.example"
	// The other node has had no time to hear of the domain.
	theirs := nodes[1].Create(c.Admin, link.Draft{URL: example + "theirs", Alias: "same", Domain: "bücher.example"})
	c.Create(c.Admin, link.Draft{URL: example + "default", Alias: "same"})
	expect.Equal(t, "short URL", theirs.ShortURL, "http://"+host+"/same")
	expect.Equal(t, "QR code", theirs.QRURL, coretest.BaseURL+"/-/qr/same.png?domain="+host)

	expect.Equal(t, "on the default domain", c.Visit("same").Location, example+"default")
	expect.Equal(t, "on its own", visit(t, c, "XN--BCHER-KVA.example.:8080", "same").Location, example+"theirs")
	expect.Equal(t, "fallbacks", c.Domains.FallbacksOf(host), want)
	expect.Equal(t, "the default's fallbacks", c.Domains.FallbacksOf("other.example"), domain.Fallbacks{})

	expect.Value(c.Domains.Update(t.Context(), c.Admin, host, domain.Patch{RootURL: new("")}))
	want.RootURL = ""
	expect.Equal(t, "fallbacks with one cleared", c.Domains.FallbacksOf(host), want)
}

func TestAddingAndRemovingDomains(t *testing.T) {
	t.Parallel()
	c, ctx := coretest.Start(t), t.Context()
	const host = "short.example"
	expect.NoError(t, add(t, c, host, domain.Patch{}))
	c.Create(c.Admin, link.Draft{URL: example, Domain: host})

	unknown := link.Draft{URL: example, Domain: "unknown.example"}
	coretest.Refused(t, create(t, c, unknown), fault.InvalidInput, "unknown.example")
	coretest.Refused(t, add(t, c, host, domain.Patch{}), fault.InvalidInput, "already")
	loop := domain.Patch{NotFoundURL: new("loop.example/404")}
	coretest.Refused(t, add(t, c, "loop.example", loop), fault.InvalidURL, "circles")
	coretest.Refused(t, c.Domains.Remove(ctx, c.Admin, host), fault.InvalidInput, "has had links")
	expect.NoError(t, add(t, c, "typo.example", domain.Patch{}))
	expect.NoError(t, c.Domains.Remove(ctx, c.Admin, "typo.example"))
	expect.Equal(t, "domains", len(expect.Value(c.Domains.List(ctx, c.Admin))), 2)
}

func TestFallbackProblemsSayWhyAFallbackIsNotUsed(t *testing.T) {
	t.Parallel()
	c := coretest.Start(t)
	expect.Value(c.Domains.BlockHost(t.Context(), c.Admin, "bad.example", ""))
	home := expect.Value(c.Domains.Find(t.Context(), ""))
	expect.Equal(t, "with no fallbacks", c.Domains.FallbackProblems(home, ""), domain.FallbackProblems{})

	home.Fallbacks = domain.Fallbacks{
		RootURL: home.URL + "/", NotFoundURL: home.URL + "/404", ExpiredURL: "https://bad.example/",
	}
	expect.Equal(t, "problems", c.Domains.FallbackProblems(home, ""), domain.FallbackProblems{
		RootURL: domain.Circle, NotFoundURL: domain.OwnShortLink, ExpiredURL: domain.HostBlocked,
	})
}
