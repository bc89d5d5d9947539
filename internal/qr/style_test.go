package qr

import (
	"net/url"
	"strings"
	"testing"

	"linkfold/internal/fault"
	"linkfold/test/expect"
)

func styleOf(t testing.TB, query string) Style {
	t.Helper()
	style, err := ParseStyle(expect.Value(url.ParseQuery(query)))
	expect.NoError(t, err)
	return style
}

func TestStylesAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{
		"":                                   "",
		"color=%231A2b3C&background=+%23FfE": "background=ffffee&color=1a2b3c",
		"color=036&level=q&margin=0&size=64": "color=003366&level=Q&margin=0&size=64",
		"color=7f7f7f":                       "color=7f7f7f",
		"background=666":                     "background=666666",
		"color=f50":                          "color=ff5500",
		"logo":                               "logo=1",
		"logo=TRUE":                          "logo=1",
		"logo=0":                             "",
	} {
		style := styleOf(t, typed)
		expect.Equal(t, typed, style.Parameters().Encode(), want)
		expect.Equal(t, typed+" read again", styleOf(t, want), style)
	}
}

func TestEachMistakeNamesItsCause(t *testing.T) {
	for typed, want := range map[string]string{
		"color=":                   "color: The colour is missing. In an address, leave out the #",
		"color=red":                `color: "red" is not a colour`,
		"color=1234":               `color: "1234" is not a colour`,
		"background=11223344":      `background: "11223344" is not a colour`,
		"color=808080":             "too close to scan: their contrast is 49%, and scanners need 50%",
		"background=656565":        "their contrast is 39%, and scanners need 40%",
		"color=ff0":                "too close to scan",
		"color=333&background=f00": "too close to scan",
		"color=fff":                "their contrast is 0%",
		"color=fff&background=000": "light code on a dark background. Swap the two.",
		"color=x&background=000":   `color: "x" is not a colour`,
		"margin=-1":                "margin: The margin must be",
		"margin=21":                "from 0 to 20",
		"margin=4px":               "margin: The margin must be",
		"size=63":                  "size: The size must be",
		"level=X":                  `level: The level of error correction must be L, M, Q or H, not "X"`,
		"logo=https://a.example/":  "logo: Write 1 for the logo that an admin has uploaded",
	} {
		_, err := ParseStyle(expect.Value(url.ParseQuery(typed)))
		mistakes := fault.All(err)
		if len(mistakes) != 1 || !strings.Contains(mistakes[0].Field+": "+mistakes[0].Message, want) {
			t.Errorf("%s gave %v, want only %q", typed, err, want)
		}
	}
}
