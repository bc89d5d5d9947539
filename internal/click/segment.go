package click

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"
)

// A segment becomes one batch in memory, so it ends at whichever of these it reaches first.
const (
	maxSegmentBytes = 32 << 20
	maxSegmentLinks = 150_000
)

// A segment is a run of frames that goes to the database as one batch. Once sealed it never changes, so every attempt
// to write it, before or after a restart, writes the same batch.
type segment struct {
	sequence int64
	batch    int64 // random, so that no restored or copied directory makes a new batch look like an old one
	path     string
	held     []byte // the frames, when there is no path

	file     *os.File
	sealed   bool
	taken    bool // by the writer
	unsynced bool
	visits   int64
	bytes    int64
	since    time.Time
}

const segmentName = "%016x-%012x.clicks"

func (s *segment) name() string { return fmt.Sprintf(segmentName, s.sequence, s.batch) }

func parseSegmentName(dir, name string) (*segment, bool) {
	s := &segment{path: filepath.Join(dir, name), sealed: true}
	_, err := fmt.Sscanf(name, segmentName, &s.sequence, &s.batch)
	return s, err == nil && s.name() == name
}

// measure counts what an earlier process left in the file.
func (s *segment) measure() error {
	file, err := os.Open(s.path)
	if err != nil {
		return err
	}
	err = readFrames(file, func(header frameHeader, body []byte) error {
		s.count(header.visits, int64(frameHeaderBytes+len(body)), time.Unix(header.unixTime, 0))
		return nil
	})
	if errors.Is(err, errCorrupt) {
		err = nil // reported when the batch is read
	}
	return errors.Join(err, file.Close())
}

func (s *segment) count(visits, size int64, at time.Time) {
	if s.bytes == 0 {
		s.since = at
	}
	s.visits += visits
	s.bytes += size
}

// write appends a frame to the file. A failure seals the segment, since it may leave part of the frame behind.
func (s *segment) write(data []byte) (err error) {
	if s.file == nil {
		s.file, err = os.OpenFile(s.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	}
	if err == nil {
		_, err = s.file.Write(data)
	}
	if err != nil {
		_ = os.Truncate(s.path, s.bytes) // readers stop at a torn frame anyway; this only spares them a warning
		s.seal()
		return err
	}
	s.unsynced = true
	return nil
}

func (s *segment) seal() {
	if s.file != nil {
		_ = s.file.Close() // every write has reported its own failure
	}
	s.file, s.sealed = nil, true
}

// open reads a sealed segment.
func (s *segment) open() (io.ReadCloser, error) {
	if s.path == "" {
		return io.NopCloser(bytes.NewReader(s.held)), nil
	}
	return os.Open(s.path)
}

func (s *segment) remove() error {
	if s.path == "" {
		return nil
	}
	if err := os.Remove(s.path); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}

// syncPath flushes a file or directory where the system allows it. A failure changes nothing that we could mend:
// the data is still there for this process and the next, short of a power cut.
func syncPath(path string) {
	if file, err := os.Open(path); err == nil {
		_ = file.Sync()
		_ = file.Close()
	}
}

// A linkEstimate counts distinct hashes in fixed memory. Collisions make it about 15% low at maxSegmentLinks.
type linkEstimate struct {
	seen  [1 << 13]uint64
	count int
}

func (e *linkEstimate) add(hashes []uint32) int {
	for _, hash := range hashes {
		word, bit := &e.seen[hash>>6%uint32(len(e.seen))], uint64(1)<<(hash%64)
		if *word&bit == 0 {
			*word |= bit
			e.count++
		}
	}
	return e.count
}
