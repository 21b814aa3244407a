package cluster

import (
	"io"
	"os"
	"slices"
	"strconv"
	"sync"

	"mcpe2e/engine/result"
	"mcpe2e/engine/system/proc"
)

// StartLocal starts workers on this machine, as processes of this program with args and a --name.
// Close stops them.
func (c *Coordinator) StartLocal(count int, token string, args []string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	env := proc.Environ(true, map[string]string{TokenVariable: token})
	for i := range count {
		worker, err := proc.Start(proc.Spec{Command: self, Args: append(slices.Clip(args), "--name="+localName(i)), Env: env, Stdout: io.Discard})
		if err != nil {
			return err
		}
		c.local = append(c.local, worker)
	}
	return nil
}

func localName(index int) string { return "local-" + strconv.Itoa(index+1) }

// localEnd says why a local worker has ended, or gives nil while all of them run.
func (c *Coordinator) localEnd() error {
	for i, worker := range c.local {
		select {
		case <-worker.Done():
			failure := result.Failf(result.KindWorker, "worker %s %s", localName(i), worker.ExitText())
			failure.Stderr = worker.Stderr()
			return failure
		default:
		}
	}
	return nil
}

func (c *Coordinator) stopLocal() {
	var stopping sync.WaitGroup
	for _, worker := range c.local {
		stopping.Go(worker.Stop)
	}
	stopping.Wait()
}
