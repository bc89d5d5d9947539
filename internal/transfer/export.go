package transfer

import (
	"bufio"
	"context"
	"encoding/csv"
	"encoding/json"
	"io"
	"slices"
	"strconv"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/budget"
	"linkfold/internal/fault"
	"linkfold/internal/link"
	"linkfold/internal/text"
)

// Format is a format of exports. Import reads both.
type Format string

// The formats. CSV leaves out password hashes. JSONLines has them for a link's owner and for admins, unless their key
// is read-only.
const (
	CSV       Format = "csv"
	JSONLines Format = "jsonl"
)

// ExportOptions choose what Export writes.
type ExportOptions struct {
	Format Format
	// Filter includes archived links unless it names a status.
	Filter link.Filter
	// ForExcel starts CSV with the byte-order mark without which Excel misreads UTF-8.
	ForExcel bool
}

// Export writes the links that the actor reaches, oldest first and then the archived ones, and returns how many.
// It has written nothing when it refuses the actor or the options.
func Export(
	ctx context.Context, links *link.Service, actor account.Actor, w io.Writer, options ExportOptions,
) (int, error) {
	out := bufio.NewWriterSize(w, 64<<10)
	var write func(*link.Link) error
	switch options.Format {
	case CSV:
		write = csvWriter(out, options.ForExcel)
	case JSONLines:
		write = jsonWriter(out, actor)
	default:
		return 0, fault.Invalid("format", "The format must be %s or %s.", CSV, JSONLines)
	}
	err := budget.Charge(ctx, exportBytes)
	if err != nil {
		return 0, err
	}
	count := 0
	for l, err := range links.Walk(ctx, actor, options.Filter) {
		if err == nil {
			// Another installation could not tell a former base URL from any other site.
			l.URL = links.AtBaseURL(l.URL, "")
			err = write(l)
		}
		if err != nil {
			return count, err
		}
		count++
	}
	return count, out.Flush()
}

// Exported is a link as JSON, in exports and webhooks.
type Exported struct {
	ID           string      `json:"id"`
	ShortURL     string      `json:"shortUrl"`
	URL          string      `json:"url"`
	Domain       string      `json:"domain"`
	Code         string      `json:"code"`
	IsAlias      bool        `json:"isAlias"`
	Title        string      `json:"title,omitempty"`
	Tags         []string    `json:"tags,omitempty"`
	Status       link.Status `json:"status"`
	Owner        string      `json:"owner"`
	CreatedAt    time.Time   `json:"createdAt"`
	ActiveFrom   time.Time   `json:"activeFrom,omitzero"`
	ExpiresAt    time.Time   `json:"expiresAt,omitzero"`
	ArchivedAt   time.Time   `json:"archivedAt,omitzero"`
	MaxClicks    int         `json:"maxClicks,omitempty"`
	SpentClicks  int         `json:"spentClicks,omitempty"`
	Clicks       int64       `json:"clicks"`
	BotClicks    int64       `json:"botClicks"`
	HasPassword  bool        `json:"hasPassword,omitempty"`
	PasswordHash string      `json:"passwordHash,omitempty"`
	link.Switches
	TakenDown      bool        `json:"takenDown,omitempty"`
	Rules          []link.Rule `json:"rules,omitempty"`
	Sharing        string      `json:"sharing"`
	IgnoresHyphens bool        `json:"ignoresHyphens,omitempty"`
}

// Describe returns all of a link but its password hash.
func Describe(l *link.Link) Exported {
	return Exported{
		ID: l.ID(), ShortURL: l.ShortURL, URL: l.URL, Domain: l.Domain, Code: l.Code, IsAlias: l.IsAlias,
		Title: l.Title, Tags: l.Tags, Status: l.Status, Owner: l.Owner.Name, CreatedAt: l.CreatedAt.UTC(),
		ActiveFrom: l.ActiveFrom.UTC(), ExpiresAt: l.ExpiresAt.UTC(), ArchivedAt: l.ArchivedAt.UTC(),
		MaxClicks: l.MaxClicks, SpentClicks: l.Spent, Clicks: l.Clicks, BotClicks: l.BotClicks,
		HasPassword: l.HasPassword(), Switches: l.Switches, TakenDown: l.TakenDown, Rules: l.Rules,
		Sharing: l.Sharing.String(), IgnoresHyphens: l.IgnoresHyphens,
	}
}

func jsonWriter(out io.Writer, actor account.Actor) func(*link.Link) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return func(l *link.Link) error {
		exported := Describe(l)
		// A hash can be guessed at without limit, and people use a password twice.
		if !actor.ReadOnly() && (actor.IsAdmin() || actor.User.ID == l.Owner.ID) {
			exported.PasswordHash = l.PasswordHash
		}
		return encoder.Encode(exported)
	}
}

// csvWriter leaves it to out to report errors, and to flush: a csv.Writer adopts a bufio.Writer as its own buffer.
func csvWriter(out *bufio.Writer, forExcel bool) func(*link.Link) error {
	if forExcel {
		_, _ = out.WriteString(utf8BOM)
	}
	table := csv.NewWriter(out)
	header := []string{
		"shortUrl", "url", "domain", "code", "isAlias", "title", "tags", "status", "owner", "createdAt", "activeFrom",
		"expiresAt", "archivedAt", "maxClicks", "spentClicks", "clicks", "botClicks", "hasPassword", "forwardQuery",
		"permanent", "takenDown", "rules", "sharing", "ignoresHyphens",
	}
	// Further switches come last, so that no column moves under a spreadsheet or a script.
	further := slices.DeleteFunc(link.AllSwitches(), func(sw link.Switch) bool {
		return slices.Contains(header, string(sw.Field))
	})
	for _, sw := range further {
		header = append(header, string(sw.Field))
	}
	_ = table.Write(header)
	var cells []string
	return func(l *link.Link) error {
		limit, spent := "", ""
		if l.MaxClicks > 0 {
			limit, spent = strconv.Itoa(l.MaxClicks), strconv.Itoa(l.Spent)
		}
		var rules []byte
		if len(l.Rules) > 0 {
			rules, _ = json.Marshal(l.Rules) // texts and numbers always encode
		}
		cells = append(cells[:0],
			l.ShortURL, l.URL, l.Domain, l.Code, strconv.FormatBool(l.IsAlias), l.Title, formatList(l.Tags),
			string(l.Status), l.Owner.Name, formatTime(l.CreatedAt), formatTime(l.ActiveFrom),
			formatTime(l.ExpiresAt), formatTime(l.ArchivedAt), limit, spent,
			strconv.FormatInt(l.Clicks, 10), strconv.FormatInt(l.BotClicks, 10), strconv.FormatBool(l.HasPassword()),
			strconv.FormatBool(l.ForwardQuery), strconv.FormatBool(l.Permanent), strconv.FormatBool(l.TakenDown),
			string(rules), l.Sharing.String(), strconv.FormatBool(l.IgnoresHyphens),
		)
		for _, sw := range further {
			cells = append(cells, sw.Text(l.Switches))
		}
		for i, cell := range cells {
			cells[i] = text.EscapeFormula(cell)
		}
		return table.Write(cells)
	}
}

func formatTime(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339Nano)
}
