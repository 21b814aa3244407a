package app

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"time"
)

// Suite is a named set of scripts and data files.
type Suite struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Version is the number of the latest, from 1.
	Version   int       `json:"version"`
	UpdatedAt time.Time `json:"updated_at"`
	UpdatedBy string    `json:"updated_by"`
}

// Version is one save of a suite. It never changes.
type Version struct {
	Suite   string    `json:"suite"`
	Number  int       `json:"number"`
	Author  string    `json:"author"`
	At      time.Time `json:"at"`
	Message string    `json:"message,omitempty"`
	// Hashes holds the SHA-256 of each file, by path.
	Hashes map[string]string `json:"hashes"`
}

// Snapshot is a version with its files, by path.
type Snapshot struct {
	Version
	Files []File `json:"files"`
}

// SuiteInput is a save.
type SuiteInput struct {
	Name        string `json:"name,omitempty"`
	Description string `json:"description,omitempty"`
	// Base is the version that was edited, or 0 for a new suite. If it is not the latest the save is
	// refused, so that nobody's work is overwritten unseen.
	Base    int    `json:"base,omitempty"`
	Message string `json:"message,omitempty"`
	// Files are all of the new version's.
	Files []File `json:"files"`
}

// Suites manages the suites and their versions.
type Suites struct {
	db    *sql.DB
	audit *AuditTrail
}

// lastSuiteNamed returns the suite that has or had a name, in any letter case, or the zero Suite.
func lastSuiteNamed(ctx context.Context, q querier, name string) (Suite, error) {
	return doc[Suite](ctx, q, nil, `SELECT doc FROM suites WHERE name = ?`, name)
}

func suiteOf(ctx context.Context, q querier, name string) (Suite, error) {
	return doc[Suite](ctx, q, notFound("suite", name), `SELECT doc FROM suites WHERE name = ? COLLATE BINARY AND NOT archived`, name)
}

// versionOf takes 0 for the latest.
func versionOf(ctx context.Context, q querier, suite string, number int) (Version, error) {
	missing := notFound("suite", suite)
	if number != 0 {
		missing = notFound(fmt.Sprintf("version %d of the suite", number), suite)
	}
	return doc[Version](ctx, q, missing, `SELECT doc FROM versions WHERE suite = ? AND ? IN (0, number) ORDER BY number DESC LIMIT 1`, suite, number)
}

func snapshotOf(ctx context.Context, q querier, suite string, number int) (Snapshot, error) {
	version, err := versionOf(ctx, q, suite, number)
	if err != nil {
		return Snapshot{}, err
	}
	snapshot := Snapshot{Version: version, Files: []File{}}
	for _, path := range slices.Sorted(maps.Keys(version.Hashes)) {
		var content []byte
		if err := q.QueryRowContext(ctx, `SELECT content FROM contents WHERE hash = ?`, version.Hashes[path]).Scan(&content); err != nil {
			return Snapshot{}, err
		}
		snapshot.Files = append(snapshot.Files, FileOf(path, content))
	}
	return snapshot, nil
}

// List returns the suites by name.
func (s *Suites) List(ctx context.Context, actor Actor) ([]Suite, error) {
	return read(ctx, s.audit, actor, Viewer, "suite.list", func() ([]Suite, error) {
		return docs[Suite](ctx, s.db, `SELECT doc FROM suites WHERE NOT archived ORDER BY name`)
	})
}

// Deleted returns the deleted suites by name. Restore brings one back.
func (s *Suites) Deleted(ctx context.Context, actor Actor) ([]Suite, error) {
	return read(ctx, s.audit, actor, Viewer, "suite.list", func() ([]Suite, error) {
		return docs[Suite](ctx, s.db, `SELECT doc FROM suites WHERE archived ORDER BY name`)
	})
}

// Get returns the suite of a name.
func (s *Suites) Get(ctx context.Context, actor Actor, name string) (Suite, error) {
	return read(ctx, s.audit, actor, Viewer, "suite.read", func() (Suite, error) { return suiteOf(ctx, s.db, name) })
}

// Versions lists a suite's, newest first. Those of a deleted suite stay, as the evidence of its runs.
func (s *Suites) Versions(ctx context.Context, actor Actor, suite string, page Page) ([]Version, error) {
	return read(ctx, s.audit, actor, Viewer, "suite.read", func() ([]Version, error) {
		if _, err := versionOf(ctx, s.db, suite, 0); err != nil {
			return nil, err
		}
		return docs[Version](ctx, s.db, `SELECT doc FROM versions WHERE suite = ? ORDER BY number DESC LIMIT ? OFFSET ?`, suite, page.size(), page.Offset)
	})
}

// Snapshot returns the files of a version, or of the latest for 0.
func (s *Suites) Snapshot(ctx context.Context, actor Actor, suite string, number int) (Snapshot, error) {
	return read(ctx, s.audit, actor, Viewer, "suite.read", func() (Snapshot, error) { return snapshotOf(ctx, s.db, suite, number) })
}

// Save makes a version. A script that does not compile is saved all the same: see Checker.
func (s *Suites) Save(ctx context.Context, actor Actor, in SuiteInput) (Version, error) {
	action := &auditedAction{actor: actor, least: Editor, name: "suite.save", object: in.Name}
	return write(ctx, s.audit, action, func(tx *sql.Tx) (Version, error) {
		return saveSuite(ctx, tx, action, in)
	})
}

func saveSuite(ctx context.Context, tx *sql.Tx, action *auditedAction, in SuiteInput) (version Version, err error) {
	err = cmp.Or(checkName(in.Name), checkLength("description", in.Description, maxParagraph), checkLength("message", in.Message, maxLine), checkFiles(in.Files))
	if err != nil {
		return version, err
	}
	last, err := lastSuiteNamed(ctx, tx, in.Name)
	if err != nil {
		return version, err
	}
	switch current, _ := suiteOf(ctx, tx, in.Name); {
	case last.Name != "" && last.Name != in.Name, in.Base == 0 && current.Version > 0:
		return version, conflict("there is a suite %s already", last.Name)
	case in.Base != 0 && current.Version == 0:
		return version, notFound("suite", in.Name)
	case in.Base != current.Version:
		return version, conflict("%s saved version %d while you edited version %d", current.UpdatedBy, current.Version, in.Base)
	}
	version = Version{Suite: in.Name, Number: last.Version + 1, Author: action.actor.String(), At: now(), Message: in.Message, Hashes: map[string]string{}}
	action.detail = fmt.Sprintf("version %d %s", version.Number, in.Message)
	for _, file := range in.Files {
		version.Hashes[file.Path] = hashOf(string(file.Content()))
		if err := exec(ctx, tx, `INSERT OR IGNORE INTO contents VALUES (?, coalesce(?, x''))`, version.Hashes[file.Path], file.Content()); err != nil {
			return version, err
		}
	}
	suite := Suite{Name: in.Name, Description: in.Description, Version: version.Number, UpdatedAt: version.At, UpdatedBy: version.Author}
	action.changes = changesOf(Suite{Description: last.Description, Version: last.Version}, Suite{Description: suite.Description, Version: suite.Version})
	if err := exec(ctx, tx, `INSERT INTO suites (name, doc) VALUES (?, ?) ON CONFLICT DO UPDATE SET doc = excluded.doc, archived = 0`, in.Name, jsonOf(suite)); err != nil {
		return version, err
	}
	return version, exec(ctx, tx, `INSERT INTO versions VALUES (?, ?, ?)`, in.Name, version.Number, jsonOf(version))
}

// Restore saves an earlier version's files as a new one. That brings back a deleted suite too.
func (s *Suites) Restore(ctx context.Context, actor Actor, name string, number int) (Version, error) {
	action := &auditedAction{actor: actor, least: Editor, name: "suite.restore", object: name}
	return write(ctx, s.audit, action, func(tx *sql.Tx) (Version, error) {
		old, err := snapshotOf(ctx, tx, name, number)
		if err != nil {
			return Version{}, err
		}
		last, err := lastSuiteNamed(ctx, tx, old.Suite)
		if err != nil {
			return Version{}, err
		}
		current, _ := suiteOf(ctx, tx, old.Suite) // a deleted one has the version 0
		return saveSuite(ctx, tx, action, SuiteInput{
			Name: old.Suite, Description: last.Description, Base: current.Version, Files: old.Files, Message: fmt.Sprintf("Restore version %d", old.Number),
		})
	})
}

// Delete takes a suite out of the lists and of readiness. Its versions and runs stay.
func (s *Suites) Delete(ctx context.Context, actor Actor, name string) error {
	return s.audit.change(ctx, &auditedAction{actor: actor, least: Editor, name: "suite.delete", object: name}, func(tx *sql.Tx) error {
		if _, err := suiteOf(ctx, tx, name); err != nil {
			return err
		}
		if err := checkUnscheduled(ctx, tx, "suite", name); err != nil {
			return err
		}
		return exec(ctx, tx, `UPDATE suites SET archived = 1 WHERE name = ?`, name)
	})
}
