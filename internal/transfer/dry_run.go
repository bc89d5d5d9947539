package transfer

import (
	"cmp"
	"hash/maphash"
	"slices"

	"linkfold/internal/link"
)

var hashSeed = maphash.MakeSeed()

// hashOf stands in for a value that is kept for every row of a file.
func hashOf[T comparable](value T) uint64 { return maphash.Comparable(hashSeed, value) }

// dryRun simulates an import. The core checks each record alone against the database, and dryRun adds what the
// earlier rows of the file would have done. It leads from the name by which each link that would have been made
// is found to that link's code and destination, both hashed.
type dryRun map[uint64]uint64

// apply changes the results of link.Service.CheckImport to what they would be had the earlier records been imported.
func (made dryRun) apply(records []link.Record, results []link.Result) {
	// Only this batch's links are at hand, to compare a later row with.
	inBatch := map[uint64]*link.Link{}
	for i, result := range results {
		if !result.Created {
			continue
		}
		l := result.Link
		names := namesOf(l, records[i].IdempotencyKey)
		content := hashOf([2]string{l.Code, l.URL})
		same := slices.IndexFunc(names, func(name uint64) bool { return made[name] == content })
		switch {
		case same >= 0:
			results[i] = link.Result{Link: cmp.Or(inBatch[names[same]], l)}
		case slices.ContainsFunc(names, func(name uint64) bool { return made[name] != 0 }):
			results[i] = link.Result{Err: link.CodeInUse(l)}
		default:
			made[names[0]], inBatch[names[0]] = content, l
		}
	}
}

// namesOf returns the names under which an earlier link would stand in the way of l. The first is the one l takes.
func namesOf(l *link.Link, idempotencyKey string) []uint64 {
	switch {
	case l.Code != "":
		claims := l.Claims(l.DomainID)
		names := []uint64{hashOf(claims[len(claims)-1].Key)}
		for _, spelling := range l.Spellings() {
			names = append(names, hashOf(spelling))
		}
		return names
	case l.Digest != link.Digest{}:
		return []uint64{hashOf(l.Digest)}
	}
	return []uint64{hashOf(idempotencyKey)}
}
