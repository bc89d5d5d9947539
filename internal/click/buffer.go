package click

import (
	"hash/maphash"
	"sync"

	"linkfold/internal/spool"
	"linkfold/internal/useragent"
)

// encodedVisits are visits as the spool holds them, one after another.
type encodedVisits struct {
	data []byte
	// codeHashes has a hash of each visit's code, from which the spool estimates how many links a batch has.
	codeHashes []uint32
}

// A buffer encodes the visits of one tick. It is safe for concurrent use.
type buffer struct {
	seed maphash.Seed

	mu     sync.Mutex
	visits encodedVisits
	// destinations numbers the destinations of these visits from 1, so that each is written once.
	destinations map[string]int64
}

func newBuffer() *buffer {
	return &buffer{seed: maphash.MakeSeed(), destinations: make(map[string]int64)}
}

// add reports whether v fitted. About 700,000 visits do, and only a disk that hangs lets so many gather.
func (b *buffer) add(v *Visit) bool {
	hash := uint32(maphash.String(b.seed, v.Link.Code))
	referrer := referrerHost(v.Referer)

	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.visits.data) >= spool.MaxBlockBytes {
		return false
	}
	b.visits.codeHashes = append(b.visits.codeHashes, hash)
	data := appendNumber(appendString(b.visits.data, v.Link.Code), int64(v.Link.DomainID))
	kind := int64(v.FirstVersion) << 1 // The lowest bit marks a bot.
	if v.Bot {
		b.visits.data = appendNumber(data, kind|1)
		return true
	}
	data = appendNumber(appendNumber(data, kind), QuarterOf(v.At))
	data = append(data, byte(v.Agent.Browser), byte(v.Agent.System), byte(v.Agent.Device), v.Country[0], v.Country[1])
	b.visits.data = b.appendDestination(appendString(data, referrer), v.Destination)
	return true
}

func (b *buffer) appendDestination(data []byte, url string) []byte {
	if number, ok := b.destinations[url]; ok || url == "" {
		return appendNumber(data, number)
	}
	number := int64(len(b.destinations)) + 1
	b.destinations[url] = number
	return appendString(appendNumber(data, number), destinationName(url))
}

// swap returns the visits so far, and collects the next ones in the memory of spare.
func (b *buffer) swap(spare encodedVisits) encodedVisits {
	b.mu.Lock()
	defer b.mu.Unlock()
	full := b.visits
	b.visits = encodedVisits{data: spare.data[:0], codeHashes: spare.codeHashes[:0]}
	clear(b.destinations)
	return full
}

// A spooledVisit is a visit as it comes back from the spool. Its strings point into a copy of its whole block.
type spooledVisit struct {
	link       linkID
	bot        bool
	quarter    int64
	attributes attributes
}

// attributes are all that the breakdowns know about a visit.
type attributes struct {
	browser     useragent.Browser
	system      useragent.System
	device      useragent.Device
	country     useragent.Country
	referrer    string
	destination string
}

// readVisits passes each visit that a buffer encoded to yield.
func readVisits(data []byte, yield func(*spooledVisit)) error {
	d := decoder[string]{rest: string(data)}
	destinations := []string{""}
	var v spooledVisit
	for d.more() {
		v = spooledVisit{}
		v.link.Code = d.string()
		v.link.DomainID = int32(d.number())
		kind := d.number()
		v.bot, v.link.firstVersion = kind&1 == 1, int32(kind>>1)
		if !v.bot {
			v.quarter = d.number()
			v.attributes.browser = useragent.Browser(d.byte())
			v.attributes.system = useragent.System(d.byte())
			v.attributes.device = useragent.Device(d.byte())
			v.attributes.country = useragent.Country{d.byte(), d.byte()}
			v.attributes.referrer = d.string()
			number := d.number()
			if number == int64(len(destinations)) {
				destinations = append(destinations, d.string())
			}
			if number < 0 || number >= int64(len(destinations)) {
				return errCorrupt
			}
			v.attributes.destination = destinations[number]
		}
		if d.err != nil {
			return d.err
		}
		yield(&v)
	}
	return nil
}
