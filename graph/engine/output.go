package engine

import (
	"context"
	"io"
	"reflect"
	"sync/atomic"

	"github.com/99designs/gqlgen/graphql"
)

// output sees every field of one operation on its way out. It writes plain data itself (see
// plan), and keeps the response within its size limit.
type output struct {
	operation *graphql.OperationContext
	layouts   *layouts
	size      atomic.Int64
}

// rendered is JSON that gqlgen copies into the response in place of a field's value.
type rendered []byte

func (r rendered) MarshalGQL(w io.Writer) { _, _ = w.Write(r) }

func (o *output) field(ctx context.Context, next graphql.Resolver) (any, error) {
	result, err := next(ctx)
	if err != nil || result == nil {
		return result, err
	}
	field := graphql.GetFieldContext(ctx).Field
	value := reflect.ValueOf(result)
	p, plain := o.plan(field, value.Type())
	if !plain {
		return result, nil
	}
	w := writer{room: MaxResponseSize - int(o.size.Load())}
	w.value(&p, value)
	if o.size.Add(int64(w.Len())) > MaxResponseSize {
		return nil, LimitResponseSize.Exceeded()
	}
	return rendered(w.Bytes()), nil
}
