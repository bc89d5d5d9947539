// Package model holds the API's types as plain structs, generated from the schema, and its scalars.
package model

import (
	"encoding/json"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"linkfold/graph/engine"
)

// MarshalTime writes a Time in UTC.
func MarshalTime(t time.Time) graphql.Marshaler {
	return graphql.WriterFunc(func(w io.Writer) { _, _ = w.Write(engine.AppendTime(nil, t)) })
}

// UnmarshalTime reads RFC 3339. A time without an offset is ambiguous, and so refused.
func UnmarshalTime(value any) (time.Time, error) {
	text, _ := value.(string)
	t, err := time.Parse(time.RFC3339Nano, strings.ToUpper(text))
	if err != nil {
		return time.Time{}, errors.New("expected a date, a time and an offset, such as 2030-01-31T09:00:00+01:00")
	}
	// The core takes the zero time for none, and RFC 3339 cannot write a year past 9999.
	if t = t.UTC(); t.Year() < 1970 || t.Year() > 9999 {
		return time.Time{}, errors.New("expected a time in the years 1970 to 9999")
	}
	return t, nil
}

// MarshalInt64 writes an Int64 as a JSON number.
func MarshalInt64(n int64) graphql.Marshaler { return graphql.MarshalInt64(n) }

// UnmarshalInt64 reads a whole JSON number, and no string or fraction.
func UnmarshalInt64(value any) (int64, error) {
	switch value := value.(type) {
	case int64:
		return value, nil
	case json.Number:
		if n, err := value.Int64(); err == nil {
			return n, nil
		}
	}
	return 0, errors.New("expected a whole number of at most 64 bits")
}
