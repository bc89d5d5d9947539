package redirect_test

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"net/http"
	"strings"
	"testing"

	goqr "github.com/piglig/go-qr"

	"linkfold/internal/account"
	"linkfold/internal/link"
	"linkfold/test/expect"
	"linkfold/test/harness"
)

const setLogo = `mutation($image: String!) {
	payload: setQrLogo(image: $image) { qrLogo { width height } userErrors { field message } }
}`

type logoPayload struct {
	QRLogo     *struct{ Width, Height int }
	UserErrors []struct{ Field, Message string }
}

func sendLogo(app *harness.App, encoded string) logoPayload {
	var data struct{ Payload logoPayload }
	app.MustGraphQL(app.AdminKey, setLogo, harness.Vars{"image": encoded}, &data)
	return data.Payload
}

func blackPNG(t *testing.T, width, height int) []byte {
	t.Helper()
	var file bytes.Buffer
	expect.NoError(t, png.Encode(&file, image.NewGray(image.Rect(0, 0, width, height))))
	return file.Bytes()
}

func inBase64(file []byte) string { return base64.StdEncoding.EncodeToString(file) }

func TestAQRCodeCarriesAForwardedPath(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	wiki := app.Create(app.Admin, link.Draft{URL: example, Alias: "wiki", Switches: link.Switches{ForwardPath: true}})
	for asked, rest := range map[string]string{
		"wiki.png": "", "WIKI/x.PNG": "/x", "wiki/a.b/c%2Fd%3F.png.png": "/a.b/c%2Fd%3F.png", "wiki/c++.png": "/c++",
	} {
		picture := expect.Value(png.Decode(strings.NewReader(app.Visit("-/qr/" + asked).Body)))
		expect.Equal(t, asked, expect.Value(goqr.Decode(picture)), wiki.ShortURL+rest+"?qr")
	}
	for asked, cause := range map[string]string{
		"wiki/%2e%2e/other.png":                     "path: No part of the path can be . or ..",
		"wiki/" + strings.Repeat("x", 764) + ".png": "path: The path is too long",
		"wiki.svg?color=&level=7":                   "%23.\nlevel: The level",
		"wiki.svg?logo=1":                           "logo: There is no logo",
	} {
		if answer := app.Visit("-/qr/" + asked); answer.Status != http.StatusBadRequest ||
			!strings.Contains(answer.Body, cause) {
			t.Errorf("%s gave %d %q", asked, answer.Status, answer.Body)
		}
	}
}

func TestOnlyThePixelsOfAGoodLogoAreKept(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	app.Create(app.Admin, link.Draft{URL: example, Alias: "sale"})
	var photo, animation bytes.Buffer
	expect.NoError(t, jpeg.Encode(&photo, image.NewRGBA(image.Rect(0, 0, 1024, 256)), nil))
	expect.NoError(t, gif.Encode(&animation, image.NewGray(image.Rect(0, 0, 9, 9)), nil))
	scaled := sendLogo(app, "data:image/jpeg;base64,"+inBase64(photo.Bytes())).QRLogo
	expect.Equal(t, "size", image.Pt(scaled.Width, scaled.Height), image.Pt(512, 128))

	small := blackPNG(t, 20, 20)
	sendLogo(app, inBase64(small))
	clean := app.Visit("-/qr/sale.svg?logo").Body
	sendLogo(app, inBase64(append(bytes.Clone(small), "a private note"...))+"\n")
	for cause, encoded := range map[string]string{
		"in base64":          "logo.png",
		"neither":            inBase64(animation.Bytes()),
		"damaged or cut off": inBase64(small[:len(small)-20]),
		"2049 × 2048 pixels": inBase64(blackPNG(t, 2049, 2048)),
		"4097 × 1 pixels":    inBase64(blackPNG(t, 4097, 1)),
		"larger than 2 MiB":  inBase64(make([]byte, 2<<20+1)),
	} {
		refused := sendLogo(app, encoded).UserErrors
		if len(refused) != 1 || refused[0].Field != "image" || !strings.Contains(refused[0].Message, cause) {
			t.Errorf("got %v, want %q", refused, cause)
		}
	}
	editor := app.NewKey("editor", account.Editor)
	for _, mutation := range []string{
		`mutation { setQrLogo(image: "") { __typename } }`, `mutation { removeQrLogo { __typename } }`,
	} {
		expect.Equal(t, mutation, app.GraphQL(editor, mutation, nil, nil)[0].Message, "Only an admin can do this.")
	}
	expect.Equal(t, "the code", app.Visit("-/qr/sale.svg?logo").Body, clean)
}

func TestEveryNodeAndCacheGetsANewLogo(t *testing.T) {
	t.Parallel()
	const code = "-/qr/sale.png?logo=1"
	app := harness.Start(t)
	peer := app.Peer()
	app.Create(app.Admin, link.Draft{URL: example, Alias: "sale"})
	sendLogo(app, inBase64(blackPNG(t, 20, 20)))
	answers(t, app.Visit(code), http.StatusOK)
	expect.Eventually(t, "the logo", func() bool { return peer.Visit(code).Status == http.StatusOK })
	first := peer.Visit(code)
	expect.Equal(t, "caching", first.Header.Get("Cache-Control"), "public, no-cache")
	revalidate := func() int { return peer.Visit(code, "If-None-Match", "W/"+first.Header.Get("ETag")).Status }
	expect.Equal(t, "an unchanged logo", revalidate(), http.StatusNotModified)

	sendLogo(app, inBase64(blackPNG(t, 40, 10)))
	expect.Eventually(t, "the new logo", func() bool { return revalidate() == http.StatusOK })
	app.MustGraphQL(app.AdminKey, `mutation { removeQrLogo { __typename } }`, nil, nil)
	expect.Eventually(t, "no logo", func() bool { return revalidate() == http.StatusBadRequest })
}

func TestTheLogoOutlivesACopyAndTheDatabase(t *testing.T) {
	t.Parallel()
	const code, baseURL = "-/qr/sale.png?logo=1", "--base-url=https://go.example"
	app, database := startOnOwnServer(t, baseURL)
	app.Create(app.Admin, link.Draft{URL: example, Alias: "sale"})
	sendLogo(app, inBase64(blackPNG(t, 20, 20)))
	drawn := app.Visit(code)
	answers(t, drawn, http.StatusOK)
	app.Stop()
	copied := harness.Site{DataDir: t.TempDir(), Database: database.URL() + "copied"}
	expect.Equal(t, "copy's exit code", app.Site.Run(t, "copy", "--to", copied.Database).ExitCode, 0)

	app = harness.StartOn(t, copied, baseURL)
	expect.Equal(t, "after the copy", app.Visit(code).Body, drawn.Body)
	expect.NoError(t, database.Stop())
	expect.Equal(t, "in an outage", app.Visit(code).Body, drawn.Body)
	expect.NoError(t, database.Restart(t.Context()))
}

func TestADamagedLogoDoesNotStopANode(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	sendLogo(app, inBase64(blackPNG(t, 20, 20)))
	app.Site.Exec(t, "UPDATE qr_logo SET png = 'damaged'")
	app.Logs.Expect("the logo for QR codes is damaged")
	app = app.Restart()
	app.Logs.Expect("the logo for QR codes is damaged")
	answers(t, app.Visit("-/qr/sale.png?logo=1"), http.StatusBadRequest)
	expect.Equal(t, "a new logo", sendLogo(app, inBase64(blackPNG(t, 9, 9))).QRLogo.Width, 9)
}
