package code

import (
	"math"
	"math/bits"
)

const (
	alphabet = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	base     = uint64(len(alphabet))
)

// base62 writes the last width digits of the 128-bit number hi·2^64 + lo.
func base62(hi, lo uint64, width int) string {
	var digits [MaxWidth]byte
	for i := width - 1; i >= 0; i-- {
		var digit uint64
		lo, digit = bits.Div64(hi%base, lo, base)
		hi /= base
		digits[i] = alphabet[digit]
	}
	return string(digits[:width])
}

// space returns how many numbers have at most width digits, or MaxUint64 if
// that is more.
func space(radix uint64, width int) uint64 {
	n := uint64(1)
	for range width {
		var overflow uint64
		if overflow, n = bits.Mul64(n, radix); overflow != 0 {
			return math.MaxUint64
		}
	}
	return n
}
