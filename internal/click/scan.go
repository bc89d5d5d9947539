package click

import (
	"slices"
	"strings"
)

// scanMarker is the parameter by which a visit says that it came through a QR code.
const scanMarker = "qr"

// ScanURL returns the text that a short link's QR code holds.
func ScanURL(shortURL string) string { return shortURL + "?" + scanMarker }

// CutScanMarker returns a raw query without the marker of ScanURL, and whether it had one. The rest is not changed.
func CutScanMarker(query string) (rest string, found bool) {
	if !strings.Contains(query, scanMarker) {
		return query, false
	}
	parameters := strings.Split(query, "&")
	kept := slices.DeleteFunc(parameters, isScanMarker)
	return strings.Join(kept, "&"), len(kept) < len(parameters)
}

// isScanMarker allows an empty value, since apps that add parameters of their own rewrite "qr" as "qr=". With any
// other value the parameter is the visitor's own.
func isScanMarker(parameter string) bool { return strings.TrimSuffix(parameter, "=") == scanMarker }
