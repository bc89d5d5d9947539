package graph

import (
	"strings"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"linkfold/internal/link"
)

// The core writes "none" as a zero value, and the API as null. These translate.

func optional[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return new(value)
}

func optionalTime(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return new(t)
}

func orZero[T any](value *T) T {
	var zero T
	return or(value, zero)
}

// or also gives an argument its default when a client passes an explicit null.
func or[T any](value *T, fallback T) T {
	if value == nil {
		return fallback
	}
	return *value
}

// patch carries over a field whose null the core takes as it is.
func patch[T any](field graphql.Omittable[T]) link.Optional[T] {
	return link.Optional[T]{Value: field.Value(), Given: field.IsSet()}
}

// patchOrZero carries over a field that the core clears by its zero value.
func patchOrZero[T any](field graphql.Omittable[*T]) link.Optional[T] {
	return link.Optional[T]{Value: orZero(field.Value()), Given: field.IsSet()}
}

// toEnum and fromEnum translate between the core's lower-case names and the API's enum values.
func toEnum[Enum, Name ~string](name Name) Enum { return Enum(strings.ToUpper(string(name))) }

func fromEnum[Name, Enum ~string](value Enum) Name { return Name(strings.ToLower(string(value))) }

func each[From, To any](list []From, convert func(From) To) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}
