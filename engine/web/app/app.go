// Package app is all that the web app does, apart from HTTP, with one type for each subject. A method
// that takes the acting user enforces their role and writes the audit trail, so that pages and the
// API cannot differ. An error that the user can act on is a *fault.Error.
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
	"golang.org/x/sync/semaphore"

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
	// NATS says how to join the cluster that workers are on. Without its URL there are no workers.
	NATS cluster.Access
	// SingleSignOn says that an OIDC provider is set up. NewcomerRole is the role of those whom it
	// vouches for and no admin has added; Nobody keeps them out.
	SingleSignOn bool
	NewcomerRole Role
}

// App holds the parts of the web app, and starts and stops them. All are safe for concurrent use.
type App struct {
	Audit     *AuditTrail
	Accounts  *Accounts
	Suites    *Suites
	Targets   Targets
	Models    Models
	Channels  Channels
	Keys      *Keys
	Checker   *Checker
	Queue     *Queue
	Runs      *Runs
	Schedules *Schedules
	Notices   *Notices
	Readiness *Assessor

	options  Options
	db       *sql.DB
	history  *store.Store
	executor *executor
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
	a = &App{options: options}
	if a.history, err = store.Open(ctx, options.Folder); err != nil {
		return nil, err
	}
	if a.db, err = openDatabase(ctx, filepath.Join(options.Folder, DatabaseName)); err != nil {
		return nil, errors.Join(err, a.history.Close())
	}
	a.Audit = &AuditTrail{db: a.db}
	a.Accounts = &Accounts{db: a.db, audit: a.Audit, baseURL: options.BaseURL, newcomerRole: options.NewcomerRole, hashing: semaphore.NewWeighted(2)}
	a.Suites = &Suites{a.db, a.Audit}
	secrets := secretStore{a.db, a.Audit, vault.Vault(options.KeyFile)}
	a.Keys = &Keys{secrets}
	a.Targets = Targets{registry[Target, Connection]{secrets, "target", Viewer}, semaphore.NewWeighted(8), new(keptConnections)}
	a.Models.secretStore, a.Models.kind, a.Models.reader = secrets, "model", Viewer
	a.Channels.registry = registry[Channel, Channel]{secrets, "channel", Editor}
	children := &children{options, a.db, &a.Targets, &a.Models}
	a.Checker = &Checker{a.Audit, children, semaphore.NewWeighted(2)}
	a.Queue = &Queue{
		db: a.db, audit: a.Audit, targets: &a.Targets, models: &a.Models, hasWorkers: options.NATS.URL != "", maxJobs: options.MaxJobs,
		wake: make(chan struct{}, 1), live: map[string]*feed{},
	}
	a.Runs = &Runs{a.db, a.Audit, a.history, a.Queue}
	a.Schedules = &Schedules{a.db, a.Audit, a.Queue, &a.Channels}
	a.Readiness = &Assessor{db: a.db, audit: a.Audit, targets: &a.Targets, ledger: ledger{history: a.history, runs: map[placement][]*evidence{}}}
	a.Notices = &Notices{db: a.db, audit: a.Audit, assessor: a.Readiness, channels: &a.Channels, baseURL: options.BaseURL}
	a.executor = &executor{a.db, a.history, children, a.Queue, a.Runs, a.Suites, a.Notices}
	return a, nil
}

// Options returns the settings in force.
func (a *App) Options() Options { return a.options }

// Close closes the connections of tried calls, and the databases.
func (a *App) Close() error {
	a.Targets.kept.closeWhere(func(*keptConnection) bool { return true })
	return errors.Join(a.db.Close(), a.history.Close())
}

// Start settles what an earlier process left unfinished, then runs the queue, the schedules and
// the deliveries until stop. That interrupts the running jobs and waits for them; queued ones stay queued.
func (a *App) Start(ctx context.Context) (stop func(), err error) {
	lock := flock.New(filepath.Join(a.options.Folder, "serve.lock"))
	if held, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !held {
		return nil, result.Failf(result.KindConfig, "another mcpe2e serve is using %s", a.options.Folder)
	}
	if err = a.Keys.check(ctx); err == nil {
		err = errors.Join(a.Audit.settleBegun(ctx), a.executor.settleOrphans(ctx))
	}
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	ctx, cancel := context.WithCancel(ctx)
	var work sync.WaitGroup
	work.Go(func() {
		for tick := time.Tick(time.Second); ctx.Err() == nil; {
			at := time.Now()
			if err := errors.Join(a.Schedules.fireDue(ctx, at), a.executor.dispatch(ctx, &work), a.Notices.deliverDue(ctx, &work, at)); ctx.Err() == nil {
				logFailure("running the queue", err)
			}
			select {
			case <-ctx.Done():
			case <-a.Queue.wake:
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

// Healthy reports whether both databases can be read.
func (a *App) Healthy(ctx context.Context) error {
	var n int
	return errors.Join(
		a.db.QueryRowContext(ctx, `SELECT count(*) FROM users`).Scan(&n),
		a.history.DB.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM runs)`).Scan(&n))
}

// logFailure is for errors that no user is waiting to hear of.
func logFailure(doing string, err error) {
	if err != nil {
		slog.Error(doing, "error", err)
	}
}

func now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }

// Backup copies both databases into a new folder, while the server runs. The key is not among them.
// It is for the command line alone.
func (a *App) Backup(ctx context.Context, folder string) error {
	if _, err := os.Lstat(folder); err == nil {
		return conflict("%s exists; a backup needs a new folder", folder)
	}
	err := a.copyDatabases(ctx, folder)
	return a.Audit.change(ctx, &auditedAction{actor: Operator, name: "backup", object: folder}, func(*sql.Tx) error { return err })
}

func (a *App) copyDatabases(ctx context.Context, folder string) error {
	draft, err := os.MkdirTemp(filepath.Dir(filepath.Clean(folder)), ".backup-*")
	if err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	// The history comes second, so that it has the run of every job that has ended.
	if err := exec(ctx, a.db, `VACUUM INTO ?`, filepath.Join(draft, DatabaseName)); err != nil {
		return err
	}
	if err := exec(ctx, a.history.DB, `VACUUM INTO ?`, filepath.Join(draft, store.FileName)); err != nil {
		return err
	}
	return os.Rename(draft, folder)
}
