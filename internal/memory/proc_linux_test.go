package memory

import (
	"slices"
	"testing"
	"testing/fstest"
)

func TestLimitsAreReadFromEachKindOfSystem(t *testing.T) {
	const mib = 1 << 20
	machine := State{7000 * mib, 8000 * mib, "this machine"}
	for name, c := range map[string]struct {
		files, env map[string]string
		held       int
		want       []State
	}{
		"no limit":              {files: map[string]string{"proc/self/cgroup": "0::/user\n", "sys/fs/cgroup/user/memory.max": "max\n"}, want: []State{machine}},
		"untouched pages count": {held: 300 * mib, want: []State{{6800 * mib, 8000 * mib, "this machine"}}},
		"version 2 in a container": {files: map[string]string{
			"proc/self/cgroup": "0::/\n", "sys/fs/cgroup/memory.max": "1073741824\n", "sys/fs/cgroup/memory.current": "943718400\n",
			"sys/fs/cgroup/memory.stat": "anon 104857600\ninactive_file 524288000\nactive_file 209715200\n",
		}, want: []State{machine, {824 * mib, 1024 * mib, "this container"}}},
		"version 1 in a container, where the group's own path is not mounted": {files: map[string]string{
			"proc/self/cgroup":                           "5:cpu,cpuacct:/docker/a\n4:memory:/docker/a\n0::/\n",
			"sys/fs/cgroup/memory/memory.limit_in_bytes": "536870912\n", "sys/fs/cgroup/memory/memory.usage_in_bytes": "314572800\n",
			"sys/fs/cgroup/memory/memory.stat": "inactive_file 1\ntotal_inactive_file 104857600\n",
		}, want: []State{machine, {312 * mib, 512 * mib, "this container"}}},
		"version 1 with the limit on the job, above the step": {files: map[string]string{
			"proc/self/cgroup": "4:memory:/slurm/job_7/step_0\n",
			"sys/fs/cgroup/memory/slurm/job_7/step_0/memory.limit_in_bytes": "9223372036854771712\n",
			"sys/fs/cgroup/memory/slurm/job_7/memory.limit_in_bytes":        "536870912\n",
			"sys/fs/cgroup/memory/slurm/job_7/memory.usage_in_bytes":        "104857600\n",
		}, env: map[string]string{"SLURM_JOB_ID": "7"}, want: []State{machine, {412 * mib, 512 * mib, "this Slurm job"}}},
		"Slurm by the core":           {env: map[string]string{"SLURM_MEM_PER_CPU": "250", "SLURM_CPUS_ON_NODE": "4"}, want: []State{machine, {890 * mib, 1000 * mib, "this Slurm job"}}},
		"Slurm's 0 is the whole node": {env: map[string]string{"SLURM_MEM_PER_NODE": "0"}, want: []State{machine}},
	} {
		root := fstest.MapFS{
			"proc/meminfo":     {Data: []byte("MemTotal:        8192000 kB\nMemAvailable:    6144000 kB\nSwapFree:        1024000 kB\n")},
			"proc/self/status": {Data: []byte("RssAnon:\t  102400 kB\nRssFile:\t   10240 kB\n")},
		}
		for path, text := range c.files {
			root[path] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := (system{root, func(name string) string { return c.env[name] }}).limits(c.held); !slices.Equal(got, c.want) {
			t.Errorf("%s: %v, want %v", name, got, c.want)
		}
	}
}
