package transfer

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/binary"
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"

	"linkfold/internal/fault"
)

const (
	// maxUnpackedBytes bounds a workbook's parts together, and also the text of its cells, since many cells can name
	// one long text.
	maxUnpackedBytes = 1 << 30
	// maxDirectoryBytes bounds the archive's list of parts, which is held in memory.
	maxDirectoryBytes = 1 << 20
	// maxTokenBytes bounds one tag or text. It holds the longest cell that Excel allows, with every character escaped.
	maxTokenBytes = 512 << 10

	zipStart = "PK\x03\x04"
	// compoundStart begins an .xls file, and also the envelope of an encrypted workbook.
	compoundStart = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
)

func damagedWorkbook() error {
	return badFile("The workbook is damaged or incomplete. Open it in your spreadsheet program, and save it again.")
}

func workbookTooLarge() error {
	return badFile("The workbook unpacks to more than %d GiB. Split it, or save it as CSV.", maxUnpackedBytes>>30)
}

func otherSpreadsheet(kind string) error {
	return badFile("The file is %s, which Linkfold cannot read. Save it as .xlsx or CSV.", kind)
}

// IsWorkbook reports whether a file starts as an .xlsx file does.
func IsWorkbook(file io.ReadSeeker) bool { return bytes.HasPrefix(bytesAt(file, 0), []byte(zipStart)) }

// bytesAt returns up to 4 KiB of a file. It leaves an error for the file's real reader to meet.
func bytesAt(file io.ReadSeeker, offset int64) []byte {
	content := make([]byte, 4<<10)
	n, _ := (&seekingReader{file: file, allowed: len(content)}).ReadAt(content, offset)
	return content[:n]
}

// refuseCompoundFile explains a file in the container format of old Office programs. It returns nil for any other.
func refuseCompoundFile(file io.ReadSeeker) error {
	const headerBytes, sectorShiftAt, directoryAt = 512, 30, 48
	start := bytesAt(file, 0)
	if !bytes.HasPrefix(start, []byte(compoundStart)) {
		return nil
	}
	if len(start) >= headerBytes {
		sector := int64(binary.LittleEndian.Uint32(start[directoryAt:])) + 1
		names := bytes.ReplaceAll(bytesAt(file, sector<<start[sectorShiftAt]), []byte{0}, nil)
		if bytes.Contains(names, []byte("Encrypt")) || bytes.Contains(names, []byte("DataSpaces")) {
			return badFile("The workbook is encrypted. Save a copy without a password, and import that.")
		}
	}
	return otherSpreadsheet("in Excel's old .xls format")
}

// seekingReader reads at any offset, for one goroutine, until it has given the allowed number of bytes.
type seekingReader struct {
	file    io.ReadSeeker
	allowed int
}

func (s *seekingReader) ReadAt(p []byte, offset int64) (int, error) {
	s.allowed -= len(p)
	if s.allowed < 0 {
		return 0, badFile("The file is an archive with too many parts to be a workbook.")
	}
	if _, err := s.file.Seek(offset, io.SeekStart); err != nil {
		return 0, damagedWorkbook()
	}
	n, err := io.ReadFull(s.file, p)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = io.EOF
	}
	return n, err
}

// archive streams the XML parts of a workbook. The readers of excelize do not serve here: the one that streams tells
// no cell's type, formula or hyperlink and takes damage for the sheet's end, and the others load a sheet whole.
type archive struct {
	// parts are found by their names in lower case.
	parts map[string]*zip.File
	// unpacked counts a part each time that it is read, since several sheets can name the same one.
	unpacked uint64
}

// openArchive refuses a file by the sizes that it declares, which package zip then holds it to.
func openArchive(file io.ReadSeeker) (*archive, error) {
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	source := &seekingReader{file: file, allowed: maxDirectoryBytes}
	zipped, err := zip.NewReader(source, size)
	if err != nil {
		return nil, explainDamage(err)
	}
	source.allowed = 1<<31 - 1
	a := &archive{parts: map[string]*zip.File{}}
	var total uint64
	for _, part := range zipped.File {
		total += min(part.UncompressedSize64, maxUnpackedBytes+1)
		a.parts[strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))] = part
	}
	if total > maxUnpackedBytes {
		return nil, workbookTooLarge()
	}
	return a, a.refuseOtherKinds()
}

func (a *archive) refuseOtherKinds() error {
	for name := range a.parts {
		switch {
		case name == "content.xml":
			return otherSpreadsheet("an OpenDocument file, such as .ods")
		case path.Ext(name) == ".iwa", path.Base(name) == "index.zip":
			return otherSpreadsheet("a Numbers document")
		case name == "xl/workbook.bin":
			return otherSpreadsheet("a binary .xlsb workbook")
		}
	}
	if a.parts["_rels/.rels"] == nil {
		return badFile("The file is a ZIP archive, and no workbook. Unpack it, and import the file inside.")
	}
	return nil
}

// explainDamage blames the file for an error, unless it is the disk's, the caller's or has been explained already.
func explainDamage(err error) error {
	_, isDisk := errors.AsType[*fs.PathError](err)
	isStopped := errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
	if isDisk || isStopped || fault.From(err) != nil {
		return err
	}
	return damagedWorkbook()
}

// element is a tag of a part, without namespaces.
type element struct {
	name       string
	attributes []xml.Attr
	isEnd      bool
	// text is set at the end of an element that has no others inside it. It is valid until the next element.
	text []byte
}

func (e *element) attribute(name string) string {
	for _, a := range e.attributes {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func (e *element) isOn(name string) bool {
	return e.attribute(name) == "1" || e.attribute(name) == "true"
}

// read calls visit for the start and the end of each element of a part.
func (a *archive) read(ctx context.Context, name string, visit func(*element) error) error {
	part := a.parts[strings.ToLower(name)]
	if part == nil {
		return damagedWorkbook()
	}
	a.unpacked += part.UncompressedSize64
	if a.unpacked > maxUnpackedBytes {
		return workbookTooLarge()
	}
	content, err := part.Open()
	if err != nil {
		return explainDamage(err)
	}
	defer content.Close()
	return readElements(ctx, &io.LimitedReader{R: content}, visit)
}

// readElements renews the limit of content at each tag.
func readElements(ctx context.Context, content *io.LimitedReader, visit func(*element) error) error {
	decoder := xml.NewDecoder(content)
	var e element
	var text []byte
	content.N = maxTokenBytes
	for depth := 0; ctx.Err() == nil; {
		token, err := decoder.RawToken()
		switch {
		case content.N == 0:
			return textTooLong()
		case errors.Is(err, io.EOF) && depth == 0 && e.isEnd:
			return nil
		case err != nil:
			return explainDamage(err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			depth++
			e = element{name: token.Name.Local, attributes: token.Attr}
		case xml.EndElement:
			depth--
			e = element{name: token.Name.Local, isEnd: true, text: text}
		case xml.CharData:
			text = append(text, token...)
			continue
		default:
			continue
		}
		if err := visit(&e); err != nil {
			return err
		}
		text, content.N = text[:0], maxTokenBytes
	}
	return ctx.Err()
}

// relation leads from a part to another, or to an address outside the workbook.
type relation struct{ id, kind, target string }

// readRelations visits the relations of a part, or of the whole archive if from is empty.
func (a *archive) readRelations(ctx context.Context, from string, visit func(relation) error) error {
	folder, file := path.Split(from)
	name := folder + "_rels/" + file + ".rels"
	if a.parts[strings.ToLower(name)] == nil {
		return nil
	}
	return a.read(ctx, name, func(e *element) error {
		if e.name != "Relationship" || e.isEnd {
			return nil
		}
		r := relation{id: e.attribute("Id"), kind: path.Base(e.attribute("Type")), target: e.attribute("Target")}
		switch {
		case r.kind == "hyperlink":
		case path.IsAbs(r.target):
			r.target = r.target[1:]
		default:
			r.target = path.Join(folder, r.target)
		}
		return visit(r)
	})
}
