package web

import (
	"encoding/json"
	"net/url"

	"linkfold/internal/link"
)

// The page's script polls these. Unlike a stream, a poll holds none of the browser's six connections to a host,
// passes any proxy, and checks the session each time.

const suggestedTags = 20

// counts is clicks by the data-count attribute of the elements that show them.
type counts map[string]int64

// liveLinks is the address of these links' counts.
func liveLinks(links ...*link.Link) string {
	query := url.Values{}
	for _, l := range links {
		query.Add("id", l.ID())
	}
	return "/-/live/links?" + query.Encode()
}

func (d *dashboard) linkCounts(r *request) error {
	ids := r.URL.Query()["id"]
	var keys []link.Key
	for _, id := range ids[:min(len(ids), pageSize)] {
		if key, err := link.ParseID(id); err == nil {
			keys = append(keys, key)
		}
	}
	links, err := d.Links.GetMany(r.Context(), r.actor, keys)
	if err != nil {
		return err
	}
	found := counts{}
	for _, l := range links {
		if l != nil {
			found[l.ID()] = l.Clicks
		}
	}
	return sendJSON(r, found)
}

func (d *dashboard) overallCount(r *request) error {
	query, err := periodOf(r)
	if err != nil {
		return err
	}
	query.SeriesOnly = true
	stats, err := d.Clicks.Overall(r.Context(), r.actor, r.URL.Query().Get("tag"), query)
	if err != nil {
		return err
	}
	return sendJSON(r, counts{"overall": stats.Clicks})
}

// suggestTags is asked as someone types, which spares every page a reading of all tags.
func (d *dashboard) suggestTags(r *request) error {
	tags, err := d.Links.Tags(r.Context(), r.actor, r.URL.Query().Get("prefix"), suggestedTags)
	if err != nil {
		return err
	}
	names := make([]string, len(tags))
	for i, tag := range tags {
		names[i] = tag.Name
	}
	return sendJSON(r, names)
}

func sendJSON[T counts | []string](r *request, value T) error {
	r.w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(r.w).Encode(value) // the browser has left
	return nil
}
