package bot

import (
	"context"
	"slices"

	"linkfold/bot/view"
	"linkfold/internal/link"
)

// readLinks reads the team's links, or else the sender's own. A search of those covers all that the sender manages.
func (r *request) readLinks(ctx context.Context, listing view.Listing, size int) (link.Page, error) {
	query := link.Query{Order: listing.Order, After: listing.After, First: size}
	query.Search, query.Team = listing.Search, listing.Team
	if listing.Team {
		query.Order = link.MostClicked
	} else if listing.Search == "" {
		query.OwnerID = r.actor.User.ID
	}
	if listing.Archived {
		query.Status = link.Archived
	}
	return r.Links.List(ctx, r.actor, query)
}

// readTeamBeside reads the colleagues' links that the first page of a member's search also shows.
func (r *request) readTeamBeside(ctx context.Context, listing view.Listing) (link.Page, error) {
	if listing.Search == "" || listing.Archived || listing.After != "" || r.actor.ReachesAllLinks() {
		return link.Page{}, nil
	}
	team, err := r.readLinks(ctx, view.Listing{Search: listing.Search, Team: true}, view.ListSize)
	team.Links = slices.DeleteFunc(team.Links, func(l *link.Link) bool { return l.CanManage })
	return team, err
}

func (r *request) list(ctx context.Context, listing view.Listing) (view.Page, error) {
	page, err := r.readLinks(ctx, listing, view.ListSize)
	if err != nil || listing.Team {
		return r.render.Directory(listing, page), err
	}
	team, err := r.readTeamBeside(ctx, listing)
	var archived link.Page
	if err == nil && !listing.Archived && !page.HasNext {
		archived, err = r.readLinks(ctx, view.Listing{Search: listing.Search, Archived: true}, 0)
	}
	if archived.HasNext && len(page.Links)+len(team.Links) == 0 && !listing.FitsButton() {
		return r.list(ctx, view.Listing{Search: listing.Search, Archived: true})
	}
	return r.render.List(listing, page, team, archived.HasNext), err
}

// home draws the Home tab. The page that it opens on also has the team's most used links.
func (r *request) home(ctx context.Context, listing view.Listing) (view.Page, error) {
	page, err := r.readLinks(ctx, listing, view.HomeSize)
	var team link.Page
	if err == nil && listing == (view.Listing{}) {
		team, err = r.readLinks(ctx, view.Listing{Team: true}, view.FewLinks)
	}
	return r.render.Home(listing, page, team.Links), err
}
