//go:build npm

package bot_test

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"linkfold/internal/domain"
	"linkfold/test/expect"
	"linkfold/test/fakeslack"
)

// Slack's own framework stands in for Linkfold, so the fake cannot merely agree with us.
func TestBoltAcceptsTheFakesRequests(t *testing.T) {
	for _, transport := range []string{"http", "socket"} {
		t.Run(transport, func(t *testing.T) {
			t.Parallel()
			fake := fakeslack.New(t)
			ctx, stop := context.WithTimeout(t.Context(), 3*time.Minute)
			bolt := exec.CommandContext(ctx, "node", "testdata/npm/bolt.js", transport, fake.URL+"/api/",
				fakeslack.SigningSecret, fakeslack.BotToken, fakeslack.AppToken)
			bolt.Stderr = t.Output()
			stdout, err := bolt.StdoutPipe()
			if err != nil || bolt.Start() != nil {
				t.Fatalf("cannot start node: %v", err)
			}
			defer func() { stop(); _ = bolt.Wait() }()
			address, err := bufio.NewReader(stdout).ReadString('\n')
			if err != nil {
				t.Fatalf("Bolt did not start: %v", err)
			}
			fake.UseHTTP(strings.TrimSpace(address))

			member := fake.Person("member")
			member.Press(shows(t, member.Say("é + %20"), "U0MEMBER typed é + %20"), "Open")
			outcome := member.Submit(member.Next(fakeslack.Modal), typed{"url": "typed"})
			if outcome.Errors["url"] != "got typed" {
				t.Errorf("the form: %s", outcome)
			}
			member.Shortcut("a message", "")
			shows(t, member.Next(fakeslack.Ephemeral), "shortcut on a message")
			member.OpenHome()
			shows(t, member.Next(fakeslack.Home), "home")
			member.PostLinks(page)
			shows(t, fake.Next(fakeslack.Unfurl), "example.com")
		})
	}
}

func TestPayloadsHaveSlacksTypes(t *testing.T) {
	w := start(t, "--base-url=https://go.example.com", "--slack-reminder-schedule=@every 1s")
	card := w.member.Say(page + " as plan expires 7d share")
	w.slack.Next(fakeslack.InChannel)
	w.Visit("plan")
	w.FlushClicks()
	for _, text := range []string{
		"help", "list", "stats plan", "qr plan", "login", "whoami", "a mistake",
		"top", "digest weekly", "digests", "digest now", "digest stop",
		page + " " + page + "2", page, page + "3 as plan",
	} {
		w.member.Say(text)
	}
	expect.Value(w.Domains.Add(t.Context(), w.Admin, "second.example", domain.Patch{}))
	w.member.Submit(w.form(""), typed{"url": "nothing"})
	w.form("edit plan")
	w.member.Press(w.member.Say("top"), "Get this as a digest")
	w.member.Next(fakeslack.Modal)
	w.member.Press(w.member.Say(page+"/{*} as wiki team-edit"), "Give away")
	w.member.Next(fakeslack.Modal)
	w.member.Say("wik")
	w.slack.Person("colleague").Say("edit wiki " + page)
	w.member.Next(fakeslack.Direct)
	w.member.OpenHome()
	w.member.Press(w.member.Next(fakeslack.Home), "Team directory")
	w.member.Next(fakeslack.Home)
	w.member.OpenHome()
	w.member.Press(w.member.Next(fakeslack.Home), "Open")
	w.member.Next(fakeslack.Modal)
	w.member.PostLinks(card.ShortURL())
	w.slack.Next(fakeslack.Unfurl)
	w.Clock.Advance(150 * time.Hour)
	w.member.Next(fakeslack.Direct)

	// The planted mistake shows that the types bite.
	var source strings.Builder
	source.WriteString("import type * as slack from '../../payload.js';\n// @ts-expect-error\n" +
		`({text: "", blocks: [{type: "section", text: "bare"}]}) satisfies slack.Message;` + "\n")
	for _, payload := range w.slack.Payloads() {
		fmt.Fprintf(&source, "(%s) satisfies slack.%s;\n", payload.JSON, payload.Type)
	}
	// Under node_modules the file finds the packages, and stays out of version control.
	dir, err := os.MkdirTemp("testdata/npm/node_modules", ".payloads") //nolint:usetesting // See above.
	expect.NoError(t, err)
	defer os.RemoveAll(dir)
	for name, content := range map[string]string{
		"sent.ts":       source.String(),
		"tsconfig.json": `{"extends": "../../tsconfig.json", "files": ["sent.ts"], "include": []}`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	out, err := exec.Command("testdata/npm/node_modules/.bin/tsc", "--project", dir).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}
