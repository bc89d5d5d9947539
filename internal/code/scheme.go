// Package code makes the generated part of a short link: sources issue IDs,
// and schemes turn an ID or a URL into a candidate code. Whether a candidate
// is free is for the database's primary key to say.
package code

import (
	"errors"
	"fmt"
)

// The bounds of --code-width.
const (
	MinWidth = 4
	MaxWidth = 12
)

// MaxAttempts is how many candidates are tried for one link before giving up
// with ErrFull. With half of all codes taken, one link in 2^48 gets that far.
const MaxAttempts = 48

// ErrFull means that no free code of the configured width could be found.
var ErrFull = errors.New("no free code of this length is left: raise --code-width (existing links keep their codes)")

// A Scheme proposes codes. It is safe for concurrent use.
type Scheme interface {
	// Code returns a candidate for the link with this ID and destination.
	// While candidates are taken, call it again with a fresh ID and attempt
	// 1, 2, … below MaxAttempts.
	Code(id uint64, url string, attempt int) (string, error)
}

// NewScheme returns the scheme that --code-scheme names. Only "shuffled" uses
// the key, which must hold at least 16 random bytes.
func NewScheme(name string, width int, key []byte) (Scheme, error) {
	if width < MinWidth || width > MaxWidth {
		return nil, fmt.Errorf("--code-width must be from %d to %d, not %d", MinWidth, MaxWidth, width)
	}
	switch name {
	case "shuffled":
		return newShuffled(width, key)
	case "sequential":
		return sequential{width}, nil
	case "random":
		return random{width}, nil
	case "murmur":
		return murmur{width}, nil
	case "md5":
		if width != md5Width {
			return nil, fmt.Errorf("--code-scheme md5 needs --code-width %d, not %d", md5Width, width)
		}
		return md5Parts{}, nil
	}
	return nil, fmt.Errorf("--code-scheme must be shuffled, sequential, random, murmur or md5, not %q", name)
}
