package qr

import (
	"archive/zip"
	"bytes"
	"context"
	"image/png"
	"log/slog"
	"strings"
	"testing"
	"time"

	goqr "github.com/piglig/go-qr"

	"linkfold/internal/fault"
	"linkfold/internal/link"
	"linkfold/internal/webaddr"
	"linkfold/test/expect"
)

// noLogo is the Store of an installation that has none.
type noLogo struct{ Store }

func (noLogo) QRLogo(context.Context) (StoredLogo, error) { return StoredLogo{}, nil }

func TestAZIPHasSafeAndDistinctNames(t *testing.T) {
	party := strings.Repeat("🎉", 50)
	files := []struct{ domain, code, name string }{
		{"", "aB3", "aB3"},
		{"", "Ab3", "Ab3~2"},
		{"", "AB3", "AB3~3"},
		{"", "aB3~2", "aB3-2"},
		{"s.example:8443", "aB3", "s.example-8443_aB3"},
		{"", "team/wiki", "team-wiki"},
		{"", "team-wiki", "team-wiki~2"},
		{"", `a:b*"<>|`, "a-b-----"},
		{"", "caf\u00e9", "caf\u00e9"},
		{"", "CAFE\u0301", "CAFE\u0301~2"},
		{"", "nul", "_nul"},
		{"", "COM1.x", "_COM1.x"},
		{"", "contact", "contact"},
		{"", ".hidden", "_.hidden"},
		{"", "a\u202eb", "a-b"},
		{"", party + "a", party},
		{"", party + "b", party + "~2"},
	}
	service := expect.Value(NewService(t.Context(), noLogo{}, time.Now, slog.Default()))
	var written bytes.Buffer
	archive := service.NewZIP(&written, PNG, Design{Style: styleOf(t, "color=036")})
	for _, file := range files {
		l := &link.Link{Domain: file.domain, ShortURL: "https://s.example/" + webaddr.EscapePath(file.code)}
		l.Code = file.code
		if file.domain != "" {
			l.DomainID = 1
		}
		expect.NoError(t, archive.Add(t.Context(), l))
	}
	expect.NoError(t, archive.Close())

	read := expect.Value(zip.NewReader(bytes.NewReader(written.Bytes()), int64(written.Len())))
	expect.Equal(t, "files", len(read.File), len(files))
	for i, file := range files {
		expect.Equal(t, file.code, read.File[i].Name, file.name+".png")
		text := expect.Value(goqr.Decode(expect.Value(png.Decode(expect.Value(read.File[i].Open())))))
		expect.Equal(t, file.code, text, "https://s.example/"+webaddr.EscapePath(file.code)+"?qr")
	}

	archive.files = MaxZIPFiles
	expect.Equal(t, "past the limit", fault.From(archive.Add(t.Context(), &link.Link{})).Code, fault.InvalidInput)
}
