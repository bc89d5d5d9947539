package click

import (
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"
)

func openTestSpool(t *testing.T) *spool {
	t.Helper()
	s, err := openSpool(filepath.Join(t.TempDir(), "spool"), 1<<30, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.close() })
	return s
}

func TestFramesThatTheDiskRefusesShareOneBatch(t *testing.T) {
	s := openTestSpool(t)
	if err := os.Rename(s.dir, s.dir+".away"); err != nil {
		t.Fatal(err)
	}
	for range 10 {
		s.append(frameOf(sampleVisit("a")), time.Now())
	}
	if err := os.Rename(s.dir+".away", s.dir); err != nil {
		t.Fatal(err)
	}
	s.append(frameOf(sampleVisit("a")), time.Now())
	if state := s.state(); len(s.segments) != 2 || state.visits != 11 || state.heldVisits != 10 {
		t.Errorf("%d segments and %+v; want 10 visits in memory and then 1 on disk", len(s.segments), state)
	}
}

func TestASegmentEndsAtManyLinksButNotAtManyVisits(t *testing.T) {
	for links, want := range map[int]bool{1000: false, 2 * maxSegmentLinks: true} {
		b := newBuffer()
		for i := range 2 * maxSegmentLinks {
			b.add(new(sampleVisit(strconv.Itoa(i % links))))
		}
		s := openTestSpool(t)
		s.append(new(b.swap(frame{})), time.Now())
		if got := s.segments[0].sealed; got != want {
			t.Errorf("with %d links, sealed is %t", links, got)
		}
	}
}
