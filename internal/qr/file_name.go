package qr

import (
	"regexp"
	"strings"

	"linkfold/internal/link"
)

// maxNameBytes leaves room for a number and an extension within the 255 bytes that file systems allow.
const maxNameBytes = 200

var (
	// unsafeInName matches all but letters, digits, emoji and three harmless signs.
	unsafeInName = regexp.MustCompile(`[^\pL\pM\pN\p{So}\p{Sk}._-]|[\^\x60]`)
	// specialName matches what Windows takes for a device, and what is hidden or reads as an option elsewhere.
	specialName = regexp.MustCompile(`(?i)^((con|prn|aux|nul|com\pN|lpt\pN)(\.|$)|[.-])`)
)

// FileName returns a name for a link's code that any file system takes, without an extension. It is the link's code,
// after its domain unless that is the default one.
func FileName(l *link.Link) string {
	name := l.Code
	if l.DomainID != 0 {
		name = l.Domain + "_" + name
	}
	name = unsafeInName.ReplaceAllString(name, "-")
	name = strings.ToValidUTF8(name[:min(len(name), maxNameBytes)], "")
	if specialName.MatchString(name) {
		return "_" + name
	}
	return name
}
