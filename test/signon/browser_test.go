package signon_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"linkfold/test/expect"
	"linkfold/test/harness"
)

// browser keeps cookies, and follows redirects, Refresh headers and a provider's posted answer. It reaches
// loopback only, and takes every name under .test for the node.
type browser struct {
	t      *testing.T
	app    *harness.App
	client *http.Client
	// referer, if it is set, is sent with the next request.
	referer string
}

func newBrowser(t *testing.T, app *harness.App) *browser {
	t.Helper()
	jar, err := cookiejar.New(nil)
	expect.NoError(t, err)
	transport := &http.Transport{DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
		host, _, _ := net.SplitHostPort(address)
		if strings.HasSuffix(host, ".test") {
			address = app.Addr()
		} else if host != "127.0.0.1" {
			return nil, fmt.Errorf("%s is an outside host", host)
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	}}
	t.Cleanup(transport.CloseIdleConnections)
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &browser{t: t, app: app, client: &http.Client{Jar: jar, Transport: transport, CheckRedirect: stay}}
}

// page is one answer.
type page struct {
	*browser
	address *url.URL
	status  int
	header  http.Header
	root    *html.Node
}

// fetch makes one request: a GET, or with a form a POST. An address without a host is the node's.
func (b *browser) fetch(address string, form url.Values) page {
	b.t.Helper()
	if strings.HasPrefix(address, "/") {
		address = b.app.URL + address
	}
	request, err := http.NewRequest(http.MethodGet, address, nil)
	if form != nil {
		request, err = http.NewRequest(http.MethodPost, address, strings.NewReader(form.Encode()))
	}
	expect.NoError(b.t, err)
	if form != nil {
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	return b.send(b.client, request)
}

func (b *browser) send(client *http.Client, request *http.Request) page {
	b.t.Helper()
	request.Header.Set("User-Agent", harness.Browser)
	if b.referer != "" {
		request.Header.Set("Referer", b.referer)
		b.referer = ""
	}
	response, err := client.Do(request)
	expect.NoError(b.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	expect.NoError(b.t, err)
	root, err := html.Parse(strings.NewReader(string(body)))
	expect.NoError(b.t, err)
	return page{browser: b, address: request.URL, status: response.StatusCode, header: response.Header, root: root}
}

// open goes to an address, and on to where the browser comes to rest.
func (b *browser) open(address string) page {
	b.t.Helper()
	return b.fetch(address, nil).settle()
}

// signOn asks for a page, and continues with single sign-on.
func (b *browser) signOn(address string) page {
	b.t.Helper()
	return b.open(address).begin().settle()
}

// begin presses the button of single sign-on, and stops at the node's first answer.
func (p page) begin() page {
	p.t.Helper()
	button := p.element("href", "/-/sso/start")
	if button == nil {
		p.t.Fatalf("%s does not offer single sign-on: %s", p.address, p.text())
	}
	return p.fetch(p.resolve(attribute(button, "href")), nil)
}

func (p page) settle() page {
	p.t.Helper()
	for range 12 {
		_, refresh, _ := strings.Cut(p.header.Get("Refresh"), "url=")
		switch {
		case p.header.Get("Location")+refresh != "":
			p = p.fetch(p.resolve(p.header.Get("Location")+refresh), nil)
		case p.element("id", "answer") != nil:
			p = p.postAcrossSites(p.element("id", "answer"))
		default:
			return p
		}
	}
	p.t.Fatalf("still being redirected at %s", p.address)
	return p
}

// postAcrossSites sends a form as another site's page does: marked as such, and without our Lax cookies.
func (p page) postAcrossSites(form *html.Node) page {
	p.t.Helper()
	body := strings.NewReader(fields(form).Encode())
	request, err := http.NewRequest(http.MethodPost, attribute(form, "action"), body)
	expect.NoError(p.t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Sec-Fetch-Site", "cross-site")
	client := *p.client
	client.Jar = nil
	return p.send(&client, request)
}

// submit sends the form with this action, with a key if one is given.
func (p page) submit(action, key string) page {
	p.t.Helper()
	form := p.element("action", action)
	if form == nil {
		p.t.Fatalf("%s has no form for %s: %s", p.address, action, p.text())
	}
	values := fields(form)
	if key != "" {
		values.Set("key", key)
	}
	return p.fetch(p.resolve(action), values).settle()
}

func (p page) resolve(reference string) string {
	p.t.Helper()
	address, err := p.address.Parse(reference)
	expect.NoError(p.t, err)
	return address.String()
}

// element returns the first one with an attribute that starts so, or nil.
func (p page) element(name, start string) *html.Node {
	for n := range p.root.Descendants() {
		if strings.HasPrefix(attribute(n, name), start) {
			return n
		}
	}
	return nil
}

func attribute(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

func fields(form *html.Node) url.Values {
	values := url.Values{}
	for n := range form.Descendants() {
		if n.Data == "input" {
			values.Set(attribute(n, "name"), attribute(n, "value"))
		}
	}
	return values
}

func (p page) text() string {
	var text strings.Builder
	for n := range p.root.Descendants() {
		if n.Type == html.TextNode {
			text.WriteString(n.Data)
		}
	}
	return strings.Join(strings.Fields(text.String()), " ")
}

// wantSignedIn checks that the browser is at a page of the dashboard, as the user whose name starts so.
func (p page) wantSignedIn(at, name string) page {
	p.t.Helper()
	if p.address.RequestURI() != at || p.element("action", "/-/logout") == nil {
		p.t.Fatalf("at %s, want to be signed in at %s: %s", p.address, at, p.text())
	}
	return p.wantText(name)
}

// wantSignedOut checks that this is the sign-in page, that it says each text, and that there is no session.
func (p page) wantSignedOut(texts ...string) page {
	p.t.Helper()
	if p.element("action", "/-/login") == nil || p.fetch("/-/keys", nil).header.Get("Location") == "" {
		p.t.Fatalf("at %s, want the sign-in page and no session: %s", p.address, p.text())
	}
	return p.wantText(texts...)
}

func (p page) wantText(texts ...string) page {
	p.t.Helper()
	for _, text := range texts {
		if !strings.Contains(p.text(), text) {
			p.t.Errorf("the page does not say %q: %s", text, p.text())
		}
	}
	return p
}

func (p page) wantNoText(texts ...string) page {
	p.t.Helper()
	for _, text := range texts {
		if strings.Contains(p.text(), text) {
			p.t.Errorf("the page says %q: %s", text, p.text())
		}
	}
	return p
}
