package graph

import (
	"linkfold/graph/model"
	"linkfold/internal/fault"
)

// mistakes sorts the error of a mutation: one that the caller can mend goes into the payload, and
// any other is returned, to become a top-level error.
func mistakes(err error) ([]model.UserError, error) {
	if known := fault.From(err); known != nil && known.IsMistake() {
		return []model.UserError{{Code: known.Code, Field: optional(known.Field), Message: known.Message}}, nil
	}
	return nil, err
}

// outcome is mistakes for a mutation that also gives a value, which it shows unless there is an error.
func outcome[Value, Shown any](value Value, err error, show func(Value) Shown) (*Shown, []model.UserError, error) {
	if err == nil {
		return new(show(value)), nil, nil
	}
	userErrors, err := mistakes(err)
	return nil, userErrors, err
}

func deletePayload(id string, err error) (model.DeletePayload, error) {
	if err == nil {
		return model.DeletePayload{DeletedID: &id}, nil
	}
	userErrors, err := mistakes(err)
	return model.DeletePayload{UserErrors: userErrors}, err
}
