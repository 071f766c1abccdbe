// Package ffmpeg runs ffmpeg and ffprobe, and turns their complaints into errors.
package ffmpeg

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"time"
)

// A Process is ffmpeg or ffprobe, with the start of what it complains of.
type Process struct {
	*exec.Cmd
	complaints bytes.Buffer
}

// Command prepares a run of program, which gets file, unless it is nil, as its descriptor 3.
func Command(ctx context.Context, program string, file *os.File, args ...string) (*Process, error) {
	path, err := exec.LookPath(program)
	if err != nil {
		return nil, fmt.Errorf("it needs %s, which is not on the PATH; install ffmpeg, for instance with: conda install -c conda-forge ffmpeg", program)
	}
	p := &Process{Cmd: exec.CommandContext(ctx, path, append([]string{"-v", "error"}, args...)...)}
	p.Stderr, p.WaitDelay = p, time.Second
	if file != nil {
		p.ExtraFiles = []*os.File{file}
	}
	return p, nil
}

// Write keeps the first complaints.
func (p *Process) Write(text []byte) (int, error) {
	p.complaints.Write(text[:min(len(text), max(0, 1<<12-p.complaints.Len()))])
	return len(text), nil
}

var speaker = regexp.MustCompile(`\[[^\]]* @ [^\]]*\] |file:/dev/fd/3: |[[:cntrl:]]`)

// Quote returns a line of ffmpeg's log as an error.
func Quote(complaint string) error {
	return fmt.Errorf("ffmpeg says: %.200s", speaker.ReplaceAllString(complaint, ""))
}

// Failure returns the first complaint of a process that has ended, else err.
func (p *Process) Failure(err error) error {
	if first, _, _ := strings.Cut(strings.TrimSpace(p.complaints.String()), "\n"); first != "" {
		return Quote(first)
	} else if err != nil {
		return fmt.Errorf("ffmpeg failed: %w", err)
	}
	return nil
}
