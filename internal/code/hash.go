package code

import (
	"crypto/md5" //nolint:gosec // It spreads codes; nothing relies on its strength.
	"crypto/rand"
	"encoding/binary"

	"github.com/twmb/murmur3"
)

// murmur writes the MurmurHash3 of the URL: the 32-bit form, which fits in six
// digits, or for wider codes the 128-bit one.
type murmur struct{ width int }

func (m murmur) Code(_ uint64, url string, attempt int) (string, error) {
	if attempt > 0 {
		url += rand.Text()
	}
	if m.width <= 6 {
		return base62(0, uint64(murmur3.StringSum32(url)), m.width), nil
	}
	hi, lo := murmur3.StringSum128(url)
	return base62(hi, lo, m.width), nil
}

const (
	md5Width    = 6
	md5Alphabet = "abcdefghijklmnopqrstuvwxyz012345"
)

// md5Parts offers the four 32-bit parts of the URL's MD5 digest in turn, each
// as its low 30 bits in six characters, lowest first.
type md5Parts struct{}

func (md5Parts) Code(_ uint64, url string, attempt int) (string, error) {
	const parts = md5.Size / 4
	if attempt >= parts {
		url += rand.Text()
	}
	digest := md5.Sum([]byte(url)) //nolint:gosec // See the import.
	part := binary.BigEndian.Uint32(digest[attempt%parts*4:])
	var code [md5Width]byte
	for i := range code {
		code[i] = md5Alphabet[part&31]
		part >>= 5
	}
	return string(code[:]), nil
}
