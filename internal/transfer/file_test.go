package transfer

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"golang.org/x/text/encoding/unicode"

	"linkfold/internal/fault"
)

// read describes each link that a file asks for as "LINE CODE URL TITLE", and each problem as "LINE: MESSAGE".
func read(file io.Reader) (described []string) {
	rows, _, err := openRows(struct {
		io.Reader
		io.Seeker
	}{file, strings.NewReader("")})
	for err == nil {
		var r row
		r, err = rows.next()
		if err != nil {
			break
		}
		e := parseRow(r, UnknownOrder, time.UTC)
		if e.mistake != "" {
			described = append(described, fmt.Sprintf("%d: %s", e.place.Line, e.mistake))
		}
		for _, record := range e.records {
			described = append(described, strings.TrimSpace(
				fmt.Sprintf("%d %s %s %s", e.place.Line, cmp.Or(record.Code, record.Alias, "-"), record.URL, record.Title)))
		}
	}
	if !errors.Is(err, io.EOF) {
		described = append(described, "file: "+err.Error())
	}
	return described
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian,
		unicode.UseBOM).NewEncoder().String("url\ttitle\r\nhttps://a.example\tCafé\r\n")
	if err != nil {
		t.Fatal(err)
	}
	const a, b = "https://a.example", "https://b.example"
	for name, c := range map[string]struct {
		file string
		want []string
	}{
		"byte-order mark": {"\ufeff\"url\",title\n" + a + ",Café", []string{"2 - " + a + " Café"}},
		"UTF-16":          {utf16, []string{"2 - " + a + " Café"}},
		"Latin-1": {
			"url,title\n" + a + ",Caf\xe9\n" + b + ",B", []string{"2: The text is not UTF-8", "3 - " + b + " B"},
		},
		"old Mac":         {"url\r" + a + "\r\r" + b + "\r", []string{"2 - " + a, "4 - " + b}},
		"title rows":      {"sep=;\nLinks\n;\nLong URL ;SLUG\n" + a + "/?x=1,2;s\n;\n", []string{"5 s " + a + "/?x=1,2"}},
		"title, 1 column": {"Links\nURL\n" + a + "/1,2", []string{"3 - " + a + "/1,2"}},
		"empty tab cells": {"alias\ttitle\turl\n\t\t" + a, []string{"2 - " + a}},
		"spaces":          {"url, title\n" + a + `, "x, y"`, []string{"2 - " + a + " x, y"}},
		"joined files":    {"url,alias\n" + a + ",x\nurl,alias\n" + b + ",y", []string{"2 x " + a, "4 y " + b}},
		"wider 2nd file":  {"url\n" + a + "\nurl,title\n" + b, []string{"2 - " + a, "3 - url,title", "4 - " + b}},
		"word in a list":  {a + "\nLinks\n" + b, []string{"1 - " + a, "2 - Links", "3 - " + b}},
		"own links key":   {`[{"url":"` + a + `","links":[]},{"links":[]}]`, []string{"1 - " + a}},
		"unknown name":    {"Links\n\nName;Homepage\nx;" + a, []string{"4 - " + a}},
		"two unknown":     {"Before,After\n" + a + "," + b, []string{"file: No column of destinations"}},
		"bare list":       {a + "/1,2\n\n" + b + "\n", []string{"1 - " + a + "/1,2", "3 - " + b}},
		"no header":       {a + ",x\n" + b + ",y", []string{"file: No column of destinations"}},
		"a mailing list":  {"address,source,url\nMain St,fair," + a, []string{"2 - " + a}},
		"line in a cell":  {"title,url\n\"x\ny\"," + a + "\nz," + b, []string{"2 - " + a + " x y", "4 - " + b + " z"}},
		"bare quote":      {"title,url\n12\" disc," + a + "\nz," + b, []string{"2 - " + a + ` 12" disc`, "3 - " + b + " z"}},
		"open quote": {
			"url,title\n" + a + ",\"x\n" + b + ",y\n" + b +
				",\"z\"", []string{"2: A quote", "3 - " + b + " y", "4 - " + b + " z"},
		},
		"unquoted comma":   {"url,title\n" + a + "/1,2,x", []string{"2: The row has 3 cells"}},
		"short typed row":  {"url,title\n" + a, []string{"2 - " + a}},
		"cut export":       {"keyword,url,clicks\nx," + a + ",1\ny,https://b.ex", []string{"2 x " + a, "3: The file ends"}},
		"number for code":  {"shortCode,shortUrl,longUrl\n7,https://s.example/007," + a, []string{"2 007 " + a}},
		"served in folder": {"shortCode,shortUrl,longUrl\nx,https://s.example/go/x," + a, []string{"2 x " + a}},
		"escaped code":     {"short url,url\ns.example/caf%C3%A9?r=qr," + a, []string{"2 café " + a}},
		"root link": {
			"Short URL,URL\nhttps://s.example," + a, []string{`2: "https://s.example" in the column "Short URL"`},
		},
		"Bitly API": {
			`{"links":[{"link":"https://bit.ly/x","long_url":"` + a +
				`","custom_bitlinks":["https://s.example/y"],"references":{"a":1}}],"pagination":{}}`,
			[]string{"1 x " + a, "1 y " + a},
		},
		"Shlink API": {
			`{"shortUrls":{"data":[` + "\n" + `{"shortCode":"x","longUrl":"` + a + `"}` + "\n]}}", []string{"2 x " + a},
		},
		"indented": {
			"[\n {\n  \"url\": \"" + a + "\"\n },\n {\"url\": \"" + b + "\"}\n]", []string{"2 - " + a, "5 - " + b},
		},
		"cut JSON": {
			`[{"url":"` + a + `"},{"url":"https://b.ex`, []string{"1 - " + a, "file: Line 1: the JSON ends too early"},
		},
		"broken line": {
			"{\"url\":\n{\"url\":\"" + b +
				"\"}\n[1]\n", []string{"1: The line is not one JSON", "2 - " + b, "3: The line is not one JSON"},
		},
		"JSON far down":  {strings.Repeat("\n", 50) + `{"url":"` + a + `"}`, []string{"51 - " + a}},
		"Latin-1 JSON":   {"{\"url\":\"" + a + "/\xe9\"}", []string{"1: The text is not UTF-8"}},
		"deep JSON":      {strings.Repeat(`{"data":`, 100), []string{"file: Line 1: the JSON is nested"}},
		"an archive":     {"\x1f\x8b\x08\x00\x00", []string{"file: The file is not UTF-8 text"}},
		"nothing at all": {" \n", []string{"file: The file is empty"}},
	} {
		matches := func(got, want string) bool {
			return got == want || strings.Contains(want, ": ") && strings.HasPrefix(got, want)
		}
		if got := read(iotest.OneByteReader(strings.NewReader(c.file))); !slices.EqualFunc(got, c.want, matches) {
			t.Errorf("%s:\n got %q\nwant %q", name, got, c.want)
		}
	}
}

// endless is a file that never ends.
type endless struct{}

func (endless) Read(p []byte) (int, error) { return copy(p, strings.Repeat("x", len(p))), nil }

func TestEndlessRowsAreRefused(t *testing.T) {
	for _, start := range []string{"url\n", `[{"url":"`, "{\"url\":\"x\"}\n"} {
		got := read(io.MultiReader(strings.NewReader(start), endless{}))
		if !strings.Contains(got[len(got)-1], "longer than 4 MiB") {
			t.Errorf("%q: got %.200q", start, got)
		}
	}
}

func FuzzSource(f *testing.F) {
	for _, seed := range []string{
		"Link,Custom Link,Destination URL,Date created\nbit.ly/a,b.example/c,\"https://x\",1/2/24 5:00 PM\n",
		`{"data":[{"address":"a","target":"https://x","tags":[{"name":"a"}],"meta":{"a":1}}]}`,
		"{\"Short\":\"a\",\"Long\":\"b\"}\n{",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, file string) {
		rows, _, err := openRows(strings.NewReader(file))
		for line := 0; err == nil; {
			var r row
			r, err = rows.next()
			if err == nil {
				if e := parseRow(r, UnknownOrder, time.UTC); (e.mistake+e.skipReason == "") == (len(e.records) == 0) ||
					e.place.Line < line {
					t.Fatalf("after line %d: %+v", line, e)
				}
				line = r.place.Line
			}
		}
		if !errors.Is(err, io.EOF) && fault.From(err) == nil {
			t.Fatalf("a mistake in the file became an internal error: %v", err)
		}
	})
}
