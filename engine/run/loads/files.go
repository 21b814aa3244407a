package loads

import (
	"mcpe2e/engine/result"
)

// spareFiles is how many open files the process is taken to need besides those of a load's sessions.
const spareFiles = 32

// sessionsAtOnce returns how many sessions this process is certain to hold at one time.
// Under a rate most users may never be needed, so they count only if they take turns.
func (l *loadRun) sessionsAtOnce() int64 {
	plan := l.plan
	users := plan.VUs
	if starts := plan.Starts(); starts > 0 {
		users = int(min(int64(users), starts))
	}
	switch {
	case !l.takesClient():
		return 0
	case l.Sessions > 0:
		users = min(int(l.Sessions), plan.VUs)
	case plan.Rate > 0 && !plan.Rotate, l.Sessions == SessionPerIteration && (plan.Rate > 0 || plan.MeanThink() > 0):
		return 0
	}
	return int64(plan.Share.Of(users))
}

// reserveFiles returns an error if the load's sessions cannot each have so many files: connections would fail,
// and the server would get the blame. It is called with 1 before the load,
// and again after each handshake, since only that shows whether the server holds a listening stream.
func (l *loadRun) reserveFiles(each int) error {
	if int64(each) > l.filesEach.Load() {
		l.filesEach.Store(int64(each))
	}
	needed := int64(spareFiles)
	for _, other := range l.loads {
		if other.plan.RunsAt(l.plan.Start) {
			needed += other.filesEach.Load() * other.sessionsAtOnce()
		}
	}
	if l.fileLimit == 0 || needed <= max(l.fileLimit, spareFiles) {
		return nil
	}
	hint := "raise it with ulimit -n, share connections with sessions = N, or spread the users with --workers"
	if each == 2 && !l.Client.NoListen {
		hint += "; listen = False saves the second socket of each session"
	}
	return result.Failf(result.KindConfig, "the load's sessions need about %d open files, and this process may have %d", needed, l.fileLimit).WithHint(hint)
}
