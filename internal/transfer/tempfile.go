package transfer

import (
	"crypto/sha256"
	"errors"
	"io"
	"os"
)

// TempFile holds an upload or a pipe on disk, since Import reads its file twice.
type TempFile struct {
	*os.File
	// Sum is the SHA-256 of the content.
	Sum []byte
}

// NewTempFile reads content to its end, into a file in dir. An empty dir is the system's place for temporary files.
func NewTempFile(dir string, content io.Reader) (*TempFile, error) {
	c, err := newEmptyTempFile(dir)
	if err != nil {
		return nil, err
	}
	hash := sha256.New()
	if _, err := io.Copy(io.MultiWriter(c.File, hash), content); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	c.Sum = hash.Sum(nil)
	return c, nil
}

func newEmptyTempFile(dir string) (*TempFile, error) {
	file, err := os.CreateTemp(dir, "import-*")
	if err != nil {
		return nil, err
	}
	// A file without a name goes even if the process is killed. Windows refuses this, and Close does it there.
	_ = os.Remove(file.Name())
	return &TempFile{File: file}, nil
}

// Close frees the disk.
func (c *TempFile) Close() error {
	err := c.File.Close()
	_ = os.Remove(c.Name()) // it is mostly gone already
	return err
}
