package web

import (
	"slices"
	"strconv"

	"linkfold/internal/account"
	"linkfold/internal/fault"
	"linkfold/internal/link"
)

// shownColleagues is how many people the page lists. The search finds the others.
const shownColleagues = 10

type giftPage struct {
	*request
	Search     *form
	Colleagues []account.User
	// More is set when more people match than are listed.
	More bool
}

// showGift lists the people to whom the link can be given.
func (d *dashboard) showGift(r *request) error {
	if err := r.Link.mayManage(); err != nil {
		return err
	}
	p := &giftPage{request: r, Search: newForm(r.URL.Query())}
	// One of those found may be the owner, and one more tells that the list goes on.
	found, err := d.Accounts.Colleagues(r.Context(), r.Actor, p.Search.text("q"), shownColleagues+2)
	if err != nil && !r.Form.addMistakes(err) {
		return err
	}
	found = slices.DeleteFunc(found, func(user account.User) bool { return user.ID == r.Link.Owner.ID })
	p.Colleagues = found[:min(len(found), shownColleagues)]
	p.More = len(found) > shownColleagues
	r.setAddress(r.Link.Path() + "/give?" + r.URL.RawQuery)
	r.Tab = "give"
	return d.render(r, "link-give", "Give away · "+r.Link.Name(), p)
}

// giveLink ends on the link's page, or on the list if the giver can no longer see the link.
func (d *dashboard) giveLink(r *request) error {
	ownerID, err := strconv.ParseInt(r.PathValue("user"), 10, 64)
	if err != nil {
		return noSuchPage()
	}
	patch := link.Patch{Values: link.Draft{OwnerID: ownerID}, Fields: []link.Field{link.FieldOwner}}
	given, err := d.Links.Update(r.Context(), r.Actor, r.Link.Key, patch)
	if err != nil {
		return err
	}
	toast := "Gave /" + given.Code + " to " + given.Owner.Name
	if _, err := d.Links.Get(r.Context(), r.Actor, given.Key); fault.Is(err, fault.NotFound) {
		return r.redirect(r.ListAddress(), toast)
	}
	return r.redirect(r.Link.Path(), toast)
}
