package web

import (
	"slices"
	"strconv"
	"strings"
)

// pageSize is how many rows any list shows at once.
const pageSize = 25

// pager holds the addresses of a list's neighbouring pages. Each is empty at its end of the list.
type pager struct{ Previous, Next string }

// narrow searches and pages a list that the core gives whole, such as users or keys.
func narrow[T any](r *request, all []T, words func(T) string) ([]T, pager) {
	query := r.URL.Query()
	wanted := strings.ToLower(strings.TrimSpace(query.Get("q")))
	all = slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !strings.Contains(strings.ToLower(words(item)), wanted) })

	last := max(1, (len(all)+pageSize-1)/pageSize)
	number, _ := strconv.Atoi(query.Get("page")) // anything else means the first
	number = min(max(number, 1), last)
	var p pager
	if number > 1 {
		p.Previous = r.varied("page", strconv.Itoa(number-1))
	}
	if number < last {
		p.Next = r.varied("page", strconv.Itoa(number+1))
	}
	return all[(number-1)*pageSize : min(number*pageSize, len(all))], p
}
