package spool

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"linkfold/test/expect"
)

func openSpool(t *testing.T, dir string) *Spool {
	t.Helper()
	s := expect.Value(Open(dir, 1<<30))
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func appendRecord(t *testing.T, s *Spool, record string) (diskErr error) {
	t.Helper()
	kept, diskErr := s.Append([]byte(record), []uint32{0})
	expect.Equal(t, "kept", kept, true)
	return diskErr
}

func readRecords(seg *Segment) (blocks []string, err error) {
	err = seg.Read(func(records []byte) error {
		blocks = append(blocks, string(records))
		return nil
	})
	return blocks, err
}

func TestASegmentIsTheSameAfterARestart(t *testing.T) {
	dir := t.TempDir()
	before := openSpool(t, dir)
	expect.NoError(t, appendRecord(t, before, "a"))
	expect.NoError(t, appendRecord(t, before, "b"))
	id := before.Oldest().ID
	expect.NoError(t, appendRecord(t, before, "c"))
	expect.NoError(t, before.Close())

	after := openSpool(t, dir)
	expect.Equal(t, "the spool's ID", after.ID, before.ID)
	expect.Equal(t, "the segment's ID", after.Oldest().ID, id)
	expect.Equal(t, "records", after.State().Records, 3)
	for _, want := range [][]string{{"a", "b"}, {"c"}} {
		expect.Equal(t, "blocks", expect.Value(readRecords(after.Oldest())), want)
		expect.NoError(t, after.Remove(after.Oldest()))
	}
	expect.Equal(t, "the empty spool", after.State(), State{Newest: 2, Oldest: 3})
}

func TestABlockKeepsItsStoredForm(t *testing.T) {
	const want = "\x4c\x52\xe7\x37" + "\x03\x00\x00\x00" + "\x02\x00\x00\x00" + "\x00\xf1\x53\x65\x00\x00\x00\x00" + "abc"
	expect.Equal(t, "the block", string(newBlock([]byte("abc"), 2, time.Unix(1_700_000_000, 0))), want)
}

func TestATornBlockLosesOnlyItself(t *testing.T) {
	first, second := newBlock([]byte("first"), 1, time.Now()), newBlock([]byte("second"), 1, time.Now())
	for cut := 1; cut < len(second); cut++ {
		damaged := bytes.Clone(second)
		damaged[cut] ^= 0x10
		for _, tail := range []block{second[:cut], damaged, make(block, cut)} {
			got, err := readRecords(&Segment{memory: slices.Concat(first, tail)})
			if !errors.Is(err, ErrDamaged) || !slices.Equal(got, []string{"first"}) {
				t.Fatalf("tail %x gave %q and %v", tail, got, err)
			}
		}
	}
}

func TestBlocksThatTheDiskRefusesShareOneSegment(t *testing.T) {
	s := openSpool(t, filepath.Join(t.TempDir(), "spool"))
	expect.NoError(t, os.Rename(s.dir, s.dir+".away"))
	for range 10 {
		if appendRecord(t, s, "a") == nil {
			t.Fatal("the disk took a block")
		}
	}
	expect.NoError(t, os.Rename(s.dir+".away", s.dir))
	expect.NoError(t, appendRecord(t, s, "a"))
	if state := s.State(); len(s.segments) != 2 || state.Records != 11 || state.RecordsInMemory != 10 {
		t.Errorf("%d segments and %+v; want 10 records in memory and then 1 on disk", len(s.segments), state)
	}
}

func TestASegmentEndsAtManyKeysButNotAtManyRecords(t *testing.T) {
	for distinct, want := range map[int]bool{1000: false, 2 * maxSegmentKeys: true} {
		keys := make([]uint32, distinct)
		for i := range keys {
			keys[i] = rand.Uint32()
		}
		keys = slices.Repeat(keys, 2*maxSegmentKeys/distinct)
		s := openSpool(t, t.TempDir())
		_, err := s.Append(make([]byte, len(keys)), keys)
		expect.NoError(t, err)
		if got := s.segments[0].sealed; got != want {
			t.Errorf("with %d keys, sealed is %t", distinct, got)
		}
	}
}
