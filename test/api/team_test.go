package api_test

import (
	"testing"

	"linkfold/internal/account"
	"linkfold/test/expect"
)

func TestATeamSharesALink(t *testing.T) {
	admin := start(t)
	owner, colleague := admin.as("owner", account.Member), admin.as("colleague", account.Member)
	admin.expect(`mutation { addDomain(name: "go", defaultSharing: TEAM_EDIT) { domain { defaultSharing } } }`, nil,
		`{"addDomain": {"domain": {"defaultSharing": "TEAM_EDIT"}}}`)
	admin.expect(`mutation { updateDomain(name: "go", fallbacks: {rootUrl: null}) { domain { defaultSharing } } }`, nil,
		`{"updateDomain": {"domain": {"defaultSharing": "TEAM_EDIT"}}}`)
	id, _ := owner.create(vars{"url": "https://example.com/wiki/%s", "alias": "wiki", "domain": "go"})
	owner.create(vars{"url": "https://example.com/diary", "alias": "wikis", "domain": "go", "sharing": "PRIVATE"})

	colleague.expect(`{ own: links { totalCount } nearLinks(name: "wkii") { code }
		team: links(filter: {team: true}) { nodes { code sharing canEdit canManage offersForwardPath owner { name } } }
		shared: link(code: "wiki", domain: "go") { stats { clicks } } private: link(code: "wikis", domain: "go") { id } }`,
		nil, `{"own": {"totalCount": 0}, "nearLinks": [{"code": "wiki"}], "shared": {"stats": {"clicks": 0}}, "private": null,
		"team": {"nodes": [{"code": "wiki", "sharing": "TEAM_EDIT", "canEdit": true, "canManage": false,
		"offersForwardPath": true, "owner": {"name": "owner"}}]}}`)

	expect.Equal(t, "a colleague's edit", colleague.update(id, vars{"url": "https://example.com/wrong"}).mistake(), "")
	for field, value := range (vars{"sharing": "PRIVATE", "ownerId": colleague.id(), "forwardPath": true}) {
		colleague.refused("FORBIDDEN", `mutation($id: ID!, $input: UpdateLinkInput!) {
			updateLink(id: $id, input: $input) { created } }`, vars{"id": id, "input": vars{field: value}})
	}
	owner.expect(`mutation($id: ID!) { putBackDestination(id: $id, version: 1) {
		link { url history { version user { name } } } } }`, vars{"id": id},
		`{"putBackDestination": {"link": {"url": "https://example.com/wiki/%s", "history": [
		{"version": 2, "user": {"name": "owner"}}, {"version": 1, "user": {"name": "colleague"}},
		{"version": 0, "user": {"name": "owner"}}]}}}`)

	recipient := owner.must(`{ colleagues(search: "COLL") { id } }`, nil).list("colleagues")[0].text("id")
	expect.Equal(t, "a gift", owner.update(id, vars{"ownerId": recipient, "sharing": nil}).mistake(), "")
	colleague.expect(`{ links { nodes { code sharing } } }`, nil,
		`{"links": {"nodes": [{"code": "wiki", "sharing": "PRIVATE"}]}}`)
	owner.expect(`{ link(code: "wiki", domain: "go") { id } }`, nil, `{"link": null}`)
}

func TestAColleagueGetsNoProtectedDestination(t *testing.T) {
	admin := start(t)
	id, _ := admin.create(vars{
		"url": "https://example.com/secret", "alias": "plan", "sharing": "TEAM_VIEW",
		"rules": []vars{{"url": "https://example.com/secret-b", "weight": 50}},
	})
	admin.app.Visit("plan")
	admin.update(id, vars{"url": "https://example.com/secret-c", "password": "open sesame"})
	admin.as("colleague", account.Member).expect(`{ link(code: "plan") {
		url destinationHidden hasPassword rules { url } stats { destinations { name } } history { changes { field } } } }`,
		nil, `{"link": {"url": "", "destinationHidden": true, "hasPassword": true, "rules": [], "stats": {"destinations": []},
		"history": [{"changes": [{"field": "password"}]}, {"changes": []}]}}`)
}
