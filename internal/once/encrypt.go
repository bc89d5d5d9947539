package once

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
)

// A result can hold a new key, a session or a protected destination. It is encrypted under its token, of which the
// database has only another hash.

func hashOf(token string) []byte {
	sum := sha256.Sum256([]byte("name\x00" + token))
	return sum[:]
}

// cipherFor returns a cipher that never seals to an empty slice, even an empty result.
func cipherFor(token string) cipher.AEAD {
	key := sha256.Sum256([]byte("key\x00" + token))
	block, _ := aes.NewCipher(key[:])              // fails only for a key of another size
	aead, _ := cipher.NewGCMWithRandomNonce(block) // fails only for a cipher other than AES
	return aead
}
