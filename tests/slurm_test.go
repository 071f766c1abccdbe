package tests

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// slurmConfig is a cluster of one node. Its arrays are so short that a task must do several runs.
const slurmConfig = `ClusterName=test
SlurmctldHost=%[1]s(127.0.0.1)
SlurmctldPort=%[2]d
SlurmdPort=%[3]d
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=%[4]s
SlurmdUser=%[4]s
AuthType=auth/munge
AuthInfo=socket=%[5]s/munge.socket
StateSaveLocation=%[5]s/state
SlurmdSpoolDir=%[5]s/spool
SlurmctldPidFile=%[5]s/slurmctld.pid
SlurmdPidFile=%[5]s/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,max_array_tasks=3
ReturnToService=2
MaxArraySize=10
NodeName=node NodeHostname=%[1]s NodeAddr=127.0.0.1 CPUs=3
PartitionName=all Nodes=node Default=YES
`

func freePort(t testing.TB) int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

// startSlurm gives the desk a cluster of its own, or skips the test unless GOPHERSCOPE_SLURM names the daemons' folder.
func (d *desk) startSlurm() {
	d.Helper()
	daemons := os.Getenv("GOPHERSCOPE_SLURM")
	if daemons == "" {
		d.Skip("needs Slurm; run scripts/test, or set GOPHERSCOPE_SLURM=$(scripts/slurm)")
	}
	dir, err := os.MkdirTemp("", "slurm-") // a socket's path must be short
	must(d, err)
	d.Cleanup(func() { os.RemoveAll(dir) })
	must(d, os.Chmod(dir, 0o755))
	me, err := user.Current()
	must(d, err)
	host, err := os.Hostname()
	must(d, err)
	host, _, _ = strings.Cut(host, ".")
	in := func(name string) string { return filepath.Join(dir, name) }
	must(d, os.WriteFile(in("slurm.conf"), fmt.Appendf(nil, slurmConfig, host, freePort(d), freePort(d), me.Username, dir), 0o644))
	must(d, os.WriteFile(in("munge.key"), []byte(rand.Text()+rand.Text()), 0o600))
	must(d, os.Mkdir(in("state"), 0o755))
	must(d, os.Mkdir(in("spool"), 0o755))
	d.env = append(d.env, "SLURM_CONF="+in("slurm.conf"))

	start := func(name string, args ...string) {
		log, err := os.Create(in(name + ".out"))
		must(d, err)
		cmd := d.command(filepath.Join(daemons, name), args...)
		cmd.Stdout, cmd.Stderr = log, log
		cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
		must(d, cmd.Start())
		d.Cleanup(func() {
			_ = cmd.Wait() // the end of the test has stopped it
			log.Close()
			if text, _ := os.ReadFile(log.Name()); d.Failed() {
				d.Logf("%s:\n%s", name, text)
			}
		})
	}
	start("munged", "--foreground", "--socket="+in("munge.socket"), "--key-file="+in("munge.key"),
		"--pid-file="+in("munge.pid"), "--seed-file="+in("munge.seed"))
	d.await("munge", func() bool { _, err := os.Stat(in("munge.socket")); return err == nil })
	start("slurmctld", "-D")
	start("slurmd", "-D", "-N", "node")
	d.await("the node", func() bool { return d.try("sinfo", "--noheader", "--format=%t").stdout == "idle\n" })
}

func TestASweepThroughSlurmRedoesAKilledTask(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	program(t) // the daemons' time must not go on building it
	d.startSlurm()
	d.writeSweptNotebook()
	d.write("hold-2", "")
	const dir = "it's 100%j $HOME"
	sweep := func(more ...string) []string {
		return append([]string{"sweep", "in.ipynb", "--slurm", "-g", "n=1,2,3,4", "-p", "text=" + hostile, "-o", dir}, more...)
	}
	d.fails(1, "invalid partition", sweep("--sbatch=--partition=none")...)

	job := regexp.MustCompile(`Submitted job (\d+)`).FindStringSubmatch(d.gopherscope(sweep("--no-wait", "--sbatch=--time=5")...))[1]
	d.awaitBegun(2)
	plain := d.env
	for _, filter := range []string{"SQUEUE_PARTITION=other", "SQUEUE_STATES=SUSPENDED", "SQUEUE_USERS=nobody", "SQUEUE_NAMES=other", "SQUEUE_ACCOUNT=other"} {
		d.env = append(slices.Clone(plain), filter)
		contains(t, d.gopherscope(sweep("--no-wait")...), "Job "+job+" of this sweep is still in the queue")
	}
	d.env = plain
	d.ok("scancel", "--signal=KILL", "--full", job+"_1")
	d.await("the queue to empty", func() bool { return d.ok("squeue", "--noheader") == "" })
	d.fails(1, "1 of 4 runs are not done", sweep("--gather")...)
	equal(t, "squares", d.column(dir, "square"), "1||9|16")
	equal(t, "begun", d.begun(), "1 2 3 4")
	contains(t, d.read(filepath.Join(dir, "slurm", job+"_0.log")), "n_1", "n_4")

	must(t, os.Remove(d.path("hold-2")))
	d.env = append(d.env, "SQUEUE_PARTITION=other")
	contains(t, d.gopherscope(sweep("--jobs", "1")...), "1 to run, 3 done before")
	equal(t, "begun again", d.begun(), "2")
	equal(t, "squares", d.column(dir, "square"), "1|4|9|16")
	equal(t, "the text", d.column(dir, "value.text"), strings.Repeat("|'"+hostile, 4)[1:])
	if d.exists("owned") || strings.Contains(d.read(filepath.Join(dir, "slurm", "job.sh")), "owned") {
		t.Error("a parameter has reached a shell")
	}
}

// Limits of accounting need a database, so a script in front of sbatch refuses as the controller would under MaxSubmitJobs=2.
func TestASweepKeepsWithinMaxSubmitJobs(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	program(t)
	d.startSlurm()
	d.writeSweptNotebook()
	d.write("bin/sbatch", `#!/bin/sh
case "$*" in *--array=0-[01]\ *) PATH=${PATH#*:} exec sbatch "$@" ;; esac
echo "sbatch: error: AssocMaxSubmitJobLimit" >&2
exit 1
`)
	must(t, os.Chmod(d.path("bin/sbatch"), 0o755))
	d.env = append(d.env, "PATH="+d.path("bin")+":"+os.Getenv("PATH"))
	contains(t, d.gopherscope("sweep", "in.ipynb", "--slurm", "-g", "n=1,2,3,4"), "an array of 2")
	equal(t, "squares", d.column("sweep", "square"), "1|4|9|16")
}
