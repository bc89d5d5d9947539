package engine

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"linkfold/internal/fault"
)

// variables checks the values given for an operation's variables and fills in their defaults.
//
// It stands in for gqlparser's VariableValues, which takes 5 for a String and "5" for an Int,
// leaves custom scalars to fail after earlier mutations have run, and by its reflection would
// take a quarter of the time of a large batch.
func (e *Engine) variables(operation *ast.OperationDefinition, given map[string]any) (map[string]any, *gqlerror.Error) {
	for _, variable := range operation.VariableDefinitions {
		value, ok := given[variable.Variable]
		if !ok && variable.DefaultValue != nil {
			if given == nil {
				given = map[string]any{}
			}
			given[variable.Variable], _ = variable.DefaultValue.Value(nil) // Validation has read it already.
			continue
		}
		if bad := e.checkValue(variable.Type, value); bad != nil {
			return nil, Errorf(fault.InvalidInput, "Variable $%s%s: %v.", variable.Variable, bad.path, bad.cause)
		}
	}
	return given, nil
}

// badValue is a mistake at a path, such as [3].expiresAt, inside a variable.
type badValue struct {
	path  string
	cause error
}

func (b *badValue) under(step string) *badValue {
	b.path = step + b.path
	return b
}

func (e *Engine) checkValue(want *ast.Type, value any) *badValue {
	if value == nil {
		if want.NonNull {
			return &badValue{cause: fmt.Errorf("a value of type %s is required", want)}
		}
		return nil
	}
	if want.Elem != nil {
		list, ok := value.([]any)
		if !ok {
			return e.checkValue(want.Elem, value) // One value stands for a list of one.
		}
		for i, item := range list {
			if bad := e.checkValue(want.Elem, item); bad != nil {
				return bad.under(fmt.Sprintf("[%d]", i))
			}
		}
		return nil
	}
	definition := e.schema.Types[want.NamedType]
	if definition.Kind == ast.InputObject {
		return e.checkObject(definition, value)
	}
	if err := e.checkLeaf(definition, value); err != nil {
		return &badValue{cause: fmt.Errorf("not a valid %s: %w", definition.Name, err)}
	}
	return nil
}

func (e *Engine) checkObject(definition *ast.Definition, value any) *badValue {
	object, ok := value.(map[string]any)
	if !ok {
		return &badValue{cause: fmt.Errorf("a %s must be an object", definition.Name)}
	}
	for name, member := range object {
		// Clients that send back what they fetched leave __typename in it.
		if name == "__typename" {
			continue
		}
		field := definition.Fields.ForName(name)
		if field == nil {
			return &badValue{cause: fmt.Errorf("%s has no field %q", definition.Name, name)}
		}
		if bad := e.checkValue(field.Type, member); bad != nil {
			return bad.under("." + name)
		}
	}
	for _, field := range definition.Fields {
		if field.Type.NonNull && field.DefaultValue == nil && object[field.Name] == nil {
			return e.checkValue(field.Type, nil).under("." + field.Name)
		}
	}
	return nil
}

func (e *Engine) checkLeaf(definition *ast.Definition, value any) error {
	text, isText := value.(string)
	if definition.Kind == ast.Enum {
		if definition.EnumValues.ForName(text) == nil {
			return fmt.Errorf("it has no value %v", value)
		}
		return nil
	}
	switch definition.Name {
	case "String":
		return expect(isText, "text in quotes")
	case "Boolean":
		_, isBool := value.(bool)
		return expect(isBool, "true or false")
	case "ID":
		return expect(isText || checkInt(value) == nil, "text in quotes")
	case "Int":
		return checkInt(value)
	}
	if check := e.options.Scalars[definition.Name]; check != nil {
		return check(value)
	}
	return errors.New("no argument takes this type")
}

func checkInt(value any) error {
	ok := false
	switch value.(type) {
	case json.Number, int64:
		_, err := graphql.UnmarshalInt32(value)
		ok = err == nil
	}
	return expect(ok, "a whole number of at most 32 bits")
}

func expect(ok bool, what string) error {
	if ok {
		return nil
	}
	return errors.New("expected " + what)
}
