package qr

import (
	"encoding/hex"
	"strings"

	"linkfold/internal/fault"
)

// minContrast is how much darker than any background a code must be, in percent of the way from white to black.
const minContrast = 40

// Color is red, green and blue.
type Color [3]byte

// String returns the colour as #rrggbb.
func (c Color) String() string { return "#" + hex.EncodeToString(c[:]) }

// parseColor reads 3 or 6 hex digits, with or without a #.
func parseColor(field, typed string) (Color, error) {
	if typed == "" {
		// A browser sends nothing of an address from its first # on.
		return Color{}, fault.Invalid(field, "The colour is missing. In an address, leave out the # or write it as %%23.")
	}
	digits := []byte(strings.TrimPrefix(typed, "#"))
	if len(digits) == 3 {
		digits = []byte{digits[0], digits[0], digits[1], digits[1], digits[2], digits[2]}
	}
	channels, err := hex.AppendDecode(nil, digits)
	if err != nil || len(channels) != len(Color{}) {
		return Color{}, fault.Invalid(field, "%s is not a colour. Write 3 or 6 hex digits, such as 1a2b3c.",
			fault.Quote(typed))
	}
	return Color(channels), nil
}

// contrast returns by how many percent light is brighter than dark. Scanners see only grey, which some work out by
// BT.601 and others by BT.709, so the lesser of the two counts. The ratio that is used for text would not do: it passes
// dark grey on red, which are one grey to a scanner.
func contrast(dark, light Color) int {
	red := int(light[0]) - int(dark[0])
	green := int(light[1]) - int(dark[1])
	blue := int(light[2]) - int(dark[2])
	bt601 := 2990*red + 5870*green + 1140*blue
	bt709 := 2126*red + 7152*green + 722*blue
	return min(bt601, bt709) / (255 * 100)
}

// neededContrast is more than minContrast on a bright background, since common scanners take for dark only what is at
// most half as bright as an empty area.
func neededContrast(background Color) int {
	return max(minContrast, (contrast(Color{}, background)+1)/2)
}

// checkContrast refuses colours that a scanner may fail on.
func checkContrast(color, background Color) error {
	found, swapped := contrast(color, background), contrast(background, color)
	switch {
	case found >= neededContrast(background):
		return nil
	case swapped >= minContrast:
		return fault.Invalid("color", "The colour %s is lighter than the background %s, "+
			"and many scanners cannot read a light code on a dark background. Swap the two.", color, background)
	}
	return fault.Invalid("color", "The colour %s and the background %s are too close to scan: "+
		"their contrast is %d%%, and scanners need %d%%. Choose a darker colour or a lighter background.",
		color, background, max(found, swapped, 0), neededContrast(background))
}
