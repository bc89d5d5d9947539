package transfer

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/template/parse"

	"linkfold/internal/domain"
	"linkfold/internal/fault"
	"linkfold/internal/link"
)

// maxTemplateNesting bounds the actions and parentheses of a template, and so the depth to which it is parsed.
const maxTemplateNesting = 100

// errBadTemplate completes a sentence that starts with "The destination is a golink template", as do the other
// errors of translateTemplate.
var errBadTemplate = errors.New("that cannot be read")

// translateTemplate turns a golink template into a destination with placeholders. It refuses one that does more than
// put the visitor's path somewhere.
func translateTemplate(template string) (string, error) {
	nesting := strings.Count(template, "{{") + strings.Count(template, "(")
	if len(template) > domain.MaxURLBytes || nesting > maxTemplateNesting {
		return "", errBadTemplate
	}
	tree := parse.New("destination")
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(template, "", "", map[string]*parse.Tree{}); err != nil {
		return "", errBadTemplate
	}
	var destination, literal string
	var placeholders []string
	for _, node := range tree.Root.Nodes {
		if text, isText := node.(*parse.TextNode); isText {
			literal += string(text.Text)
			continue
		}
		destination += link.EscapePlaceholders(literal)
		placeholder := placeholderFor(node, false)
		if placeholder == "" {
			return "", fmt.Errorf("with logic, %s, which Linkfold cannot run. "+
				"Write the destination with {{.Path}} alone, or make the link here with {*}", fault.Quote(node.String()))
		}
		// In a query, the whole path has its slashes escaped anyway.
		if address, _, inFragment := strings.Cut(destination, "#"); placeholder == link.PathAsSegment &&
			!inFragment && strings.Contains(address, "?") {
			placeholder = link.WholePath
		}
		destination, literal, placeholders = destination+placeholder, "", append(placeholders, placeholder)
	}
	destination += link.EscapePlaceholders(literal)
	if slices.Equal(placeholders, []string{link.SlashAndPath}) {
		return withoutPlainAppending(destination), nil
	}
	return destination, nil
}

// withoutPlainAppending drops link.SlashAndPath from the end of a destination's path, where a link appends anyway.
func withoutPlainAppending(destination string) string {
	before, after, _ := strings.Cut(destination, link.SlashAndPath)
	if strings.ContainsAny(before, "?#") || (after != "" && after[0] != '?' && after[0] != '#') {
		return destination
	}
	return before + after
}

// placeholderFor returns the placeholder that does what a node does, or "". dotIsPath is set within {{with .Path}}.
func placeholderFor(node parse.Node, dotIsPath bool) string {
	switch node := node.(type) {
	case *parse.ActionNode:
		return placeholderForValue(node.Pipe, dotIsPath)
	case *parse.WithNode:
		return placeholderForBranch(&node.BranchNode, true)
	case *parse.IfNode:
		return placeholderForBranch(&node.BranchNode, dotIsPath)
	}
	return ""
}

// placeholderForBranch takes a branch that only asks whether there is a path, and then writes it, or a slash and it.
func placeholderForBranch(branch *parse.BranchNode, dotIsPath bool) string {
	if branch.ElseList != nil || placeholderForValue(branch.Pipe, false) != link.WholePath {
		return ""
	}
	switch body := branch.List.Nodes; {
	case len(body) == 1:
		return placeholderFor(body[0], dotIsPath)
	case len(body) == 2 && body[0].String() == "/" && placeholderFor(body[1], dotIsPath) == link.WholePath:
		return link.SlashAndPath
	}
	return ""
}

// placeholderForValue takes the path, or one escaping function of it, whether that is called or piped into.
func placeholderForValue(node parse.Node, dotIsPath bool) string {
	pipe, isPipe := node.(*parse.PipeNode)
	if !isPipe {
		text := node.String()
		if text == "$.Path" || (text == ".Path" && !dotIsPath) || (text == "." && dotIsPath) {
			return link.WholePath
		}
		return ""
	}
	if len(pipe.Decl) > 0 {
		return ""
	}
	isEscaped := func(function, value parse.Node) bool {
		return slices.Contains([]string{"PathEscape", "QueryEscape", "urlquery"}, function.String()) &&
			placeholderForValue(value, dotIsPath) == link.WholePath
	}
	first, last := pipe.Cmds[0].Args, pipe.Cmds[len(pipe.Cmds)-1].Args
	switch {
	case len(pipe.Cmds) == 1 && len(first) == 1:
		return placeholderForValue(first[0], dotIsPath)
	case len(pipe.Cmds) == 1 && len(first) == 2 && isEscaped(first[0], first[1]),
		len(pipe.Cmds) == 2 && len(first) == 1 && len(last) == 1 && isEscaped(last[0], first[0]):
		return link.PathAsSegment
	}
	return ""
}
