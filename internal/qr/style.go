package qr

import (
	"errors"
	"net/url"
	"strconv"
	"strings"

	"linkfold/internal/fault"
)

// Sizes of an image's side, in pixels.
const (
	MinSize     = 64
	DefaultSize = 512
	MaxSize     = 2048
)

// Widths of the margin, in modules, which are the code's small squares. The standard asks for DefaultMargin.
const (
	DefaultMargin = 4
	MaxMargin     = 20
)

// Level is a level of error correction: L, M, Q or H. The zero Level is M, or higher where that takes no more modules.
type Level string

// Style is how a code looks. Get one from ParseStyle, which has checked that it scans.
type Style struct {
	// Size is the side in pixels. A PNG is larger if each module would get less than one.
	Size              int
	Color, Background Color
	Margin            int
	// Level counts only without a logo, which always takes H.
	Level    Level
	WithLogo bool
}

// ParseStyle reads the parameters size, color, background, margin, level and logo, each of which may be left out. It
// joins an error for each that is wrong.
func ParseStyle(parameters url.Values) (Style, error) {
	style := Style{Size: DefaultSize, Background: Color{0xff, 0xff, 0xff}, Margin: DefaultMargin}
	badColors := errors.Join(
		read(parameters, "color", parseColor, &style.Color),
		read(parameters, "background", parseColor, &style.Background),
	)
	if badColors == nil {
		badColors = checkContrast(style.Color, style.Background)
	}
	return style, errors.Join(
		read(parameters, "size", parseSize, &style.Size),
		badColors,
		read(parameters, "margin", parseMargin, &style.Margin),
		read(parameters, "level", parseLevel, &style.Level),
		read(parameters, "logo", parseSwitch, &style.WithLogo),
	)
}

// Parameters returns what ParseStyle reads as this style, without the defaults.
func (s Style) Parameters() url.Values {
	plain, _ := ParseStyle(nil) // The defaults hold no mistake.
	parameters := url.Values{}
	add := func(differs bool, name, value string) {
		if differs {
			parameters.Set(name, value)
		}
	}
	add(s.Size != plain.Size, "size", strconv.Itoa(s.Size))
	add(s.Color != plain.Color, "color", strings.TrimPrefix(s.Color.String(), "#"))
	add(s.Background != plain.Background, "background", strings.TrimPrefix(s.Background.String(), "#"))
	add(s.Margin != plain.Margin, "margin", strconv.Itoa(s.Margin))
	add(s.Level != plain.Level, "level", string(s.Level))
	add(s.WithLogo, "logo", "1")
	return parameters
}

// read parses one parameter into value, if it was given.
func read[T any](parameters url.Values, name string, parse func(field, typed string) (T, error), value *T) error {
	if !parameters.Has(name) {
		return nil
	}
	parsed, err := parse(name, strings.TrimSpace(parameters.Get(name)))
	if err == nil {
		*value = parsed
	}
	return err
}

func parseSize(field, typed string) (int, error) {
	size, err := strconv.Atoi(typed)
	if err != nil || size < MinSize || size > MaxSize {
		return 0, fault.Invalid(field, "The size must be a number of pixels from %d to %d.", MinSize, MaxSize)
	}
	return size, nil
}

func parseMargin(field, typed string) (int, error) {
	margin, err := strconv.Atoi(typed)
	if err != nil || margin < 0 || margin > MaxMargin {
		return 0, fault.Invalid(field, "The margin must be a number of the code's squares, from 0 to %d.", MaxMargin)
	}
	return margin, nil
}

func parseLevel(field, typed string) (Level, error) {
	switch level := Level(strings.ToUpper(typed)); level {
	case "L", "M", "Q", "H":
		return level, nil
	}
	return "", fault.Invalid(field, "The level of error correction must be L, M, Q or H, not %s.", fault.Quote(typed))
}

// parseSwitch takes a parameter without a value for yes.
func parseSwitch(field, typed string) (bool, error) {
	switch strings.ToLower(typed) {
	case "", "1", "true", "yes", "on":
		return true, nil
	case "0", "false", "no", "off":
		return false, nil
	}
	return false, fault.Invalid(field, "Write 1 for the logo that an admin has uploaded, or 0 for none, not %s.",
		fault.Quote(typed))
}
