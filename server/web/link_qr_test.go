package web_test

import (
	"image"
	"image/png"
	"net/http"
	"strings"
	"testing"

	goqr "github.com/piglig/go-qr"

	"linkfold/internal/account"
	"linkfold/internal/link"
	"linkfold/internal/qr"
	"linkfold/test/expect"
	"linkfold/test/harness"
)

func TestStylingAQRCodeWithoutScripts(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	l := app.Create(app.Admin, link.Draft{
		URL: "https://example.com/", Alias: "team/café", Switches: link.Switches{ForwardPath: true},
	})
	b, path := signedIn(t, app, app.AdminKey), "/-/links/"+l.ID()+"/qr"
	b.get("/-/links/"+l.ID()).click("href", path).want(http.StatusOK, "Upload a logo")

	const style = "?color=%23036&background=&margin=2&level=&size=&path=a+b"
	styled := b.get(path+style).want(http.StatusOK, l.ShortURL+"/a%20b?qr")
	address, _ := attribute(styled.first("alt", "QR code of "+l.Domain+"/team/café"), "src")
	file := b.get(path + style + "&download=svg")
	expect.Equal(t, "the preview is the download", b.get(address).Body, file.Body)
	expect.Equal(t, "name", file.Header.Get("Content-Disposition"), "attachment; filename*=utf-8''team-caf%C3%A9.svg")
	picture := expect.Value(png.Decode(strings.NewReader(b.get(path + style + "&download=png").Body)))
	expect.Equal(t, "size", picture.Bounds().Dx(), 1024)
	expect.Equal(t, "text", expect.Value(goqr.Decode(picture)), l.ShortURL+"/a%20b?qr")

	b.get(path+"?color=eee&margin=x&logo=on&path=../x&download=png").
		wantMistake("color", "too close to scan").wantMistake("margin", "from 0 to 20").
		wantMistake("logo", "There is no logo").wantMistake("path", "another link")
}

func TestUploadingAndRemovingTheLogo(t *testing.T) {
	t.Parallel()
	const path = "/-/qr-logo"
	app := harness.Start(t)
	key := app.NewKey("member", account.Member)
	style := "/-/links/" + app.Create(app.Actor(key), link.Draft{URL: "https://example.com/"}).ID() + "/qr"
	admin, member := signedIn(t, app, app.AdminKey), signedIn(t, app, key)
	var logo strings.Builder
	expect.NoError(t, png.Encode(&logo, image.NewGray(image.Rect(0, 0, 30, 20))))

	member.get(style).want(http.StatusOK, "An admin can upload a logo")
	member.upload(path, logo.String()).want(http.StatusForbidden, "Only an admin")
	admin.upload(path, "<svg/>").want(http.StatusUnprocessableEntity, "PNG or JPEG picture")
	admin.upload(path, logo.String()+strings.Repeat(" ", qr.MaxLogoBytes)).
		want(http.StatusUnprocessableEntity, "larger than 2 MiB")
	saved := admin.upload(path, logo.String()).follow().want(http.StatusOK, "30 × 20 pixels")
	expect.Equal(t, "picture", admin.get(path+"/picture").Header.Get("Content-Type"), "image/png")
	member.get(style+"?logo=on").want(http.StatusOK, "Put the logo in the middle")

	saved.submit(path+"/remove").follow().want(http.StatusOK, "Removed the logo", "Upload a logo")
	admin.get(path + "/picture").want(http.StatusNotFound)
}
