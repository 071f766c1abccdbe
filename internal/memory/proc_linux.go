package memory

import (
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
)

// A system is the files and the environment that tell of limits.
type system struct {
	root   fs.FS
	getenv func(string) string
}

// read returns nothing for a file that is absent, as most of those that are tried are.
func (s system) read(name ...string) string {
	text, _ := fs.ReadFile(s.root, path.Join(name...))
	return string(text)
}

// number returns the integer that follows a label at the start of a line, or 0.
func number(text, label string) int {
	_, rest, _ := strings.Cut("\n"+text, "\n"+label)
	line, _, _ := strings.Cut(rest, "\n")
	n, _ := strconv.Atoi(strings.TrimSpace(strings.TrimSuffix(line, "kB")))
	return n
}

// limits returns what the machine, the control groups and Slurm allow a process whose heap has taken so many bytes.
func (s system) limits(held int) (all []State) {
	status := s.read("proc/self/status")
	resident := (number(status, "RssAnon:") + number(status, "VmSwap:")) << 10
	untouched := max(held-resident, 0) // the system counts a page only when it is first written
	if info := s.read("proc/meminfo"); info != "" {
		free := (number(info, "MemAvailable:") + number(info, "SwapFree:")) << 10
		all = append(all, State{free - untouched, number(info, "MemTotal:") << 10, "this machine"})
	}
	owner := "this container"
	if s.getenv("SLURM_JOB_ID") != "" {
		owner = "this Slurm job"
	}
	groups := s.groups(owner)
	for _, g := range groups {
		g.Free -= untouched
		all = append(all, g)
	}
	// Without control groups, Slurm samples what is resident, and kills a job that has more than it asked for.
	granted := number(s.getenv("SLURM_MEM_PER_NODE"), "")
	if granted == 0 {
		granted = number(s.getenv("SLURM_MEM_PER_CPU"), "") * number(s.getenv("SLURM_CPUS_ON_NODE"), "")
	}
	if granted > 0 {
		all = append(all, State{granted<<20 - resident - untouched - number(status, "RssFile:")<<10, granted << 20, "this Slurm job"})
	}
	return all
}

// A hierarchy is the names that one version of control groups gives to things.
type hierarchy struct{ mount, limit, usage, statistic string }

var (
	version1 = hierarchy{"sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"}
	version2 = hierarchy{"sys/fs/cgroup", "memory.max", "memory.current", ""}
)

// groups returns the limits of the process's control group and of those above it. In a container, the top one is its own.
func (s system) groups(owner string) (all []State) {
	for line := range strings.Lines(s.read("proc/self/cgroup")) {
		parts, h := strings.SplitN(strings.TrimSpace(line), ":", 3), version2
		switch {
		case len(parts) == 3 && slices.Contains(strings.Split(parts[1], ","), "memory"):
			h = version1
		case len(parts) < 3 || parts[1] != "":
			continue
		}
		for dir, above := path.Clean("/"+parts[2]), ""; dir != above; dir, above = path.Dir(dir), dir {
			if limit := number(s.read(h.mount, dir, h.limit), ""); limit > 0 && limit < unlimited {
				stat := s.read(h.mount, dir, "memory.stat") // cached files make way
				cached := number(stat, h.statistic+"active_file ") + number(stat, h.statistic+"inactive_file ") + number(stat, "slab_reclaimable ")
				all = append(all, State{limit - number(s.read(h.mount, dir, h.usage), "") + cached, limit, owner})
			}
		}
	}
	return all
}
