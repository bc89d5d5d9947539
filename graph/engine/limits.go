package engine

import "github.com/vektah/gqlparser/v2/gqlerror"

// Limit is a bound on one request or connection. A refusal carries its name in extensions.limit.
type Limit string

// The limits, by the names that clients see.
const (
	LimitBodySize     Limit = "bodySize"
	LimitTokens       Limit = "tokens"
	LimitDepth        Limit = "depth"
	LimitAliases      Limit = "aliases"
	LimitAliasLength  Limit = "aliasLength"
	LimitSelections   Limit = "selections"
	LimitCost         Limit = "cost"
	LimitResponseSize Limit = "responseSize"
	LimitOperations   Limit = "operations"
)

// The limits' values. Each leaves room for a batch of 1,000 links, written inline or as
// variables, with every stored field read back, and for any client's introspection query.
const (
	MaxBodySize     = 4 << 20
	MaxTokens       = 50_000
	MaxDepth        = 20
	MaxAliases      = 100
	MaxAliasLength  = 255
	MaxSelections   = 1_000
	MaxCost         = 100_000
	MaxResponseSize = 64 << 20
	MaxOperations   = 100
)

// Exceeded returns the refusal of something that went past l.
func (l Limit) Exceeded() *gqlerror.Error {
	var most int
	var format string
	switch l {
	case LimitBodySize:
		most, format = MaxBodySize, "The request is larger than the body size limit of %d bytes."
	case LimitTokens:
		most, format = MaxTokens, "The query is longer than the limit of %d tokens."
	case LimitDepth:
		most, format = MaxDepth, "The query nests deeper than the depth limit of %d."
	case LimitAliases:
		most, format = MaxAliases, "The query has more than the limit of %d aliases."
	case LimitAliasLength:
		most, format = MaxAliasLength, "An alias is longer than the limit of %d characters."
	case LimitSelections:
		most, format = MaxSelections, "With its fragments expanded, the query has more than the limit of %d selections."
	case LimitCost:
		most, format = MaxCost, "The operation costs more than the cost limit of %d: ask for smaller pages or fewer fields."
	case LimitResponseSize:
		most, format = MaxResponseSize, "The response would be larger than the limit of %d bytes."
	case LimitOperations:
		most, format = MaxOperations, "This connection already runs its limit of %d operations."
	}
	err := Errorf(CodeLimitExceeded, format, most)
	err.Extensions["limit"] = l
	err.Extensions["max"] = most
	return err
}
