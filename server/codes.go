package server

import (
	"context"
	"crypto/rand"
	"path/filepath"

	"linkfold/internal/code"
	"linkfold/internal/link"
)

// CodeFlags says how codes are made.
type CodeFlags struct {
	CodeScheme string `default:"shuffled" help:"How codes are made: shuffled, sequential, random, murmur or md5."`
	CodeWidth  int    `default:"6"        help:"Characters in a code, 4 to 12."`
}

// chooseCodes sets the scheme, the width and the ID source.
func (c *Core) chooseCodes(ctx context.Context, config CoreConfig, options *link.Options) error {
	key, err := c.Store.InitSetting(ctx, "code_key", rand.Text())
	if err != nil {
		return err
	}
	options.CodeWidth = config.Codes.CodeWidth
	options.IDs = code.NewDatabaseSource(c.Store, filepath.Join(config.DataDir, "id.mark"))
	options.Scheme, err = code.NewScheme(config.Codes.CodeScheme, config.Codes.CodeWidth, []byte(key))
	return err
}
