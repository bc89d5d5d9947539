package engine

import (
	"maps"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/validator/core"
	"github.com/vektah/gqlparser/v2/validator/rules"
)

// "Did you mean" compares each unknown name with every known one, so long queries go without.
const maxSuggestedQuery = 16 << 10

// ruleSets holds the validation rules, put in order once and not for each query.
type ruleSets struct{ suggesting, terse []core.RuleFunc }

func newRuleSets(literals core.RuleFunc) ruleSets {
	set := rules.NewDefaultRules()
	set.AddRule("StrictScalars", literals)
	set.AddRule("NoNullForDefaults", requireWhereUsed)
	suggesting := inOrder(set)
	for name, terse := range map[string]core.Rule{
		rules.FieldsOnCorrectTypeRule.Name: rules.FieldsOnCorrectTypeRuleWithoutSuggestions,
		rules.KnownArgumentNamesRule.Name:  rules.KnownArgumentNamesRuleWithoutSuggestions,
		rules.KnownTypeNamesRule.Name:      rules.KnownTypeNamesRuleWithoutSuggestions,
		rules.ValuesOfCorrectTypeRule.Name: rules.ValuesOfCorrectTypeRuleWithoutSuggestions,
	} {
		set.ReplaceRule(name, terse.RuleFunc)
	}
	return ruleSets{suggesting: suggesting, terse: inOrder(set)}
}

func inOrder(set *rules.Rules) []core.RuleFunc {
	byName := set.GetInner()
	ordered := make([]core.RuleFunc, 0, len(byName))
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		ordered = append(ordered, byName[name])
	}
	return ordered
}

// validate returns the first few errors of a query. A query can hold thousands that each quote
// megabytes of it, and the walk has no other way to stop than a panic.
func (e *Engine) validate(tree *ast.QueryDocument, size int) (errs gqlerror.List) {
	set := e.rules.suggesting
	if size > maxSuggestedQuery {
		set = e.rules.terse
	}
	type enough struct{}
	defer func() {
		if cause := recover(); cause != nil && cause != (enough{}) {
			panic(cause)
		}
	}()
	report := func(options ...core.ErrorOption) {
		var err gqlerror.Error
		for _, option := range options {
			option(&err)
		}
		if errs = append(errs, restate(CodeValidationFailed, &err)); len(errs) == maxErrors {
			panic(enough{})
		}
	}
	var events core.Events
	for _, rule := range set {
		rule(&events, report)
	}
	core.Walk(e.schema, tree, &events)
	return errs
}

// requireWhereUsed marks a variable as non-null when only its default lets it stand where null
// cannot. An explicit null is then refused with the other variables; in @skip it would panic.
func requireWhereUsed(events *core.Events, _ core.AddErrFunc) {
	events.OnValue(func(_ *core.Walker, value *ast.Value) {
		variable := value.VariableDefinition
		if variable == nil || variable.DefaultValue == nil || variable.DefaultValue.Kind == ast.NullValue {
			return
		}
		if value.ExpectedType != nil && value.ExpectedType.NonNull {
			variable.Type.NonNull = true
		}
	})
}

// checkLiterals holds inline values to the checks that variables get. The standard rules accept
// any literal for a custom scalar, any 64-bit number for Int, and {} for any scalar or enum.
func (e *Engine) checkLiterals(events *core.Events, report core.AddErrFunc) {
	events.OnValue(func(_ *core.Walker, value *ast.Value) {
		if value.Definition == nil || value.Kind == ast.Variable || value.Kind == ast.NullValue {
			return
		}
		if value.Kind == ast.ListValue && value.ExpectedType != nil && value.ExpectedType.Elem != nil {
			return
		}
		check := e.options.Scalars[value.Definition.Name]
		if value.Definition.Name == "Int" && value.Kind == ast.IntValue {
			check = checkInt
		}
		if check == nil && value.Kind == ast.ObjectValue && value.Definition.IsLeafType() {
			check = func(object any) error { return e.checkLeaf(value.Definition, object) }
		}
		if check == nil {
			return
		}
		literal, err := value.Value(nil)
		if err == nil {
			err = check(literal)
		}
		if err != nil {
			report(core.Message("%s is not a valid %s: %v", value, value.Definition.Name, err), core.At(value.Position))
		}
	})
}
