package memory

import (
	"os"
	"path"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// adviseHugePages spares a hash table most of its page faults and TLB misses.
func adviseHugePages(pages []byte) {
	if len(pages) >= 2<<20 {
		_ = unix.Madvise(pages, unix.MADV_HUGEPAGE) // only advice
	}
}

func populatePages(pages []byte) bool { return unix.Madvise(pages, unix.MADV_POPULATE_WRITE) == nil }

// systemBytes returns the memory of the machine, or of the process's cgroup if that is less.
func systemBytes() int64 {
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) != nil {
		return assumedSystemBytes
	}
	groups, _ := os.ReadFile("/proc/self/cgroup") // without it there is no cgroup
	return cgroupLimit("/sys/fs/cgroup", string(groups), int64(info.Totalram)*int64(info.Unit))
}

// cgroupLimit lowers limit to that of each listed cgroup and its ancestors, in version 1 or 2.
func cgroupLimit(root, groups string, limit int64) int64 {
	for line := range strings.Lines(groups) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) != 3 || fields[1] != "" && fields[1] != "memory" {
			continue
		}
		for dir := path.Join("/", fields[2]); ; dir = path.Dir(dir) {
			for _, name := range []string{"memory.max", "memory.limit_in_bytes"} {
				text, _ := os.ReadFile(path.Join(root, fields[1], dir, name))
				if n, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil {
					limit = min(limit, n)
				}
			}
			if dir == "/" {
				break
			}
		}
	}
	return limit
}
