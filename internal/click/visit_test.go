package click

import (
	"bytes"
	"errors"
	"strconv"
	"strings"
	"testing"
	"time"

	"linkfold/internal/link"
)

func TestReferrerHost(t *testing.T) {
	for header, want := range map[string]string{
		"":                                     "",
		"https://www.Example.com/a?b#c":        "example.com",
		"https://news.example.com.:8443/":      "news.example.com",
		"https://example.com?q=1":              "example.com",
		"android-app://com.slack/":             "com.slack",
		"example.com/a//b":                     "example.com",
		"https://example.com/\xff\xfe":         "example.com",
		"https://user:secret@example.com/":     other,
		"https://\xff\xfe/":                    other,
		"https://<script>/":                    other,
		"about:blank":                          other,
		"https://":                             other,
		"https://203.0.113.7:8080/":            other, // perhaps the visitor's own address
		"https://" + strings.Repeat("a", 5000): other,
	} {
		if got := referrerHost(header); got != want {
			t.Errorf("referrerHost(%.60q) = %q, want %q", header, got, want)
		}
	}
}

func sampleVisit(code string) Visit {
	return Visit{
		Link: link.Key{DomainID: 1, Code: code}, At: time.Unix(1_700_000_000, 0), Country: ParseCountry("DE"),
		Agent: Agent{Browser: Chrome, System: Windows, Device: Desktop}, Referer: "https://www.example.com/page",
	}
}

func frameOf(visits ...Visit) *frame {
	b := newBuffer()
	for _, v := range visits {
		b.add(&v)
	}
	f := b.swap(frame{})
	f.finish(0)
	return &f
}

func TestATornFrameLosesOnlyItself(t *testing.T) {
	first, second := frameOf(sampleVisit("a")).data, frameOf(sampleVisit("b")).data
	for cut := 1; cut < len(second); cut++ {
		damaged := bytes.Clone(second)
		damaged[cut] ^= 0x10
		for _, tail := range [][]byte{second[:cut], damaged, make([]byte, cut)} {
			b, err := readBatch(bytes.NewReader(append(bytes.Clone(first), tail...)), func() {})
			if !errors.Is(err, errCorrupt) || len(b.links) != 1 || b.links[0].key.Code != "a" {
				t.Fatalf("tail %x gave %v and %v", tail, b.links, err)
			}
		}
	}
}

func TestMadeUpReferrersBoundABatch(t *testing.T) {
	visits := make([]Visit, maxBatchTraits+1000)
	for i := range visits {
		visits[i] = sampleVisit("a")
		visits[i].Referer = "https://spam" + strconv.Itoa(i) + ".example/"
	}
	b, err := readBatch(bytes.NewReader(frameOf(visits...).data), func() {})
	if err != nil {
		t.Fatal(err)
	}
	e := b.entries(0, 1)[0]
	if stored := e.periods[0].tally.encode(); len(b.traits) > maxBatchTraits+1 || len(stored) > 3000 || e.clicks() != int64(len(visits)) {
		t.Errorf("%d traits, a tally of %d bytes, %d clicks", len(b.traits), len(stored), e.clicks())
	}
}

func FuzzReadVisits(f *testing.F) {
	f.Add("abc", "https://example.com/", "https://example.org/", []byte{1, 'a', 1, 0})
	f.Fuzz(func(t *testing.T, code, referer, destination string, noise []byte) {
		_ = readVisits(noise, func(*spooledVisit) {})
		_ = new(tally).addEncoded(noise)

		v := sampleVisit(code)
		v.Referer, v.Destination = referer, destination
		want := traits{Chrome, Windows, Desktop, v.Country, referrerHost(referer), destinationName(destination)}
		seen := 0
		err := readVisits(frameOf(v, v).data[frameHeaderBytes:], func(got *spooledVisit) {
			if seen++; got.link != v.Link || got.traits != want {
				t.Errorf("got %+v, want %+v", got, want)
			}
		})
		if err != nil || seen != 2 {
			t.Errorf("%d visits came back, and %v", seen, err)
		}
	})
}

func BenchmarkRecord(b *testing.B) {
	c := Counter{buffer: newBuffer()}
	v := sampleVisit("aB3xK9")
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		if c.Record(v); i%15_000 == 0 {
			c.spare = c.buffer.swap(c.spare)
		}
	}
}
