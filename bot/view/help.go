package view

import (
	"github.com/slack-go/slack"

	"linkfold/internal/account"
)

// Help lists the commands, under the name that the slash command has. hasForms says whether forms can be opened.
func Help(command string, hasForms bool) Page {
	line := func(typed string, does markup) markup { return code(command+typed) + "  " + does }
	var form markup
	edit := markup("changes its destination or settings")
	digests := markup("Weekly and monthly digests are off until an admin gives Linkfold a bot token.")
	if hasForms {
		digests = joinLines(
			line(" digest weekly", "sends you a report every Monday; or `monthly`, or `friday 16:00`"),
			line(" digest tag spring here", "sends one to this channel"),
			line(" digests", "lists them; `digest now` shows one, and `digest stop` ends it"))
		form, edit = line("", "opens a form with every option"), edit+"; on its own, opens a form"
	}
	return Page{summary: "Type " + code(command+" URL") + " to shorten a link.", blocks: []slack.Block{
		section(joinLines("*Shorten a link*",
			line(" https://example.com/page", "one URL, or several"),
			form)),
		section(joinLines("*Links for the team*",
			line(" wiki", "finds the link of that name, or near ones"),
			line(" team [words]", "the team's links, most used first, or a search of them"),
			line(" URL as wiki team", "makes a link that colleagues can find"),
			line(" edit wiki team-edit", "lets them change it too; `private` takes it back"),
			line(" give wiki @colleague", "gives it away"))),
		section(joinLines("*Add any of these after the URL*",
			"`as launch`  your own name for the link",
			"`team`  `team-edit`  `private`  who can find it, and change it",
			"`paths`  sends `jira/ABC-123` on to the destination, or to its `{*}` or `%s`",
			"`staff-only`  visitors sign in first",
			"`expires 7d`  or `tomorrow`, `friday 17:00`, `2031-03-04`, `never`",
			"`for 7 days`  ends that long after it starts",
			"`starts monday 9:00`  does not work before then",
			"`max 100`  ends after that many clicks",
			"`password WORD`  visitors must type it first",
			"`title \"Q3 plan\"`  `tag launch`  `domain go.example.com`",
			"`new`  a separate link, though you have one to this page",
			"`reclaim`  takes up the alias of a link that you deleted",
			"`qr`  also shows its QR code",
			"`share`  also posts it in this conversation")),
		section(joinLines("*Look after your links*",
			line(" list [words]", "your newest links, or a search of yours and the team's"),
			line(" info CODE", "where it leads, and its settings"),
			line(" edit CODE [URL] [options]", edit),
			line(" expire CODE WHEN", "sets or clears the expiry"),
			line(" archive CODE", "switches it off; `restore` brings it back"),
			line(" qr CODE", "its QR code"),
			line(" login", "signs you in to the dashboard"),
			line(" whoami", "your account and role"))),
		section(joinLines("*Reports*",
			line(" top [this week]", "the links that did best, beside the time before"),
			line(" stats [CODE] [30d]", "clicks and visitors, with a chart; also for `today` or `last month`"),
			"Add `tag spring`, `domain D`, `@colleague` or `all` to choose the links.",
			digests)),
		footnote("CODE can also be the whole short link. Only you see my replies, unless you share them."),
	}}
}

// Login carries a one-time link to the dashboard. It stays out of the summary, which notifications show.
func Login(url string) Page {
	return Page{summary: "Your sign-in link is ready.", blocks: []slack.Block{
		section("*" + anchor(url, "Sign in to the Linkfold dashboard") + "*"),
		footnote("The link works once, for " + formatDuration(account.LoginTokenLifetime) +
			". Keep it to yourself: whoever opens it is signed in as you."),
	}}
}

// WhoAmI shows the user's account, and the ID that an admin needs to join it to another.
func (r Renderer) WhoAmI(user account.User, subject string) Page {
	return Page{summary: "Your Linkfold account", blocks: []slack.Block{
		plainSection("You are " + truncate(user.Name, 100) + ", with the role " + string(user.Role) + "."),
		section("Dates that you type are read in " + r.zone() + "."),
		footnote("If you also have an account made by an admin, they can join the two. " +
			"Give them your Slack identity: " + code(subject)),
	}}
}
