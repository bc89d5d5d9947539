package click

import (
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// maxHeldBytes is how much waits in memory when the disk takes no more, so a full disk alone loses nothing.
const maxHeldBytes = 16 << 20

// A spool is a queue of segments in a directory that one process owns. It is safe for concurrent use.
type spool struct {
	dir   string
	limit int64
	log   *slog.Logger
	lock  *flock.Flock
	// writer names this directory in the marks of its batches.
	writer int64

	mu       sync.Mutex
	segments []*segment // oldest first; all but the last are sealed
	sequence int64      // of the newest segment
	links    linkEstimate
	// The bytes in all segments, by where they are.
	onDisk, held int64
	full         bool
}

// SpoolDir is where a server with this data directory keeps its spool.
func SpoolDir(dataDir string) string { return filepath.Join(dataDir, "spool") }

// SpoolLock returns the lock that a server holds for as long as it runs on a spool.
func SpoolLock(dir string) *flock.Flock { return flock.New(filepath.Join(dir, "lock")) }

func openSpool(dir string, limit int64, log *slog.Logger) (*spool, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	s := &spool{dir: dir, limit: limit, log: log, lock: SpoolLock(dir)}
	if locked, err := s.lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fmt.Errorf("another server is using %s; each needs a folder of its own", dir)
	}
	if err := errors.Join(s.readWriter(), s.readSegments()); err != nil {
		return nil, errors.Join(err, s.lock.Close())
	}
	return s, nil
}

// readWriter keeps one number over restarts, so that a row carries a mark for each node and not for each start.
func (s *spool) readWriter() error {
	path := filepath.Join(s.dir, "writer")
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	if s.writer, err = strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil {
		return nil
	}
	s.writer = randomID()
	return os.WriteFile(path, fmt.Appendln(nil, s.writer), 0o600)
}

func (s *spool) readSegments() error {
	entries, err := os.ReadDir(s.dir) // sorted by name, which is by sequence
	if err != nil {
		return err
	}
	for _, entry := range entries {
		seg, ok := parseSegmentName(s.dir, entry.Name())
		if !ok {
			continue
		}
		if err := seg.measure(); err != nil {
			return err
		}
		s.segments = append(s.segments, seg)
		s.sequence = seg.sequence
		s.onDisk += seg.bytes
	}
	return nil
}

// append stores a frame on disk, or else in memory. It reports whether either had room.
func (s *spool) append(f *frame, now time.Time) bool {
	f.finish(now.Unix())
	size := int64(len(f.data))
	s.mu.Lock()
	defer s.mu.Unlock()

	err := s.appendToDisk(f.data)
	if full := err != nil; full != s.full {
		if s.full = full; full {
			s.log.Warn("the click spool is full; clicks wait in memory for the database", "error", err)
		} else {
			s.log.Info("the click spool has room again")
		}
	}
	switch {
	case err == nil:
		s.onDisk += size
	case s.held+size > maxHeldBytes:
		return false
	default:
		s.hold(f.data)
	}

	seg := s.segments[len(s.segments)-1]
	seg.count(f.visits(), size, now)
	if seg.bytes >= maxSegmentBytes || s.links.add(f.links) >= maxSegmentLinks {
		seg.seal()
	}
	return true
}

func (s *spool) appendToDisk(data []byte) error {
	if s.onDisk+int64(len(data)) > s.limit {
		return errors.New("it has reached --spool-limit")
	}
	if seg := s.unsealed(); seg != nil && seg.path != "" {
		return seg.write(data)
	}
	seg := s.nextSegment()
	seg.path = filepath.Join(s.dir, seg.name())
	if err := seg.write(data); err != nil {
		_ = seg.remove() // no whole frame is in the file, so it does no harm if it stays
		return err
	}
	s.push(seg)
	return nil
}

// hold appends to memory.
func (s *spool) hold(data []byte) {
	seg := s.unsealed()
	if seg == nil || seg.path != "" {
		seg = s.nextSegment()
		s.push(seg)
	}
	seg.held = append(seg.held, data...)
	s.held += int64(len(data))
}

// unsealed returns the segment that takes frames, or nil.
func (s *spool) unsealed() *segment {
	if n := len(s.segments); n > 0 && !s.segments[n-1].sealed {
		return s.segments[n-1]
	}
	return nil
}

func (s *spool) nextSegment() *segment {
	return &segment{sequence: s.sequence + 1, batch: randomID()}
}

func (s *spool) push(seg *segment) {
	if last := s.unsealed(); last != nil {
		last.seal()
	}
	s.segments, s.sequence, s.links = append(s.segments, seg), seg.sequence, linkEstimate{}
}

func randomID() int64 { return rand.Int64N(1 << 48) } //nolint:gosec // distinct, not secret

// oldest seals and returns the first segment, or returns nil when the spool is empty.
func (s *spool) oldest() *segment {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.segments) == 0 {
		return nil
	}
	s.segments[0].seal()
	s.segments[0].taken = true
	return s.segments[0]
}

// finish forgets the first segment, which the database now has. The next batch will replace this one's marks,
// so the file must be gone for good first.
func (s *spool) finish(seg *segment) error {
	if err := seg.remove(); err != nil {
		return err
	}
	if seg.path != "" {
		syncPath(s.dir)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.segments = slices.Delete(s.segments, 0, 1)
	if seg.path == "" {
		s.held -= seg.bytes
	} else {
		s.onDisk -= seg.bytes
	}
	return nil
}

// sync protects what was appended since the last call against a power cut. It holds no lock while the disk works.
func (s *spool) sync() {
	var paths []string
	s.mu.Lock()
	for _, seg := range s.segments {
		if seg.unsynced {
			seg.unsynced = false
			paths = append(paths, seg.path)
		}
	}
	s.mu.Unlock()
	for _, path := range paths {
		syncPath(path)
	}
}

// A spoolState says what is waiting.
type spoolState struct {
	visits, heldVisits int64
	bytes              int64
	queued             bool      // a sealed segment is waiting for the writer
	newest             int64     // the sequence of the newest segment there has been
	oldest             int64     // the sequence of the oldest that waits, or newest+1
	since              time.Time // zero if nothing waits
}

func (s *spool) state() spoolState {
	s.mu.Lock()
	defer s.mu.Unlock()
	state := spoolState{bytes: s.onDisk, newest: s.sequence, oldest: s.sequence + 1}
	for _, seg := range slices.Backward(s.segments) {
		state.visits += seg.visits
		state.queued = state.queued || seg.sealed && !seg.taken
		if seg.path == "" {
			state.heldVisits += seg.visits
		}
		state.oldest, state.since = seg.sequence, seg.since
	}
	return state
}

func (s *spool) close() error {
	s.sync()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, seg := range s.segments {
		seg.seal()
	}
	return s.lock.Close()
}
