package graph

import (
	"slices"
	"unicode/utf8"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
)

// What running an operation takes, in bytes. TestChargesCoverWhatIsHeld compares them with the heap.
const (
	// An argument is built anew for each field that uses it. The core then copies its text, to clean and to store it.
	bytesPerInputObject = 2 << 10
	bytesPerInputValue  = 32
	inputTextCopies     = 2
	// bytesPerGoroutine is the stack on which a field calls the database. A list's items take turns on one.
	bytesPerGoroutine = 16 << 10
	// gqlgen keeps this much of each object and field until it writes the response.
	bytesPerObject = 192
	bytesPerField  = 96
	// A mutation's answer is estimated with these, for each value that cannot be long and each item of a list.
	bytesPerShortValue = 64
	bytesPerListItem   = 128
	// maxReservedReads caps the guess at what a mutation's answer reads, which for many links would fit no share.
	maxReservedReads = 8 << 20
)

// estimate works out an operation's cost and memory before it runs. gqlgen's complexity functions cannot do this,
// since they do not see a parent's arguments.
type estimate struct {
	prices priceTable
	// variableSizes spares measuring a variable again for each field that uses it.
	variableSizes map[string]inputSize

	// cost is exact up to MaxCost.
	cost int
	// unpublishable names the first field that a publishable key may not select.
	unpublishable string
	// charged is held from the start: arguments and goroutines.
	charged int
	// echoed is the text of arguments that a mutation's answer repeats, and size the most that the rest of it takes.
	echoed, size int
	// held is what gqlgen keeps of that answer meanwhile, and reads what its resolvers load.
	held, reads int

	// The rest is about the root field in hand. If it creates links, inputObjects bounds every list in its answer and
	// longFields counts how often each long field is selected. Otherwise inputObjects is 0.
	input        inputSize
	inputObjects int
	longFields   map[*ast.FieldDefinition]int
}

func (e *estimate) addRoot(root *ast.Field, op *graphql.OperationContext) {
	e.input, e.inputObjects, e.longFields = inputSize{}, 0, map[*ast.FieldDefinition]int{}
	e.addField(root, arguments{variables: op.Variables}, 1, 1)
	e.charged += e.input.objects*bytesPerInputObject + e.input.values*bytesPerInputValue + e.input.text*inputTextCopies
	if op.Operation.Operation != ast.Mutation {
		e.charged += bytesPerGoroutine
	}
	repeats := 0
	for _, count := range e.longFields {
		repeats = max(repeats, count)
	}
	e.echoed += repeats * (e.input.text + e.input.values*len(`"",`))
}

// addField adds a field and those below it. Its cost is for the number of times that it is assumed to resolve, and its
// memory for the most times that it can.
func (e *estimate) addField(field *ast.Field, parent arguments, assumed, most int) {
	price, own, owner := e.prices.of(field), arguments{field, parent.variables}, field.ObjectDefinition.Name
	if price.inherits {
		own = parent
	}
	e.cost += price.batch + assumed*(1+price.fetch)
	if e.unpublishable == "" && field.Name != "__typename" && !slices.Contains(publishableFields[owner], field.Name) {
		e.unpublishable = owner + "." + field.Name
	}
	for _, argument := range field.Arguments {
		e.addLiteral(argument.Value)
	}
	if price.creates {
		e.inputObjects = max(e.input.objects, 1)
	}
	if parent.field != nil && price.fetch+price.batch > 0 {
		e.charged += bytesPerGoroutine
	}

	e.held += most * bytesPerField
	e.size += most * (keyBytes(field) + bytesPerShortValue)
	if price.reads != nil {
		e.reads += most * price.reads(own)
	}
	if e.inputObjects == 0 {
		e.size += most * price.text
	} else if price.text > 0 {
		e.longFields[field.Definition]++
	}

	items, maxItems := price.items, price.maxItems
	if price.length != nil {
		items = price.length(own, parent)
		maxItems = items
	}
	assumed = min(assumed*max(items, 1), MaxCost)
	most *= max(maxItems, 1)
	if price.maxItems > 0 && e.inputObjects > 0 {
		most = min(most, e.inputObjects)
	}
	if price.length != nil || price.maxItems > 0 {
		e.reads += most * bytesPerListItem
	}
	if len(field.SelectionSet) > 0 {
		e.held += most * bytesPerObject
	}
	for child := range fields(field.SelectionSet) {
		e.addField(child, own, assumed, most)
	}
}

func (e *estimate) addLiteral(value *ast.Value) {
	switch value.Kind {
	case ast.Variable:
		e.input.add(e.variableSizes[value.Raw])
	case ast.ObjectValue:
		e.input.add(inputSize{objects: 1, values: 1})
	default:
		e.input.add(inputSize{values: 1, text: storedBytes(value.Raw)})
	}
	for _, child := range value.Children {
		e.addLiteral(child.Value)
	}
}

// inputSize counts the objects, values and bytes of text in arguments.
type inputSize struct{ objects, values, text int }

func (in *inputSize) add(more inputSize) {
	*in = inputSize{in.objects + more.objects, in.values + more.values, in.text + more.text}
}

func measureJSON(value any) inputSize {
	in := inputSize{values: 1}
	switch value := value.(type) {
	case string:
		in.text = storedBytes(value)
	case map[string]any:
		in.objects = 1
		for _, member := range value {
			in.add(measureJSON(member))
		}
	case []any, []string, []map[string]any:
		for _, item := range graphql.CoerceList(value) {
			in.add(measureJSON(item))
		}
	}
	return in
}

// storedBytes is the most that text takes in an answer, if it is a URL that gets percent-encoded on its way.
func storedBytes(text string) int {
	size := escapedBytes(text)
	for i := range len(text) {
		if text[i] == ' ' || text[i] >= utf8.RuneSelf {
			size += len("20")
		}
	}
	return size
}
