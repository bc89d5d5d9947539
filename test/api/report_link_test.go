package api_test

import (
	"net/http"
	"path"
	"testing"

	"linkfold/internal/account"
	"linkfold/internal/reportlink"
	"linkfold/test/expect"
)

func TestReportLinks(t *testing.T) {
	admin := start(t)
	member := admin.as("member", account.Member)
	linkID, _ := member.create(vars{"url": "https://example.com/"})
	const create = `mutation($input: CreateReportLinkInput) {
		createReportLink(input: $input) { url reportLink { id } userErrors { code field } } }`
	member.expect(create, vars{"input": vars{"timeZone": "Mars", "expiresAt": "2020-01-01T00:00:00Z"}},
		`{"createReportLink": {"url": null, "reportLink": null, "userErrors": [
			{"code": "INVALID_INPUT", "field": "timeZone"}, {"code": "INVALID_INPUT", "field": "expiresAt"}]}}`)
	admin.expect(create, vars{"input": vars{"ownerId": "nobody"}},
		`{"createReportLink": {"url": null, "reportLink": null, "userErrors": [{"code": "NOT_FOUND", "field": "ownerId"}]}}`)
	admin.expect(create, vars{"input": vars{"linkId": ""}},
		`{"createReportLink": {"url": null, "reportLink": null, "userErrors": [{"code": "NOT_FOUND", "field": null}]}}`)
	admin.must(create, vars{"input": vars{"tag": "spring", "ownerId": member.id(), "timeZone": "Europe/Berlin"}})
	made := member.must(create, vars{"input": vars{"linkId": linkID, "name": "For Acme"}})

	admin.expect(`{ reportLinks { name status maker { name } linkId tag owner { name } domain timeZone expiresAt } }`, nil,
		`{"reportLinks": [
			{"name": "For Acme", "status": "ACTIVE", "maker": {"name": "member"}, "linkId": "`+linkID+`", "tag": null,
				"owner": null, "domain": null, "timeZone": "UTC", "expiresAt": null},
			{"name": null, "status": "ACTIVE", "maker": {"name": "admin"}, "linkId": null, "tag": "spring",
				"owner": {"name": "member"}, "domain": null, "timeZone": "Europe/Berlin", "expiresAt": null}]}`)
	member.expect(`{ reportLinks { name } }`, nil, `{"reportLinks": [{"name": "For Acme"}]}`)

	address := reportlink.Path + path.Base(made.text("createReportLink.url"))
	expect.Equal(t, "the page", admin.app.Do(http.MethodGet, address, "").Status, http.StatusOK)
	id := made.text("createReportLink.reportLink.id")
	member.expect(`mutation($id: ID!) { revokeReportLink(id: $id) { deletedId } }`, vars{"id": id},
		`{"revokeReportLink": {"deletedId": "`+id+`"}}`)
	expect.Equal(t, "once revoked", admin.app.Do(http.MethodGet, address, "").Status, http.StatusNotFound)
}
