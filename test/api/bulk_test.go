package api_test

import (
	"fmt"
	"testing"

	"linkfold/internal/account"
	"linkfold/internal/link"
	"linkfold/test/expect"
)

func TestAThousandLinksAreChangedAtOnce(t *testing.T) {
	member := start(t).as("member", account.Member)
	inputs := make([]vars, link.MaxBatch)
	for i := range inputs {
		inputs[i] = vars{"url": fmt.Sprint("https://example.com/", i), "title": "Kept", "tags": []string{"draft"}}
	}
	made := member.must(`mutation($inputs: [CreateLinkInput!]!) { createLinks(inputs: $inputs) { link { id } } }`,
		vars{"inputs": inputs}).list("createLinks")
	ids, updates := make([]string, len(made)), make([]vars, len(made))
	for i, payload := range made {
		ids[i] = payload.text("link.id")
		updates[i] = vars{"id": ids[i], "input": vars{"url": fmt.Sprint("https://example.org/", i), "addTags": "sent"}}
	}
	updates[1]["input"] = vars{"title": nil}
	updates[2]["input"] = vars{"url": "not a URL"}
	edited := member.must(`mutation($updates: [LinkUpdate!]!) { updateLinks(updates: $updates) {
		link { id shortUrl url title tags } userErrors { code } } }`, vars{"updates": updates}).list("updateLinks")
	expect.Equal(t, "an edit", edited[999].text("link.url"), "https://example.org/999")
	expect.Equal(t, "an omitted field", edited[999].text("link.title"), "Kept")
	expect.Equal(t, "a null", edited[1].at("link.title"), nil)
	expect.Equal(t, "a mistake", edited[2].list("userErrors")[0].text("code"), "INVALID_URL")
	member.expect(`{ links(filter: {tags: ["draft", "sent"], createdFrom: "2020-01-01T00:00:00Z"}) { totalCount } }`, nil,
		`{"links": {"totalCount": 998}}`)
	member.expect(`mutation { renameTag(from: "draft", to: "sent") { linkCount next }
		deleteTag(name: " ") { userErrors { field } } }`, nil,
		`{"renameTag": {"linkCount": 1000, "next": null}, "deleteTag": {"userErrors": [{"field": "name"}]}}`)

	const counts = `{ live: links { totalCount } archived: links(filter: {status: ARCHIVED}) { totalCount } }`
	for _, step := range []struct {
		mutation       string
		live, archived int
	}{{"archiveLinks", 0, 1000}, {"restoreLinks", 1000, 0}, {"deleteLinks", 0, 0}} {
		member.must(`mutation($ids: [ID!]!) { `+step.mutation+`(ids: $ids) { userErrors { code } } }`, vars{"ids": ids})
		member.expect(counts, nil,
			fmt.Sprintf(`{"live": {"totalCount": %d}, "archived": {"totalCount": %d}}`, step.live, step.archived))
	}
}

func TestARefusalInABatchNamesItsPlace(t *testing.T) {
	admin := start(t)
	member := admin.as("member", account.Member)
	viewed, _ := admin.create(vars{"url": "https://example.com/", "sharing": "TEAM_VIEW"})
	own, _ := member.create(vars{"url": "https://example.com/"})
	member.expect(`mutation($id: ID!) { updateLinks(updates: {id: $id, input: {title: "One"}}) { link { title } } }`,
		vars{"id": own}, `{"updateLinks": [{"link": {"title": "One"}}]}`)
	got := member.refused("FORBIDDEN", `mutation($ids: [ID!]!) { deleteLinks(ids: $ids) {
		deletedId userErrors { code } } }`, vars{"ids": []string{"nonsense", viewed, own}})
	expect.Equal(t, "path", fmt.Sprint(got.Errors[0].Path), "[deleteLinks 1]")
	payloads := got.Data.list("deleteLinks")
	expect.Equal(t, "no ID", payloads[0].list("userErrors")[0].text("code"), "NOT_FOUND")
	expect.Equal(t, "deleted", payloads[2].text("deletedId"), own)
}

func TestALinkThatIsGivenAwaySparesTheRestOfItsBatch(t *testing.T) {
	admin := start(t)
	member := admin.as("member", account.Member)
	admin.create(vars{"url": "https://example.com/"})
	adminID := admin.must(`{ links { nodes { owner { id } } } }`, nil).list("links.nodes")[0].text("owner.id")
	given, _ := member.create(vars{"url": "https://example.com/given"})
	kept, _ := member.create(vars{"url": "https://example.com/kept"})
	got := member.refused("NOT_FOUND", `mutation($updates: [LinkUpdate!]!) { updateLinks(updates: $updates) {
		link { history { action } stats { clicks } } } }`, vars{"updates": []vars{
		{"id": given, "input": vars{"ownerId": adminID}}, {"id": kept, "input": vars{"title": "Kept"}},
	}})
	payloads := got.Data.list("updateLinks")
	expect.Equal(t, "the link that was given", payloads[0].at("link"), nil)
	expect.Equal(t, "events of the other", len(payloads[1].list("link.history")), 2)
}

func TestNodeFetchesALinkAgain(t *testing.T) {
	admin := start(t)
	id, _ := admin.create(vars{"url": "https://example.com/", "alias": "again"})
	const query = `query($id: ID!) { node(id: $id) { __typename id ... on Link { code history { action } } } }`
	admin.expect(query, vars{"id": id},
		`{"node": {"__typename": "Link", "id": "`+id+`", "code": "again", "history": [{"action": "CREATED"}]}}`)
	admin.expect(query, vars{"id": "nonsense"}, `{"node": null}`)
	admin.as("member", account.Member).expect(query, vars{"id": id}, `{"node": null}`)
}
