// Package playground is a page for trying the GraphQL API. It loads nothing from elsewhere.
package playground

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"io"
	"net/http"
	"strings"
)

var (
	//go:embed page.html
	page string
	//go:embed style.css
	style string
	//go:embed schema.js
	schemaScript string
	//go:embed editor.js
	editorScript string
	//go:embed main.js
	mainScript string
)

// Handler serves the page as one document, which may talk only to the address it came from.
func Handler() http.Handler {
	script := schemaScript + editorScript + mainScript
	document := strings.NewReplacer(
		"<style></style>", "<style>"+style+"</style>",
		"<script></script>", `<script type="module">`+script+"</script>",
	).Replace(page)
	policy := "default-src 'none'; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'" +
		"; style-src " + source(style) + "; script-src " + source(script)
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("Cache-Control", "no-store")
		_, _ = io.WriteString(w, document)
	})
}

// source names an inline script or style in a content security policy.
func source(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
