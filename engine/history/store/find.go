package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"mcpe2e/engine/result"
	"mcpe2e/engine/text/lazy"
	"mcpe2e/engine/text/suggest"
)

// Last names the newest run.
const Last = "last"

// shortestPrefix is how much of an id names a run.
const shortestPrefix = 4

// ErrNoRun says that Load was given the id of no saved run.
var ErrNoRun = errors.New("no such run")

// stepsBack matches "NAME~N": the Nth run before the one that NAME gives.
var stepsBack = lazy.Regexp(`^(.+)~(\d{1,9})$`)

// CheckLabel refuses a label that could not name a run.
func CheckLabel(label string) error {
	if label == Last || stepsBack().MatchString(label) || strings.HasSuffix(strings.ToLower(label), ".json") {
		return fmt.Errorf("%q cannot be a label: %q, NAME~N and FILE.json name runs in other ways", label, Last)
	}
	return nil
}

// Find gives the run of a name: Last, a label, either with "~N", or an id or its start.
// With complete set, Last and labels pass over what Filter.Complete does.
func (s *Store) Find(ctx context.Context, name string, complete bool) (Entry, error) {
	return s.findIn(ctx, nil, name, complete)
}

func (s *Store) findIn(ctx context.Context, environment *string, name string, complete bool) (Entry, error) {
	filter := Filter{Label: name, Environment: environment, Complete: complete, Limit: 1}
	if parts := stepsBack().FindStringSubmatch(name); parts != nil {
		filter.Label = parts[1]
		filter.Offset, _ = strconv.Atoi(parts[2]) // it is a few digits
	}
	if filter.Label == Last {
		filter.Label = ""
	}
	found, err := s.List(ctx, filter)
	if err == nil && len(found) == 0 {
		found, err = Collect(ctx, s.DB, scanEntry, `SELECT `+entryColumns+` FROM runs
			WHERE id = ?1 OR length(?1) >= ?2 AND id > ?1 AND id < ?1 || '~' ORDER BY id LIMIT 2`, name, shortestPrefix)
	}
	switch {
	case err != nil:
		return Entry{}, err
	case len(found) == 0 || name == "":
		if environment != nil {
			if other, err := s.Find(ctx, name, complete); err == nil {
				return Entry{}, result.Failf(result.KindConfig, "%q names no run of this environment, only one of %s", name, other.Environment).
					WithHint("each environment has its own baselines; to compare with that run anyway, give its id, " + other.ID)
			}
		}
		return Entry{}, s.notFound(ctx, name, complete)
	case len(found) > 1 && found[0].ID != name:
		return Entry{}, result.Failf(result.KindConfig, "the ids of several runs start with %q", name)
	default:
		return found[0], nil
	}
}

func (s *Store) notFound(ctx context.Context, name string, complete bool) error {
	labels, err := Collect(ctx, s.DB, scanColumn[string], `SELECT DISTINCT label FROM runs WHERE label != ''`)
	if err != nil {
		return err
	}
	kind, hint := "saved", "a run is named by its id, a label, last, or a JSON report's path; see mcpe2e runs list"
	if complete {
		kind = "complete saved"
	}
	if near := suggest.Nearest(name, labels); near != "" && near != name {
		hint = fmt.Sprintf("did you mean %q?", near)
	}
	return result.Failf(result.KindConfig, "no %s run is named %q", kind, name).WithHint(hint)
}

// Load gives a run's report. That of a run which has not ended, or was killed, has only its header.
func (s *Store) Load(ctx context.Context, id string) (*result.Run, error) {
	found, err := Collect(ctx, s.DB, scanDocument, `SELECT head, tests FROM runs JOIN documents ON run = seq WHERE id = ?`, id)
	if err == nil && len(found) == 0 {
		err = ErrNoRun
	}
	if err != nil {
		return nil, fmt.Errorf("reading run %s: %w", id, err)
	}
	return &found[0], nil
}

func scanDocument(rows *sql.Rows, run *result.Run) error {
	var d document
	if err := rows.Scan(&d.head, &d.tests); err != nil {
		return err
	}
	heads, err := unpack[result.Run](d.head)
	if err != nil {
		return err
	}
	if len(heads) != 1 || heads[0].Format != result.Format {
		return fmt.Errorf("it is no report of format %d", result.Format)
	}
	*run = heads[0]
	run.Tests, err = unpack[*result.Test](d.tests)
	return err
}
