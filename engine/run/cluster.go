package run

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"mcpe2e/engine/load/cluster"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/loads"
	"mcpe2e/engine/run/project"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/version"
)

const (
	// MaxWorkers is far past the number at which a coordinator has been measured.
	MaxWorkers = 1000
	// DefaultWorkerWait is the usual Cluster.Wait.
	DefaultWorkerWait = time.Minute
)

// Cluster says how a run's loads are spread over workers. The zero value runs them in this process.
type Cluster struct {
	// Access names a NATS server. Without its URL one is embedded, which others can join at Listen.
	cluster.Access
	Listen string
	// Local is how many of the Workers start on this machine. Wait is how long they have to join and get ready.
	Workers, Local int
	Wait           time.Duration
}

func (c Cluster) check(access cluster.Access) error {
	switch {
	case c.Workers < 1 || c.Workers > MaxWorkers || c.Local < 0 || c.Local > c.Workers:
		return fmt.Errorf("--workers must be from 1 to %d, and --local-workers no more than that", MaxWorkers)
	case c.Listen != "" && c.URL != "":
		return errors.New("--listen starts a NATS server, and --nats uses another; give one")
	case c.Listen != "" && access.Token == "":
		return fmt.Errorf("--listen needs a token in %s, which workers must have too", cluster.TokenVariable)
	}
	return nil
}

// startWorkers brings up the run's cluster. It returns nil for a run that has none.
func (p *Pipeline) startWorkers(ctx context.Context) (loads.Workers, error) {
	c := p.Cluster
	if c.Workers == 0 && c.Local == 0 && c.Listen == "" && c.URL == "" {
		return nil, nil
	}
	access, local := c.WithToken(p.Masker), c.Local
	if err := c.check(access); err != nil {
		return nil, err
	}
	joining := access
	if c.URL == "" {
		if c.Listen == "" {
			access.Token, local = rand.Text(), c.Workers
		}
		server, err := cluster.Embed(c.Listen, access)
		if err != nil {
			return nil, fmt.Errorf("--listen: %w", err)
		}
		p.stops, access = append(p.stops, server.Close), server.Access(access.Token)
		// Local workers trust the very certificate, whoever signed it and whatever it names.
		joining = cluster.Access{CA: c.Cert, ServerName: server.CertifiedName}
	}
	coordinator, err := cluster.Coordinate(ctx, access, cluster.CoordinatorOptions{Workers: c.Workers, Version: version.Current(), Wait: c.Wait})
	if err != nil {
		return nil, p.Fail(ctx, err)
	}
	p.stops = append(p.stops, coordinator.Close)
	if err := coordinator.StartLocal(local, access.Token, append([]string{"worker", "--nats=" + access.URL}, joining.Flags()...)); err != nil {
		return nil, p.Fail(ctx, err)
	}
	return coordinator.Fleet, nil
}

// forWorkers returns the Spec that workers receive. It omits this machine's files, commands and credentials,
// since a load is sent with all that it has read, and the settings that only the coordinator uses.
func (s Spec) forWorkers(seed int64) (json.RawMessage, error) {
	s.Seed, s.Script, s.Paths, s.Agents = &seed, "load", nil, Agents{None: true}
	s.Servers.Replacements, s.Servers.ConfigFile, s.EnvFiles, s.Cluster, s.Output = nil, "", nil, Cluster{}, Output{}
	s.Strict, s.UpdateSnapshots, s.Shard, s.Project = false, false, result.Shard{}, project.Choice{}
	return json.Marshal(s)
}

// readWorkerSpec is a loads.SpecReader.
func (p *Program) readWorkerSpec(encoded json.RawMessage) (_ runner.Options, stop func(), err error) {
	var spec Spec
	if err := json.Unmarshal(encoded, &spec); err != nil {
		return runner.Options{}, nil, err
	}
	options, err := spec.Options(p)
	if err == nil {
		stop, err = p.startTracing(&options.Options, spec.OTLP)
	}
	return options.Options, stop, err
}
