package link

import (
	"context"
	"net/netip"

	"golang.org/x/crypto/bcrypt"
	"golang.org/x/text/unicode/norm"

	"linkfold/internal/fault"
)

const (
	// MaxPasswordBytes is all that bcrypt reads.
	MaxPasswordBytes = 72
	// maxPasswords bounds the distinct passwords in one call, since each is slow to hash on purpose.
	maxPasswords = 100
	// maxHashCost keeps an imported hash from making every attempt take minutes.
	maxHashCost = 12

	// Wrong passwords allowed in a minute.
	guessesPerClient = 10
	guessesPerLink   = 60
)

// hasher hashes the passwords of one call, each distinct one once.
type hasher struct {
	hashes map[string]string
	// generate waits its turn, so that hashing leaves processors to the redirects, and gives up with the call.
	generate func(password string) ([]byte, error)
}

func (s *Service) newHasher(ctx context.Context) *hasher {
	return &hasher{generate: func(password string) ([]byte, error) {
		if err := s.hashing.Acquire(ctx, 1); err != nil {
			return nil, err
		}
		defer s.hashing.Release(1)
		return bcrypt.GenerateFromPassword([]byte(password), bcrypt.DefaultCost)
	}}
}

func (h *hasher) hash(password string) (string, error) {
	if password == "" {
		return "", nil
	}
	password = norm.NFC.String(password)
	switch hash, known := h.hashes[password]; {
	case known:
		return hash, nil
	case len(password) > MaxPasswordBytes:
		return "", invalid("password", "A password can have at most %d bytes.", MaxPasswordBytes)
	case len(h.hashes) == maxPasswords:
		return "", invalid("password", "One call can set at most %d different passwords. Send this link in another.", maxPasswords)
	case h.hashes == nil:
		h.hashes = map[string]string{}
	}
	hash, err := h.generate(password)
	if err != nil {
		return "", err
	}
	h.hashes[password] = string(hash)
	return string(hash), nil
}

func checkPasswordHash(hash string) error {
	const bcryptBytes = 60
	if cost, err := bcrypt.Cost([]byte(hash)); err != nil || cost > maxHashCost || len(hash) != bcryptBytes {
		return invalid("password", "The password hash is not a bcrypt hash with a cost of at most %d.", maxHashCost)
	}
	return nil
}

// unlocks checks a visitor's password. Only wrong ones count against the limits.
func (s *Service) unlocks(target *Target, client netip.Addr, password string) (bool, error) {
	tooMany := fault.New(fault.RateLimited, "", "There have been too many wrong passwords. Try again in a minute.")
	if !s.guessesByClient.Take(client, 1) {
		return false, tooMany
	}
	if !s.guessesByLink.Take(target.Key, 1) {
		s.guessesByClient.Refund(client)
		return false, tooMany
	}
	right := bcrypt.CompareHashAndPassword([]byte(target.Conditions.PasswordHash), norm.NFC.Bytes([]byte(password))) == nil
	if right {
		s.guessesByClient.Refund(client)
		s.guessesByLink.Refund(target.Key)
	}
	return right, nil
}
