package web

import (
	"fmt"
	"hash/crc32"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize/english"

	"linkfold/internal/webaddr"
)

func capitalize(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// plural writes "1 click" or "1,204 clicks".
func plural(n int64, noun string) string { return english.Plural(int(n), noun, "") }

// displayURL is a destination as a list shows it: without "https://www.", and cut well past what fits,
// since a page of 32 KiB destinations would weigh a megabyte.
func displayURL(destination string) string {
	short := strings.TrimPrefix(strings.TrimPrefix(destination, "https://"), "www.")
	if strings.Count(short, "/") == 1 {
		short = strings.TrimSuffix(short, "/")
	}
	if cut := fmt.Sprintf("%.200s", short); cut != short {
		return cut + "…"
	}
	return short
}

// avatar is a letter on a tint. The same name always gets the same one.
type avatar struct {
	Letter string
	Tint   uint32
}

// tints is how many hues cards.css defines.
const tints = 7

func nameAvatar(name string) avatar {
	return avatar{Letter: strings.ToUpper(fmt.Sprintf("%.1s", name)), Tint: crc32.ChecksumIEEE([]byte(name)) % tints}
}

func siteAvatar(destination string) avatar {
	if host := webaddr.HostnameOf(destination); host != "" {
		return nameAvatar(strings.TrimPrefix(host, "www."))
	}
	return nameAvatar(displayURL(destination))
}
