package click

import (
	"bufio"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"hash/maphash"
	"io"
	"sync"

	"linkfold/internal/link"
)

// A frame is the visits of one tick as the spool holds them: a header, then the visits one after another.
// The header is four little-endian fields: a checksum of all that follows it (4 bytes), the size of the visits (4),
// their number (4), and the Unix time of writing (8).
const (
	frameHeaderBytes = 20
	// maxFrameBytes is about 700,000 visits. Only a disk that hangs lets a frame grow so far.
	maxFrameBytes = 16 << 20
)

type frame struct {
	data []byte
	// links has a hash of each visit's code, from which the spool estimates how many links a batch has.
	links []uint32
}

func (f *frame) visits() int64 { return int64(len(f.links)) }

// finish fills in the header.
func (f *frame) finish(unixTime int64) {
	binary.LittleEndian.PutUint32(f.data[4:], uint32(len(f.data)-frameHeaderBytes))
	binary.LittleEndian.PutUint32(f.data[8:], uint32(len(f.links)))
	binary.LittleEndian.PutUint64(f.data[12:], uint64(unixTime))
	binary.LittleEndian.PutUint32(f.data, crc32.ChecksumIEEE(f.data[4:]))
}

// A buffer collects visits into a frame. It is safe for concurrent use.
type buffer struct {
	seed maphash.Seed

	mu    sync.Mutex
	frame frame
	// destinations numbers the frame's destinations from 1, so that each is written once.
	destinations map[string]int64
}

func newBuffer() *buffer {
	return &buffer{
		seed:         maphash.MakeSeed(),
		frame:        frame{data: make([]byte, frameHeaderBytes)},
		destinations: make(map[string]int64),
	}
}

// add reports whether there was room for v.
func (b *buffer) add(v *Visit) bool {
	hash := uint32(maphash.String(b.seed, v.Link.Code))
	referrer := referrerHost(v.Referer)

	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.frame.data) >= maxFrameBytes {
		return false
	}
	b.frame.links = append(b.frame.links, hash)
	data := appendNumber(appendString(b.frame.data, v.Link.Code), int64(v.Link.DomainID))
	if v.Bot {
		b.frame.data = appendNumber(data, 1)
		return true
	}
	data = appendNumber(appendNumber(data, 0), quarterOf(v.At))
	data = append(data, byte(v.Agent.Browser), byte(v.Agent.System), byte(v.Agent.Device), v.Country[0], v.Country[1])
	b.frame.data = b.appendDestination(appendString(data, referrer), v.Destination)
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

// swap returns the frame so far, and starts the next in the memory of spare.
func (b *buffer) swap(spare frame) frame {
	var header [frameHeaderBytes]byte
	spare = frame{data: append(spare.data[:0], header[:]...), links: spare.links[:0]}
	b.mu.Lock()
	defer b.mu.Unlock()
	full := b.frame
	b.frame = spare
	clear(b.destinations)
	return full
}

// A spooledVisit is a visit as it comes back from a frame. Its strings point into the frame.
type spooledVisit struct {
	link    link.Key
	bot     bool
	quarter int64
	traits  traits
}

// traits are all that the breakdowns know about a visit.
type traits struct {
	browser     Browser
	system      System
	device      Device
	country     Country
	referrer    string
	destination string
}

// readVisits passes each visit of a frame's body to yield.
func readVisits(body []byte, yield func(*spooledVisit)) error {
	d := decoder{rest: string(body)}
	destinations := []string{""}
	var v spooledVisit
	for d.more() {
		v = spooledVisit{}
		v.link.Code = d.string()
		v.link.DomainID = int32(d.number())
		if v.bot = d.number() == 1; !v.bot {
			v.quarter = d.number()
			v.traits = traits{Browser(d.byte()), System(d.byte()), Device(d.byte()), Country{d.byte(), d.byte()}, d.string(), ""}
			number := d.number()
			if number == int64(len(destinations)) {
				destinations = append(destinations, d.string())
			}
			if number < 0 || number >= int64(len(destinations)) {
				return errCorrupt
			}
			v.traits.destination = destinations[number]
		}
		if d.err != nil {
			return d.err
		}
		yield(&v)
	}
	return nil
}

type frameHeader struct{ visits, unixTime int64 }

// readFrames passes each whole frame in r to yield. It returns errCorrupt at a frame that is torn or damaged,
// beyond which nothing can be trusted.
func readFrames(r io.Reader, yield func(frameHeader, []byte) error) error {
	br := bufio.NewReader(r)
	var data []byte
	for {
		header, err := br.Peek(frameHeaderBytes)
		if len(header) == 0 && errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return tornIfEOF(err)
		}
		size := binary.LittleEndian.Uint32(header[4:])
		if size > 2*maxFrameBytes {
			return errCorrupt
		}
		data = append(data[:0], make([]byte, frameHeaderBytes+size)...)
		if _, err := io.ReadFull(br, data); err != nil {
			return tornIfEOF(err)
		}
		if binary.LittleEndian.Uint32(data) != crc32.ChecksumIEEE(data[4:]) {
			return errCorrupt
		}
		visits, unixTime := binary.LittleEndian.Uint32(data[8:]), binary.LittleEndian.Uint64(data[12:])
		if err := yield(frameHeader{int64(visits), int64(unixTime)}, data[frameHeaderBytes:]); err != nil {
			return err
		}
	}
}

func tornIfEOF(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errCorrupt
	}
	return err
}
