package click

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"hash/crc32"
	"io"
	"maps"
	"slices"
)

// A pack is the tallies of PackedSpan quarter hours in a row, which are stored as one Sum. Most of a busy link's tally
// is names that its neighbours have too, and a pack spells each only once.
//
// The stored form is a checksum of the rest, one of the two bytes below, and a table. The table starts with the number
// of quarter hours that have visits, and the place and the Tally of each. Then come the number of names, the dimension
// and text of each, and then for each name in turn its clicks in each of those quarter hours.
type pack [PackedSpan][]byte

const (
	plainPack = iota
	deflatedPack
)

// A table up to this size is stored plain, since it would gain few bytes and be slower to read.
const maxPlainPackBytes = 512

// packOf returns the key of the pack that would hold a quarter hour.
func packOf(quarter SumKey) SumKey {
	return SumKey{quarter.Key, PackedSpan, quarter.Quarter - quarter.Quarter%PackedSpan}
}

// Unpack passes to yield those quarter hours of a Sum of PackedSpan that lie in a range, each as a Sum of QuarterSpan.
// The range does not include to.
func Unpack(packed Sum, from, to int64, yield func(Sum) error) error {
	p, err := decodePack(packed.Counts)
	if err != nil {
		return err
	}
	for i, tally := range p {
		if quarter := packed.Quarter + int64(i); len(tally) > 0 && from <= quarter && quarter < to {
			if err := yield(Sum{SumKey{packed.Key, QuarterSpan, quarter}, tally}); err != nil {
				return err
			}
		}
	}
	return nil
}

// encode returns no bytes for a pack without visits.
func (p *pack) encode() ([]byte, error) {
	table, err := p.table()
	if table == nil {
		return nil, err
	}
	stored := bytes.NewBuffer(make([]byte, crc32.Size))
	if len(table) <= maxPlainPackBytes {
		stored.WriteByte(plainPack)
		stored.Write(table)
	} else {
		stored.WriteByte(deflatedPack)
		// A valid level and a buffer leave nothing that can fail.
		w, _ := flate.NewWriter(stored, flate.DefaultCompression)
		_, _ = w.Write(table)
		_ = w.Close()
	}
	b := stored.Bytes()
	binary.LittleEndian.PutUint32(b, crc32.ChecksumIEEE(b[crc32.Size:]))
	return b, nil
}

func (p *pack) table() ([]byte, error) {
	var heads, name []byte
	quarters := 0
	clicksByName := make(map[string]*[PackedSpan]int64) // a name is preceded by its dimension
	for place, tally := range p {
		if len(tally) == 0 {
			continue
		}
		head, err := DecodeTally(tally, func(d Dimension, text []byte, clicks int64) {
			name = append(append(name[:0], byte(d)), text...)
			if clicksByName[string(name)] == nil {
				clicksByName[string(name)] = new([PackedSpan]int64)
			}
			clicksByName[string(name)][quarters] += clicks
		})
		if err != nil {
			return nil, err
		}
		heads = appendString(append(heads, byte(place)), head.appendTo(nil))
		quarters++
	}
	if quarters == 0 {
		return nil, nil
	}
	names := slices.Sorted(maps.Keys(clicksByName))
	table := appendNumber(append([]byte{byte(quarters)}, heads...), int64(len(names)))
	for _, name := range names {
		table = appendString(append(table, name[0]), name[1:])
	}
	for _, name := range names {
		for _, clicks := range clicksByName[name][:quarters] {
			table = appendNumber(table, clicks)
		}
	}
	return table, nil
}

func isPackDamaged(stored []byte) bool {
	if len(stored) <= crc32.Size {
		return len(stored) > 0
	}
	return binary.LittleEndian.Uint32(stored) != crc32.ChecksumIEEE(stored[crc32.Size:])
}

// decodePacks returns the packs among stored sums, but for those that were damaged and so have no bytes.
func decodePacks(stored map[SumKey][]byte) (map[SumKey]*pack, error) {
	packs := make(map[SumKey]*pack)
	for key, encoded := range stored {
		if key.Span != PackedSpan || len(encoded) == 0 {
			continue
		}
		p, err := decodePack(encoded)
		if err != nil {
			return nil, err
		}
		packs[key] = p
	}
	return packs, nil
}

func decodePack(stored []byte) (*pack, error) {
	if len(stored) == 0 {
		return new(pack), nil
	}
	if isPackDamaged(stored) {
		return nil, errCorrupt
	}
	table := stored[crc32.Size+1:]
	if stored[crc32.Size] == deflatedPack {
		var err error
		table, err = io.ReadAll(flate.NewReader(bytes.NewReader(table)))
		if err != nil {
			return nil, errCorrupt
		}
	}
	return readPackTable(table)
}

func readPackTable(table []byte) (*pack, error) {
	p, d := new(pack), decoder[[]byte]{rest: table}
	places := make([]byte, d.byte())
	for i := range places {
		places[i] = d.byte() % PackedSpan
		p[places[i]] = slices.Clone(d.string())
	}
	count := d.number()
	names := d // d goes on to the clicks
	for i := int64(0); i < count && d.err == nil; i++ {
		d.byte()
		d.string()
	}
	for i := int64(0); i < count && d.err == nil; i++ {
		dimension, name := Dimension(names.byte()), names.string()
		for _, place := range places {
			if clicks := d.number(); clicks > 0 {
				p[place] = appendNamed(p[place], dimension, name, clicks)
			}
		}
	}
	return p, d.err
}
