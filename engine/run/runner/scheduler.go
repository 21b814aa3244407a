package runner

import "sync"

// job is a file's top level or a test.
type job struct {
	serial bool
	run    func(*turn)
}

// scheduler starts jobs in file order, at most limit at once, and lets one at a time run alone.
type scheduler struct {
	limit   int
	pending sync.WaitGroup

	mu sync.Mutex
	// queues holds each file's jobs that have not started; none before first has any.
	queues  [][]job
	first   int
	running int
	alone   bool
	// waiting are the started jobs that gave up their slot to run alone.
	waiting []chan struct{}
}

func newScheduler(limit, files int) *scheduler {
	return &scheduler{limit: max(limit, 1), queues: make([][]job, files)}
}

// add queues jobs, before runAll or from a running job. They start when a slot is next freed.
func (s *scheduler) add(file int, jobs ...job) {
	s.pending.Add(len(jobs))
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queues[file] = append(s.queues[file], jobs...)
	s.first = min(s.first, file)
}

func (s *scheduler) runAll() {
	s.update(func() {})
	s.pending.Wait()
}

// update changes the state under the lock, then starts whatever may now start.
func (s *scheduler) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	if len(s.waiting) > 0 && s.running == 0 {
		s.running, s.alone = 1, true
		close(s.waiting[0])
		s.waiting = s.waiting[1:]
	}
	for len(s.waiting) == 0 && !s.alone && s.running < s.limit && s.first < len(s.queues) {
		queue := s.queues[s.first]
		if len(queue) == 0 {
			s.first++
			continue
		}
		next := queue[0]
		if next.serial && s.running > 0 {
			return
		}
		queue[0], s.queues[s.first] = job{}, queue[1:]
		s.running, s.alone = s.running+1, next.serial
		go s.work(next)
	}
}

func (s *scheduler) work(next job) {
	defer s.pending.Done()
	next.run(&turn{scheduler: s, serial: next.serial})
	s.update(func() {
		s.running--
		s.alone = s.alone && !next.serial
	})
}

// turn is a running job's hold on its slot.
type turn struct {
	scheduler *scheduler
	serial    bool
}

// runAlone runs fn once every other job has ended or is waiting too. The job keeps a slot
// afterwards, so that the rest of it never runs beside another's load.
func (t *turn) runAlone(fn func()) {
	if !t.serial {
		s, granted := t.scheduler, make(chan struct{})
		s.update(func() {
			s.running--
			s.waiting = append(s.waiting, granted)
		})
		<-granted
		defer s.update(func() { s.alone = false })
	}
	fn()
}
