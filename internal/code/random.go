package code

import "crypto/rand"

// unguessableWidth gives 71 bits.
const unguessableWidth = 12

// Unguessable returns a random code for a protected link: width characters,
// but never fewer than 12.
func Unguessable(width int) string {
	return randomCode(max(width, unguessableWidth))
}

// random draws every code with equal chance.
type random struct{ width int }

func (r random) Code(uint64, string, int) (string, error) {
	return randomCode(r.width), nil
}

func randomCode(width int) string {
	code := make([]byte, 0, width)
	var pool [16]byte
	for len(code) < width {
		_, _ = rand.Read(pool[:]) // It never fails.
		for _, b := range pool {
			// Wrapping 62 and 63 around would favour the first two digits.
			if digit := uint64(b & 63); digit < base && len(code) < width {
				code = append(code, alphabet[digit])
			}
		}
	}
	return string(code)
}
