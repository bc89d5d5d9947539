package server

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"sync/atomic"
	"time"

	"linkfold/internal/code"
	"linkfold/internal/link"
	"linkfold/internal/store"
)

const (
	codeKeySetting = "code_key"
	// markFile lies in the data directory, where restoring the database does not reach it.
	markFile = "id.mark"

	codeCheckInterval = time.Second
	codeCheckTimeout  = 30 * time.Second
	checksPerPrune    = 60
)

// CodeFlags says how codes are made.
type CodeFlags struct {
	CodeScheme string `default:"shuffled" help:"How codes are made: shuffled, sequential, random, murmur or md5."`
	CodeWidth  int    `default:"6"        help:"Characters in a code, 4 to 12."`
	IDSource   string `default:"database" help:"What issues the links' IDs: database, redis or snowflake."       name:"id-source"`
}

// keyedScheme is the configured scheme under the database's current key.
type keyedScheme struct {
	flags   CodeFlags
	key     string
	current atomic.Pointer[code.Scheme]
}

func (s *keyedScheme) Code(id uint64, url string, attempt int) (string, error) {
	return (*s.current.Load()).Code(id, url, attempt)
}

func (s *keyedScheme) use(key string) error {
	scheme, err := code.NewScheme(s.flags.CodeScheme, s.flags.CodeWidth, []byte(key))
	if err == nil {
		s.key = key
		s.current.Store(&scheme)
	}
	return err
}

func (c *Core) codeKey(ctx context.Context) (string, error) {
	return c.Store.InitSetting(ctx, codeKeySetting, rand.Text())
}

// chooseCodes sets the scheme, the width and the ID source.
func (c *Core) chooseCodes(ctx context.Context, config CoreConfig, options *link.Options) error {
	key, err := c.codeKey(ctx)
	if err != nil {
		return err
	}
	scheme := &keyedScheme{flags: config.Codes}
	if err := scheme.use(key); err != nil {
		return err
	}
	counter := code.NewDatabaseSource(c.Store, filepath.Join(config.DataDir, markFile))
	if options.IDs, err = c.chooseSource(config.Codes, counter); err != nil {
		return err
	}
	options.Scheme, options.CodeWidth = scheme, config.Codes.CodeWidth
	c.background(func(ctx context.Context) { c.watchCodes(ctx, scheme, counter) })
	return nil
}

func (c *Core) chooseSource(flags CodeFlags, counter *code.DatabaseSource) (code.Source, error) {
	switch flags.IDSource {
	case "database":
		return counter, nil
	case "redis":
		if c.redis == nil {
			return nil, errors.New("--id-source redis needs --redis")
		}
		return code.NewRedisSource(c.redis, "linkfold:ids", counter, c.Log), nil
	case "snowflake":
		if flags.CodeWidth < code.SnowflakeWidth {
			return nil, fmt.Errorf("--id-source snowflake needs a --code-width of at least %d, not %d", code.SnowflakeWidth, flags.CodeWidth)
		}
		return code.NewSnowflakeSource(c.Store, c.Now), nil
	}
	return nil, fmt.Errorf("--id-source must be database, redis or snowflake, not %q", flags.IDSource)
}

// watchCodes notices a restored backup and a changed key, and keeps the counter's table small.
func (c *Core) watchCodes(ctx context.Context, scheme *keyedScheme, counter *code.DatabaseSource) {
	ticker := time.NewTicker(codeCheckInterval)
	defer ticker.Stop()
	watch, failing := codeWatch{Core: c, scheme: scheme, counter: counter}, false
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		err := watch.check(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			c.Log.WarnContext(ctx, "cannot check the ID counter", "error", err)
		}
		failing = err != nil
	}
}

type codeWatch struct {
	*Core
	scheme  *keyedScheme
	counter *code.DatabaseSource
	checks  int
	// restored is set from a fall of the counter until every node has been told to empty its cache.
	restored bool
}

func (w *codeWatch) check(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, codeCheckTimeout)
	defer cancel()
	fell, err := w.counter.Check(ctx)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil // A command on MySQL needs no data directory.
	}
	if fell {
		w.restored = true
		w.Log.WarnContext(ctx, "the ID counter had fallen, as after a restore, and was moved on: run linkfold rekey")
	}
	if w.restored {
		restartErr := w.Store.RestartChanges(ctx)
		w.restored, err = restartErr != nil, errors.Join(err, restartErr)
	}
	if w.checks++; w.checks%checksPerPrune == 0 {
		err = errors.Join(err, w.Store.PruneIDs(ctx))
	}
	key, keyErr := w.codeKey(ctx)
	if keyErr == nil && key != w.scheme.key {
		if keyErr = w.scheme.use(key); keyErr == nil {
			w.Log.InfoContext(ctx, "using a new code key")
		}
	}
	return errors.Join(err, keyErr)
}

// Rekey is the step after a restore. It changes the key of shuffled codes and moves the counter on by skip, so that
// new links do not repeat the codes of lost ones, and makes every node empty its cache.
func Rekey(ctx context.Context, st *store.Store, skip uint64) error {
	if err := st.SetSetting(ctx, codeKeySetting, rand.Text()); err != nil {
		return err
	}
	if skip > 0 {
		highest, err := st.HighestID(ctx)
		if err != nil {
			return err
		}
		if err := st.SkipIDs(ctx, highest+skip); err != nil {
			return err
		}
	}
	return st.RestartChanges(ctx)
}
