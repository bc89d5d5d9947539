package web

import (
	"fmt"
	"hash/crc32"
	"math"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
)

func capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// counted writes "1 click" or "1,204 clicks".
func counted(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(n) + " " + noun
}

// compact writes a number for an axis: 250, 1.5K, 20M.
func compact(n int64) string {
	value, unit := humanize.ComputeSI(float64(n))
	return humanize.FtoaWithDigits(value, 2) + strings.NewReplacer("k", "K", "G", "B").Replace(unit)
}

// brief is a destination as a list shows it: without "https://www.", and cut well past what fits,
// since a page of 32 KiB destinations would weigh a megabyte.
func brief(destination string) string {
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
	if u, err := url.Parse(destination); err == nil && u.Host != "" {
		return nameAvatar(strings.TrimPrefix(u.Hostname(), "www."))
	}
	return nameAvatar(brief(destination))
}

// rounded writes an average: with one decimal while that matters, then as a whole number.
func rounded(value float64) string {
	if value < 10 {
		return humanize.FtoaWithDigits(math.Round(value*10)/10, 1)
	}
	return humanize.Comma(int64(math.Round(value)))
}
