package qr

import (
	"fmt"
	"net/url"
	"strings"

	"linkfold/internal/click"
	"linkfold/internal/fault"
)

// maxPathBytes bounds a code and its forwarded path together, once escaped. It is what the longest code takes alone,
// so that no path makes a picture costlier to draw.
const maxPathBytes = 768

// Address returns the text of a link's QR code. rest is a path that the link forwards, or is empty. Its escapes are
// kept, and whatever an address cannot hold is escaped.
func Address(shortURL, rest string) (string, error) {
	rest = strings.TrimLeft(rest, "/")
	if rest == "" {
		return click.ScanURL(shortURL), nil
	}
	address := shortURL + "/" + escapeRest(rest)
	parsed, err := url.Parse(address)
	if err != nil {
		return "", fault.Invalid("path", "A %% in the path must start an escape. Write %%25 for the sign itself.")
	}
	if len(parsed.EscapedPath()) > len("/")+maxPathBytes {
		return "", fault.Invalid("path", "The path is too long for a QR code. "+
			"With the link's code, it can have %d characters once it is escaped.", maxPathBytes)
	}
	for segment := range strings.SplitSeq(parsed.Path, "/") {
		if segment == "." || segment == ".." {
			return "", fault.Invalid("path", "No part of the path can be . or .., which would lead to another link.")
		}
	}
	return click.ScanURL(address), nil
}

func escapeRest(rest string) string {
	const kept = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~!$&'()*+,;=:@/%"
	var escaped []byte
	for _, c := range []byte(rest) {
		if strings.IndexByte(kept, c) >= 0 {
			escaped = append(escaped, c)
		} else {
			escaped = fmt.Appendf(escaped, "%%%02X", c)
		}
	}
	return string(escaped)
}
