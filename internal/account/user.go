package account

import (
	"context"
	"errors"
	"math/rand/v2"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"linkfold/internal/fault"
)

// MaxNameLength bounds the names of users and keys, in characters.
const MaxNameLength = 100

// User is a person or a program that owns links. Users are disabled, never deleted, so history keeps its names.
type User struct {
	// ID is random, and so reveals nothing of other users.
	ID int64
	// Name is unique in any letter case.
	Name      string
	Role      Role
	Disabled  bool
	CreatedAt time.Time
}

// UserPatch changes the fields that are not nil.
type UserPatch struct {
	Name     *string
	Role     *Role
	Disabled *bool
}

// CreateUser adds a user. Admins only.
func (s *Service) CreateUser(ctx context.Context, actor Actor, name string, role Role) (User, error) {
	if err := actor.MayAdminister(); err != nil {
		return User{}, err
	}
	user := s.newUser()
	if err := user.apply(UserPatch{Name: &name, Role: &role}); err != nil {
		return User{}, err
	}
	return user, nameTaken(s.store.AddUser(ctx, user), user.Name)
}

// EnsureUser returns the user with this name, and makes a member if there is none. Admins only.
func (s *Service) EnsureUser(ctx context.Context, actor Actor, name string) (User, error) {
	user, err := s.UserByName(ctx, actor, name)
	if !fault.Is(err, fault.NotFound) {
		return user, err
	}
	if user, err = s.CreateUser(ctx, actor, name, Member); errors.Is(err, ErrExists) {
		return s.UserByName(ctx, actor, name)
	}
	return user, err
}

// UpdateUser renames a user, changes their role, or disables them, which ends their sessions and stops their keys.
// Their links keep working. Admins only.
func (s *Service) UpdateUser(ctx context.Context, actor Actor, id int64, patch UserPatch) (User, error) {
	if err := actor.MayAdminister(); err != nil {
		return User{}, err
	}
	user, err := s.User(ctx, actor, id)
	if err != nil {
		return User{}, err
	}
	if err := user.apply(patch); err != nil {
		return User{}, err
	}
	if id == actor.User.ID && (user.Disabled || user.Role != Admin) {
		return User{}, fault.New(fault.InvalidInput, "", "You cannot disable or demote yourself. Ask another admin.")
	}
	defer s.forget()
	if err := s.store.SaveUser(ctx, user); err != nil {
		return User{}, nameTaken(err, user.Name)
	}
	if user.Disabled {
		return user, s.store.RemoveSessionsOf(ctx, id)
	}
	return user, nil
}

// User finds a user by ID. Admins only.
func (s *Service) User(ctx context.Context, actor Actor, id int64) (User, error) {
	if err := actor.MayInspect(); err != nil {
		return User{}, err
	}
	user, err := s.store.UserByID(ctx, id)
	return found(user, err, "There is no such user.")
}

// UserByName finds a user by name, in any letter case. Admins only.
func (s *Service) UserByName(ctx context.Context, actor Actor, name string) (User, error) {
	if err := actor.MayInspect(); err != nil {
		return User{}, err
	}
	name, err := cleanName(name)
	if err != nil {
		return User{}, err
	}
	user, err := s.store.UserByName(ctx, name)
	return found(user, err, "There is no user named "+fault.Quote(name)+".")
}

// Users lists everyone by name. Admins only.
func (s *Service) Users(ctx context.Context, actor Actor) ([]User, error) {
	if err := actor.MayInspect(); err != nil {
		return nil, err
	}
	return s.store.Users(ctx)
}

func (s *Service) newUser() User {
	// 53 bits survive a JavaScript number.
	return User{ID: rand.Int64N(1<<53-1) + 1, Role: Member, CreatedAt: s.timestamp()} //nolint:gosec // An ID is no secret.
}

func (u *User) apply(patch UserPatch) (err error) {
	if patch.Name != nil {
		if u.Name, err = cleanName(*patch.Name); err != nil {
			return err
		}
		if u.Name == "" {
			return fault.New(fault.InvalidInput, "name", "A user needs a name.")
		}
	}
	if patch.Role != nil {
		if u.Role = *patch.Role; u.Role != Member && u.Role != Editor && u.Role != Admin {
			return fault.New(fault.InvalidInput, "role", "The role must be member, editor or admin.")
		}
	}
	if patch.Disabled != nil {
		u.Disabled = *patch.Disabled
	}
	return nil
}

func cleanName(name string) (string, error) {
	name = norm.NFC.String(strings.Join(strings.Fields(name), " "))
	if !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) || utf8.RuneCountInString(name) > MaxNameLength {
		return "", fault.New(fault.InvalidInput, "name", "A name is plain text of at most %d characters.", MaxNameLength)
	}
	return name, nil
}

func nameTaken(err error, name string) error {
	if !errors.Is(err, ErrExists) {
		return err
	}
	taken := fault.New(fault.InvalidInput, "name", "There is already a user named %s.", fault.Quote(name))
	taken.Cause = err
	return taken
}

func found[T any](value *T, err error, missing string) (T, error) {
	var none T
	switch {
	case err != nil:
		return none, err
	case value == nil:
		return none, fault.New(fault.NotFound, "", "%s", missing)
	}
	return *value, nil
}
