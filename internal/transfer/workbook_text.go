package transfer

import (
	"regexp"
	"strconv"
	"strings"
)

// escapedCharacter is how a workbook writes a character that XML cannot hold, and an underscore that looks like one.
var escapedCharacter = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

func unescapeText(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapedCharacter.ReplaceAllStringFunc(text, func(escaped string) string {
		character, _ := strconv.ParseUint(escaped[2:6], 16, 16) // the pattern has checked the digits
		return string(rune(character))
	})
}

// richText joins the runs of a text, without the reading aids that Japanese text has beside them.
type richText struct {
	text       []byte
	isPhonetic bool
}

func (r *richText) add(e *element) error {
	switch {
	case e.name == "rPh":
		r.isPhonetic = !e.isEnd
	case e.name == "t" && e.isEnd && !r.isPhonetic:
		r.text = append(r.text, unescapeText(string(e.text))...)
	}
	if len(r.text) > maxTokenBytes {
		return textTooLong()
	}
	return nil
}

func (r *richText) take() string {
	text := string(r.text)
	r.text = r.text[:0]
	return text
}

func textTooLong() error {
	return badFile("The workbook holds a text that is far longer than a cell can be.")
}

// textStore numbers texts from 0. It holds the first in memory, since those repeat most, and the rest on disk.
type textStore struct {
	dir string
	// ends has the offset at which each text ends, in head followed by file followed by tail.
	ends       []uint32
	head, tail []byte
	file       *TempFile
	fileBytes  int
}

func (s *textStore) add(text string) (number int, err error) {
	const headBytes, tailBytes = 1 << 20, 64 << 10
	if len(s.head) < headBytes {
		s.head = append(s.head, text...)
	} else {
		s.tail = append(s.tail, text...)
	}
	end := len(s.head) + s.fileBytes + len(s.tail)
	if end > maxUnpackedBytes {
		return 0, workbookTooLarge()
	}
	s.ends = append(s.ends, uint32(end))
	if len(s.tail) >= tailBytes {
		err = s.flush()
	}
	return len(s.ends) - 1, err
}

func (s *textStore) flush() (err error) {
	if s.file == nil {
		if s.file, err = newEmptyTempFile(s.dir); err != nil {
			return err
		}
	}
	_, err = s.file.Write(s.tail)
	s.fileBytes += len(s.tail)
	s.tail = s.tail[:0]
	return err
}

func (s *textStore) get(number int) (string, error) {
	start, end := 0, int(s.ends[number])
	if number > 0 {
		start = int(s.ends[number-1])
	}
	tailStart := len(s.head) + s.fileBytes
	switch {
	case end <= len(s.head):
		return string(s.head[start:end]), nil
	case start >= tailStart:
		return string(s.tail[start-tailStart : end-tailStart]), nil
	}
	text := make([]byte, end-start)
	_, err := s.file.ReadAt(text, int64(start-len(s.head)))
	return string(text), err
}

func (s *textStore) close() {
	if s.file != nil {
		_ = s.file.Close() // its content is no longer needed
	}
}
