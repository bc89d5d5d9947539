package click

import (
	"encoding/binary"
	"errors"
)

var errCorrupt = errors.New("stored clicks are corrupt")

type text interface{ string | []byte }

// A decoder reads the fields of spooled visits, counts and checkpoints. After a failure it returns zeros and keeps err.
// The names that it returns point into its input, and so need no allocation.
//
// The numbers are those of encoding/binary. No serialisation library reads the layout around them, and that is fixed by
// the spool files and rows that installations already hold.
type decoder[Text text] struct {
	rest Text
	err  error
}

func (d *decoder[Text]) more() bool { return len(d.rest) > 0 }

func (d *decoder[Text]) fail() { d.rest, d.err = d.rest[:0], errCorrupt }

func (d *decoder[Text]) take(n int64) Text {
	if n < 0 || n > int64(len(d.rest)) {
		d.fail()
		return d.rest
	}
	taken := d.rest[:n]
	d.rest = d.rest[n:]
	return taken
}

func (d *decoder[Text]) byte() byte {
	if s := d.take(1); len(s) > 0 {
		return s[0]
	}
	return 0
}

// skip reports whether a tag comes next, and passes over it if so.
func (d *decoder[Text]) skip(tag byte) bool {
	found := d.more() && d.rest[0] == tag
	if found {
		d.rest = d.rest[1:]
	}
	return found
}

// number reads what appendNumber wrote.
func (d *decoder[Text]) number() int64 {
	value, size := binary.Uvarint([]byte(d.rest[:min(len(d.rest), binary.MaxVarintLen64)]))
	if size <= 0 {
		d.fail()
		return 0
	}
	d.rest = d.rest[size:]
	return int64(value)
}

// string reads what appendString wrote.
func (d *decoder[Text]) string() Text { return d.take(d.number()) }

// visitor reads what appendVisitor wrote.
func (d *decoder[Text]) visitor() visitorID {
	b := d.take(visitorBytes)
	if len(b) < visitorBytes {
		return 0
	}
	return readVisitor(b)
}

func readVisitor[Text text](b Text) visitorID {
	return visitorID(b[0])<<32 | visitorID(b[1])<<24 | visitorID(b[2])<<16 | visitorID(b[3])<<8 | visitorID(b[4])
}

func appendNumber(b []byte, n int64) []byte {
	return binary.AppendUvarint(b, uint64(n))
}

func appendString[Text text](b []byte, s Text) []byte {
	return append(appendNumber(b, int64(len(s))), s...)
}

func appendVisitor(b []byte, id visitorID) []byte {
	return append(b, byte(id>>32), byte(id>>24), byte(id>>16), byte(id>>8), byte(id))
}
