package graph

import (
	"time"

	"github.com/99designs/gqlgen/graphql"

	"linkfold/graph/engine"
	"linkfold/graph/model"
	"linkfold/internal/click"
	"linkfold/internal/link"
)

// What a field that reads the database costs, where writing out one field costs 1.
const (
	lookup = 100
	search = 1_000
	scan   = 5_000
)

// prices lists the fields that cost more than 1, and the length of every list of objects: exact
// where an argument sets it, and otherwise a generous guess.
func prices(now func() time.Time) map[engine.Coordinate]engine.Price {
	page := func(_, parent engine.Arguments) int { return first(parent, defaultPage, link.MaxPage) }
	table := map[engine.Coordinate]engine.Price{}
	for typeName, fields := range map[string]map[string]engine.Price{
		"Query": {
			"link":         {Fetch: lookup},
			"links":        {Fetch: search},
			"tags":         {Fetch: scan, Size: firstOf(defaultTags, link.MaxTagList)},
			"stats":        {Fetch: scan},
			"users":        {Fetch: search, Items: 1000},
			"identities":   {Fetch: search, Items: 1000},
			"keys":         {Fetch: search, Items: 1000},
			"blockedHosts": {Fetch: search, Items: 1000},
			"domains":      {Items: 100},
			"webhooks":     {Fetch: search, Items: 100},
			"_entities":    {Fetch: search, Size: lengthOf("representations")},
		},
		"Mutation": {
			"createLinks":   {Fetch: search, Size: lengthOf("inputs")},
			"handOverLinks": {Fetch: scan},
			"testWebhook":   {Fetch: scan},
		},
		"LinkConnection": {"nodes": {Size: page}, "edges": {Size: page}, "totalCount": {Fetch: scan}},
		"Link": {
			"rules":   {Items: 3},
			"history": {Batch: search, Size: firstOf(defaultHistory, link.MaxHistory)},
			"stats":   {Batch: scan, Fetch: 20},
		},
		"LinkEvent": {"changes": {Items: 3}},
		"LinkStats": {
			"series":       {Size: func(_, stats engine.Arguments) int { return points(stats, now()) }},
			"referrers":    {Items: 100},
			"countries":    {Items: 50},
			"browsers":     {Items: 20},
			"systems":      {Items: 10},
			"devices":      {Items: 5},
			"destinations": {Items: 5},
		},
		"__Schema": {"types": {Items: 100}, "directives": {Items: 20}},
		"__Type":   {"fields": {Items: 4}},
	} {
		for field, price := range fields {
			table[engine.Coordinate{Type: typeName, Field: field}] = price
		}
	}
	return table
}

func lengthOf(argument string) func(own, _ engine.Arguments) int {
	return func(own, _ engine.Arguments) int { return own.Len(argument) }
}

func firstOf(fallback, most int) func(own, _ engine.Arguments) int {
	return func(own, _ engine.Arguments) int { return first(own, fallback, most) }
}

// first is the size of page asked for. The core refuses one past most, with a better message.
func first(arguments engine.Arguments, fallback, most int) int {
	value := arguments.Value("first")
	if value == nil {
		return fallback
	}
	n, _ := graphql.UnmarshalInt(value) // The engine has checked it.
	return min(n, most)
}

// points estimates the length of a series from the arguments of its stats field.
func points(stats engine.Arguments, now time.Time) int {
	const day, pointsByDefault = 24 * time.Hour, 31
	from, err := model.UnmarshalTime(stats.Value("from"))
	if err != nil {
		return pointsByDefault
	}
	to, err := model.UnmarshalTime(stats.Value("to"))
	if err != nil {
		to = now
	}
	var step time.Duration
	interval, _ := stats.Value("interval").(string)
	switch click.Interval(interval) {
	case click.Hour:
		step = time.Hour
	case click.Week:
		step = 7 * day
	case click.Month:
		step = 30 * day
	default:
		step = day
	}
	return min(int(to.Sub(from)/step)+2, click.MaxPoints)
}
