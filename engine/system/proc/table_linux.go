package proc

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"time"
)

// clockTick is USER_HZ, the unit of times in /proc.
const clockTick = 10 * time.Millisecond

func processTable() []entry {
	folders, _ := os.ReadDir("/proc")
	var table []entry
	for _, folder := range folders {
		if pid, err := strconv.Atoi(folder.Name()); err == nil {
			if e, ok := readEntry(pid); ok {
				table = append(table, e)
			}
		}
	}
	return table
}

func readEntry(pid int) (entry, bool) {
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) < 22 {
		return entry{}, false
	}
	// field takes the numbers of proc_pid_stat(5), where the state is the third.
	field := func(number int) int64 {
		value, _ := strconv.ParseInt(fields[number-3], 10, 64)
		return value
	}
	return entry{
		identity: identity{pid, field(22)},
		parent:   int(field(4)),
		group:    int(field(5)),
		zombie:   fields[0] == "Z" && field(20) <= 1, // Threads may outlive the first.
		cpu:      time.Duration(field(14)+field(15)+field(16)+field(17)) * clockTick,
		rssBytes: field(24) * int64(os.Getpagesize()),
	}, true
}

func isMarked(pid int, mark string) bool {
	environment, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ")
	return bytes.Contains(environment, []byte(mark))
}
