package web

import (
	"crypto/rand"
	"html/template"
	"io/fs"
	"path"
	"strings"

	"github.com/dustin/go-humanize"

	"linkfold/internal/domain"
	"linkfold/internal/link"
	"linkfold/server/web/chart"
)

// parsePages returns a template for each file of templates/pages, by its name without the extension. The files are
// part of the binary, so a mistake in one is a panic.
func parsePages(funcs template.FuncMap) map[string]*template.Template {
	parts := template.Must(template.New("").Funcs(funcs).ParseFS(files, "templates/parts/*.html"))
	pages := map[string]*template.Template{}
	names, _ := fs.Glob(files, "templates/pages/*.html") // Only a malformed pattern fails.
	for _, name := range names {
		own := template.Must(parts.Clone())
		pages[strings.TrimSuffix(path.Base(name), ".html")] = template.Must(own.ParseFS(files, name))
	}
	return pages
}

// templateFuncs returns the functions that templates can call, beside the methods of their data.
func templateFuncs(a assets, domains *domain.Service) template.FuncMap {
	return template.FuncMap{
		"add":            func(a, b int) int { return a + b },
		"asset":          a.path,
		"blocked":        domains.Blocks,
		"capitalize":     capitalize,
		"commas":         humanize.Comma,
		"displayURL":     displayURL,
		"events":         eventChoices,
		"fallbacks":      func(d domain.Domain) []fallbackView { return fallbackViews(domains, d) },
		"int64":          func(n int) int64 { return int64(n) },
		"join":           func(items []string) string { return strings.Join(items, ", ") },
		"list":           func(items ...string) []string { return items },
		"nameAvatar":     nameAvatar,
		"periods":        chart.Periods,
		"plural":         plural,
		"randomToken":    rand.Text,
		"sharingChoices": sharingChoices,
		"switches":       link.AllSwitches,
		"systems":        link.Systems,

		// These change a field in a pipeline: .Form.Field "url" "Destination" | kind "url" | required
		"kind":        fieldSetter(func(f *field, kind string) { f.Type = kind }),
		"hint":        fieldSetter(func(f *field, text string) { f.Hint = text }),
		"placeholder": fieldSetter(func(f *field, text string) { f.Placeholder = text }),
		"focus":       fieldSetter(func(f *field, on bool) { f.Focus = on }),
		"suggest":     fieldSetter(func(f *field, values []string) { f.Suggestions = values }),
		"options":     fieldSetter(func(f *field, choices []choice) { f.Choices = append(f.Choices, choices...) }),
		"values": fieldSetter(func(f *field, values []string) {
			for _, value := range values {
				f.Choices = append(f.Choices, choice{Value: value, Label: value})
			}
		}),
		"option": func(value, label, hint string, f field) field {
			f.Choices = append(f.Choices, choice{Value: value, Label: label, Hint: hint})
			return f
		},
		"required": func(f field) field {
			f.Required = true
			return f
		},
	}
}

// fieldSetter turns set into a step of a template's pipeline, which takes the field last and passes it on.
func fieldSetter[T any](set func(*field, T)) func(T, field) field {
	return func(value T, f field) field {
		set(&f, value)
		return f
	}
}
