package proc

import (
	"bytes"

	"golang.org/x/sys/unix"
)

// stateZombie is SZOMB of sys/proc.h.
const stateZombie = 5

func processTable() []entry {
	processes, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	table := make([]entry, len(processes))
	for i := range processes {
		table[i] = entryOf(&processes[i])
	}
	return table
}

func readEntry(pid int) (entry, bool) {
	process, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return entry{}, false
	}
	return entryOf(process), true
}

func entryOf(process *unix.KinfoProc) entry {
	return entry{
		identity: identity{int(process.Proc.P_pid), process.Proc.P_starttime.Nano()},
		parent:   int(process.Eproc.Ppid),
		group:    int(process.Eproc.Pgid),
		zombie:   process.Proc.P_stat == stateZombie,
	}
}

func isMarked(pid int, mark string) bool {
	argumentsAndEnvironment, _ := unix.SysctlRaw("kern.procargs2", pid)
	return bytes.Contains(argumentsAndEnvironment, []byte(mark))
}
