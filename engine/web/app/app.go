// Package app is all that the web app does, apart from HTTP. Each method takes the acting user,
// enforces their role and writes the audit trail, so that pages and the API cannot differ.
// An error that is the user's to mend is an *Error.
package app

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"mcpe2e/engine/history/store"
	"mcpe2e/engine/load/cluster"
	"mcpe2e/engine/result"
	"mcpe2e/engine/web/vault"
)

// The defaults of Options.
const (
	DefaultMaxJobs   = 2
	DefaultMaxMemory = 2 << 30
	DefaultMaxTime   = time.Hour
)

// Options set an App up.
type Options struct {
	// Folder holds the databases. The command line's history is the one in it.
	Folder string
	// KeyFile defaults to web.key in Folder.
	KeyFile string
	// BaseURL is where users reach the app, with no slash at the end.
	BaseURL string
	// MaxJobs is how many jobs run at once. MaxMemory, in bytes, and MaxTime bound each.
	MaxJobs   int
	MaxMemory int64
	MaxTime   time.Duration
	// NATS is the URL of the cluster that workers are on, or "" for no workers. NATSAccess is how to join it.
	NATS       string
	NATSAccess cluster.Access
	// SingleSignOn says that an OIDC provider is set up. NewcomerRole is the role of those whom it
	// vouches for and no admin has added; Nobody keeps them out.
	SingleSignOn bool
	NewcomerRole Role
}

// App is safe for concurrent use.
type App struct {
	options Options
	db      *sql.DB
	history *store.Store
	vault   vault.Vault

	attempts attempts
	// hashing, probing and checking bound costly work that requests do outside the queue.
	hashing, probing, checking chan struct{}

	// wake has the queue and the schedules looked at.
	wake chan struct{}
	mu   sync.Mutex
	live map[string]*feed
}

// Open opens the data in a folder, making it as needed. No job runs until Start.
func Open(ctx context.Context, options Options) (a *App, err error) {
	if options.Folder, err = filepath.Abs(options.Folder); err != nil {
		return nil, err
	}
	options.KeyFile = cmp.Or(options.KeyFile, filepath.Join(options.Folder, "web.key"))
	options.MaxJobs = cmp.Or(options.MaxJobs, DefaultMaxJobs)
	options.MaxMemory = cmp.Or(options.MaxMemory, DefaultMaxMemory)
	options.MaxTime = cmp.Or(options.MaxTime, DefaultMaxTime)
	a = &App{
		options: options, vault: vault.Vault(options.KeyFile),
		hashing: make(chan struct{}, 2), probing: make(chan struct{}, 8), checking: make(chan struct{}, 2),
		wake: make(chan struct{}, 1), live: map[string]*feed{},
	}
	if a.history, err = store.Open(ctx, options.Folder); err != nil {
		return nil, err
	}
	if a.db, err = openDatabase(ctx, filepath.Join(options.Folder, DatabaseName)); err != nil {
		return nil, errors.Join(err, a.history.Close())
	}
	return a, nil
}

// Options gives the settings in force.
func (a *App) Options() Options { return a.options }

// Close closes the databases.
func (a *App) Close() error { return errors.Join(a.db.Close(), a.history.Close()) }

// Start settles what an earlier process left unfinished, then runs the queue and the schedules
// until stop. That interrupts the running jobs and waits for them; queued ones stay queued.
func (a *App) Start(ctx context.Context) (stop func(), err error) {
	lock := flock.New(filepath.Join(a.options.Folder, "serve.lock"))
	if held, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !held {
		return nil, result.Failf(result.KindConfig, "another mcpe2e serve is using %s", a.options.Folder)
	}
	if err = a.checkKey(ctx); err == nil {
		err = a.settleOrphans(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	ctx, cancel := context.WithCancel(ctx)
	var work sync.WaitGroup
	work.Go(func() {
		for tick := time.Tick(time.Second); ctx.Err() == nil; {
			if err := errors.Join(a.fireSchedules(ctx, time.Now()), a.dispatch(ctx, &work)); ctx.Err() == nil {
				logFailure("running the queue", err)
			}
			select {
			case <-ctx.Done():
			case <-a.wake:
			case <-tick:
			}
		}
	})
	return func() {
		cancel()
		work.Wait()
		_ = lock.Close()
	}, nil
}

func (a *App) nudge() {
	select {
	case a.wake <- struct{}{}:
	default:
	}
}

// Healthy says whether both databases can be read.
func (a *App) Healthy(ctx context.Context) error {
	var n int
	return errors.Join(
		a.db.QueryRowContext(ctx, `SELECT count(*) FROM users`).Scan(&n),
		a.history.DB.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM runs)`).Scan(&n))
}

// scratch makes a folder for one child process.
func (a *App) scratch(name string) (string, error) {
	folder := filepath.Join(a.workFolder(), name)
	return folder, os.MkdirAll(folder, 0o700)
}

func (a *App) workFolder() string { return filepath.Join(a.options.Folder, "work") }

// logFailure is for errors that no user is waiting to hear of.
func logFailure(doing string, err error) {
	if err != nil {
		slog.Error(doing, "error", err)
	}
}

// enter takes a place in a semaphore.
func enter(ctx context.Context, semaphore chan struct{}) (leave func(), err error) {
	select {
	case semaphore <- struct{}{}:
		return func() { <-semaphore }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }
