package sweep

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gopherscope/gopherscope/internal/atomicfile"
)

// TaskCommand is the program's command that calls [Task].
const TaskCommand = "sweep-task"

// The files in the sweep's folder "slurm".
const (
	planFile   = "plan.gob" // not JSON, which would change file names that are not UTF-8
	scriptFile = "job.sh"
	jobFile    = "job" // holds the number of the job that may still be in the queue
)

// SlurmDir returns the folder for the job's script and logs.
func (p *Plan) SlurmDir() string { return filepath.Join(p.Dir, "slurm") }

func (p *Plan) slurmPath(name string) string { return filepath.Join(p.SlurmDir(), name) }

// slurm runs one of Slurm's commands, and returns what it prints.
func slurm(ctx context.Context, name string, args ...string) (string, error) {
	var complaint bytes.Buffer
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Stderr = &complaint
	// A user's defaults for squeue filter its answer, and a job that they hide would seem to have ended.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return name == "squeue" && strings.HasPrefix(v, "SQUEUE_") })
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %s", name, cmp.Or(strings.Join(strings.Fields(strings.ReplaceAll(complaint.String(), name+": ", "")), " "), err.Error()))
	}
	return strings.TrimSpace(string(out)), nil
}

var (
	maxArraySize  = regexp.MustCompile(`(?m)^MaxArraySize\s*=\s*([1-9]\d*)`)
	maxArrayTasks = regexp.MustCompile(`(?mi)^SchedulerParameters\s*=.*\bmax_array_tasks=([1-9]\d*)`)

	// tooManyJobs matches sbatch's refusals under an association's or a QOS's limit on submitted jobs.
	tooManyJobs = regexp.MustCompile(`(Max|Grp)Submit|job submit limit`)
)

// arrayLimit returns how many tasks the cluster allows in an array.
func arrayLimit(ctx context.Context) int {
	config, _ := slurm(ctx, "scontrol", "show", "config") // sbatch will say if the cluster is out of reach
	setting := func(pattern *regexp.Regexp, otherwise int) int {
		if m := pattern.FindStringSubmatch(config); m != nil {
			if limit, err := strconv.Atoi(m[1]); err == nil {
				return limit
			}
		}
		return otherwise
	}
	size := setting(maxArraySize, 1001) // Slurm's default
	return min(size, setting(maxArrayTasks, size))
}

func shellQuote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

// submit submits the runs as one job array. Their parameters go in a file that no shell reads.
func (p *Plan) submit(ctx context.Context, o Options) (jobID string, err error) {
	if err := os.MkdirAll(p.SlurmDir(), 0o777); err != nil {
		return "", err
	}
	if err := atomicfile.Write(p.slurmPath(planFile), func(w io.Writer) error { return gob.NewEncoder(w).Encode(p) }); err != nil {
		return "", err
	}
	// What MaxSubmitJobs leaves depends on the account, the QOS, the partition and the user's other jobs, so sbatch is the judge.
	tasks := min(len(p.Runs), arrayLimit(ctx))
	for jobID, err = p.submitArray(ctx, o, tasks); err != nil && tasks > 1 && ctx.Err() == nil && tooManyJobs.MatchString(err.Error()); {
		tasks = tasks * 2 / 3
		jobID, err = p.submitArray(ctx, o, tasks)
	}
	if err == nil && tasks < len(p.Runs) {
		fmt.Fprintf(o.Log, "The cluster's limits leave room for an array of %d, so a task does up to %d runs.\n", tasks, (len(p.Runs)+tasks-1)/tasks)
	}
	return jobID, err
}

func (p *Plan) submitArray(ctx context.Context, o Options, tasks int) (jobID string, err error) {
	script := fmt.Sprintf("#!/bin/sh\nexec %s %s %s \"$SLURM_ARRAY_TASK_ID\" %d\n", shellQuote(o.Program), TaskCommand, shellQuote(p.slurmPath(planFile)), tasks)
	if err := atomicfile.WriteFile(p.slurmPath(scriptFile), []byte(script)); err != nil {
		return "", err
	}
	array := fmt.Sprint("--array=0-", tasks-1)
	if o.Processes > 0 {
		array += fmt.Sprint("%", o.Processes)
	}
	logs := strings.ReplaceAll(p.SlurmDir(), "%", "%%") + "/%A_%a.log"
	args := append([]string{"--job-name=gopherscope-sweep", "--output=" + logs}, o.Sbatch...)
	// A submission that is cut off could leave a job that nothing knows of.
	answer, err := slurm(context.WithoutCancel(ctx), "sbatch", append(args, "--parsable", array, p.slurmPath(scriptFile))...)
	if err != nil {
		return "", err
	}
	jobID = answer[strings.LastIndexByte(answer, '\n')+1:] // a site's own messages come first
	if jobID == "" {
		return "", errors.New("sbatch gave no job's number")
	}
	return jobID, atomicfile.WriteFile(p.slurmPath(jobFile), []byte(jobID))
}

// queued returns how many of a job's tasks wait or run. The job is as sbatch names it: NUMBER or NUMBER;CLUSTER.
func queued(ctx context.Context, jobID string) (int, error) {
	number, cluster, remote := strings.Cut(jobID, ";")
	args := []string{"--noheader", "--all", "--array", "--format=task", "--jobs=" + number}
	if remote {
		args = append(args, "--clusters="+cluster)
	}
	out, err := slurm(ctx, "squeue", args...)
	if err != nil && strings.Contains(err.Error(), "Invalid job id") { // it ended long ago
		return 0, nil
	}
	return strings.Count(out+"\n", "task\n"), err
}

// earlierJob returns the job that an earlier call has submitted, if it is still in the queue.
func (p *Plan) earlierJob(ctx context.Context) (jobID string, err error) {
	text, err := os.ReadFile(p.slurmPath(jobFile))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	switch tasks, err := queued(ctx, string(text)); {
	case err != nil:
		return "", fmt.Errorf("cannot tell whether job %s has ended (if it has, delete %s): %w", text, p.slurmPath(jobFile), err)
	case tasks > 0:
		return string(text), nil
	}
	return "", os.Remove(p.slurmPath(jobFile))
}

// await returns when a job has left the queue. It asks less and less often, to spare the controller.
func (p *Plan) await(ctx context.Context, jobID string, log io.Writer) error {
	const shortest, longest, patience = 500 * time.Millisecond, 30 * time.Second, 10 * time.Minute
	start, answered, last := time.Now(), time.Now(), 0
	for {
		tasks, err := queued(ctx, jobID)
		switch {
		case ctx.Err() != nil:
			return fmt.Errorf("interrupted; job %s goes on, and the same command waits for it again (scancel ends it)", jobID)
		case err != nil && time.Since(answered) > patience:
			return err
		case err != nil:
		case tasks == 0:
			return os.Remove(p.slurmPath(jobFile))
		default:
			if answered = time.Now(); tasks != last {
				fmt.Fprintf(log, "job %s: %d in the queue\n", jobID, tasks)
			}
			last = tasks
		}
		select {
		case <-ctx.Done():
		case <-time.After(min(max(time.Since(start)/10, shortest), longest)):
		}
	}
}

// Task does the share of one task of an array: every tasks-th run of the plan at path, from the task-th.
func Task(ctx context.Context, path string, task, tasks int, log io.Writer) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	var p Plan
	if err := gob.NewDecoder(file).Decode(&p); err != nil {
		return fmt.Errorf("%s is not a sweep's plan: %w", path, err)
	}
	var failure error
	for i := task; i < len(p.Runs) && ctx.Err() == nil; i += tasks {
		r := p.Runs[i]
		if p.check(r).State == done { // Slurm has started this task again
			continue
		}
		rec, err := p.do(ctx, r)
		if err != nil {
			return err
		}
		if fmt.Fprintf(log, "%s: %s\n", r.Name, rec.outcome()); rec.State != done {
			failure = errors.New("a run failed")
		}
	}
	return failure
}
