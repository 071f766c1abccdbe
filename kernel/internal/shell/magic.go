package shell

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"text/tabwriter"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/kernel"
)

// A magic is a line of a cell that is not Go.
type magic struct {
	name, args, summary string
}

var magics = []magic{
	{"%help", "", "show this list"},
	{"%who", "", "list the variables, with their type, shape, device and size"},
	{"%time", "[STATEMENT]", "time a statement, or the rest of the cell, waiting for the GPU"},
	{"%timeit", "[STATEMENT]", "the same, repeated to give the time of one run"},
	{"%explain", "[STATEMENT]", "list the passes over memory that its array operations take"},
	{"%expand", "[STATEMENT]", "print it as plain Go, with operators and indices as calls, and do not run it"},
	{"%%cuda", "", "compile the rest of the cell as CUDA C++, and make a Go function of each kernel"},
	{"%device", "[auto|cpu|cuda]", "show or set the device of new arrays"},
	{"%save", "FILE", "keep the variables in a .npz file, and name those that cannot be kept"},
	{"%load", "FILE", "declare the variables that %save kept"},
	{"%marks", "NAME MARK...", "hold the marks that were made in this cell's viewer, which writes the line"},
	{"%reset", "", "forget all variables and declarations"},
	{"%cd", "[FOLDER|-]", "change the working folder, by default to the home folder"},
	{"%env", "[NAME[=VALUE]]", "list, show or set environment variables"},
	{"%go111module", "on|off", "set GO111MODULE, as in gophernotes; cells do not need it"},
	{"!", "COMMAND", "run a command in the shell"},
	{"$", "PROGRAM [ARG]...", "run a program without a shell, as in gophernotes"},
	{"?", "NAME", "show a name's signature and documentation; so does NAME?"},
}

func (m magic) usage() string {
	if len(m.name) == 1 {
		return m.name + m.args
	}
	return strings.TrimSpace(m.name + " " + m.args)
}

func findMagic(name string) (magic, bool) {
	i := slices.IndexFunc(magics, func(m magic) bool { return m.name == name })
	if i < 0 {
		return magic{}, false
	}
	return magics[i], true
}

// do runs one step. Only the cell's last step shows a value.
func (c cell) do(s step, last bool) error {
	if c.ctx.Err() != nil {
		return c.interrupted()
	}
	switch s.magic {
	case "":
		_, value, err := c.execute(s.code(), last)
		if value != nil {
			c.show(*value)
		}
		return err
	case "%time":
		return c.timeOnce(s, last)
	case "%timeit":
		return c.timeMany(s)
	case "%explain":
		return c.explain(s)
	case "%expand":
		return c.expand(s)
	case "%cuda":
		return c.cuda(s)
	case "!":
		return c.command(s.text, "/bin/sh", "-c", s.text)
	case "$":
		return c.command(s.text, strings.Fields(s.text)...)
	case "?":
		return c.describe(s.text)
	}
	if err := c.setting(s.magic, s.text); err != nil {
		return fmt.Errorf("%s: %w", s.magic, err)
	}
	return nil
}

// setting runs the magics that show or change the kernel's state.
func (c cell) setting(name, arg string) error {
	m, known := findMagic(name)
	switch {
	case !known:
		return errors.New("no such magic; %help lists them")
	case m.args == "" && arg != "" && arg != "-f": // IPython's users write "%reset -f"
		return errors.New("takes no argument")
	}
	switch name {
	case "%help":
		c.help()
	case "%who":
		c.who()
	case "%save", "%load":
		return c.transfer(name, unquote(arg))
	case "%marks":
		return marks(arg)
	case "%reset":
		if c.onReset != nil {
			c.onReset()
		}
		c.session.Reset()
	case "%device":
		return c.device(arg)
	case "%cd":
		return c.cd(unquote(arg))
	case "%env":
		return c.env(arg)
	case "%go111module":
		if arg != "on" && arg != "off" {
			return errors.New("want on or off")
		}
		return os.Setenv("GO111MODULE", arg)
	}
	return nil
}

func (c cell) interrupted() error {
	return &kernel.Error{Name: "interrupted", Message: "the cell was stopped"}
}

// table prints rows in aligned columns.
func (c cell) table(rows [][]string) {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(w, strings.Join(row, "\t"))
	}
	_ = w.Flush() // a Builder takes everything
	for line := range strings.Lines(text.String()) {
		c.printf("%s\n", strings.TrimRight(line, " \n"))
	}
}

func (c cell) help() {
	c.printf("A cell is Go. Packages are imported when named, ctx is predeclared, and the last expression is shown.\n" +
		"Tab completes a name or a path, and Shift-Tab explains a name. These lines are not Go:\n\n")
	var rows [][]string
	for _, m := range magics {
		rows = append(rows, []string{m.usage(), m.summary})
	}
	c.table(rows)
}

func (c cell) describe(name string) error {
	if name == "" {
		c.help()
		return nil
	}
	text, found := c.Describe(name, len(name))
	if !found {
		return fmt.Errorf("nothing is known of %s", name)
	}
	c.printf("%s\n", text)
	return nil
}

func (c cell) expand(s step) error {
	if blank(s.text) {
		return errors.New("%expand: nothing follows to be expanded")
	}
	plain, err := c.session.Expand(s.code())
	c.printf("%s", plain)
	return err
}

func (c cell) device(name string) error {
	if name != "" {
		d, err := gpu.Open(name)
		if err != nil {
			return err
		}
		gpu.SetDefault(d)
	}
	c.printf("%s\n", gpu.Default())
	return nil
}

func (c cell) cd(dir string) error {
	if dir == "-" {
		dir = cmp.Or(c.previousDir, ".")
	}
	previous, _ := os.Getwd() // a folder that has been deleted can still be left
	if err := os.Chdir(expandHome(cmp.Or(dir, "~"))); err != nil {
		return err
	}
	c.previousDir = previous
	now, err := os.Getwd()
	c.printf("%s\n", now)
	return err
}

func expandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		return filepath.Join(home, path[1:])
	}
	return path
}

func unquote(s string) string {
	if n := len(s); n >= 2 && s[0] == s[n-1] && (s[0] == '"' || s[0] == '\'') {
		return s[1 : n-1]
	}
	return s
}

func (c cell) env(arg string) error {
	if arg == "" {
		for _, entry := range slices.Sorted(slices.Values(os.Environ())) {
			if name, _, _ := strings.Cut(entry, "="); secret.MatchString(name) {
				entry = name + "=<hidden>"
			}
			c.printf("%s\n", entry)
		}
		return nil
	}
	if i := strings.IndexAny(arg, "= \t"); i >= 0 {
		value := strings.TrimPrefix(strings.TrimSpace(arg[i:]), "=")
		return os.Setenv(arg[:i], unquote(strings.TrimSpace(value)))
	}
	value, ok := os.LookupEnv(arg)
	if !ok {
		return fmt.Errorf("%s is not set", arg)
	}
	c.printf("%s\n", value)
	return nil
}

// secret matches the variables that a listing leaves out, since notebooks get shared.
var secret = regexp.MustCompile(`(?i)token|secret|passw|key|credential`)

// command runs a program with the cell's output. An interrupt ends it with all that it started.
func (c cell) command(line string, args ...string) error {
	if line == "" {
		return errors.New("no command is given")
	}
	cmd := exec.CommandContext(c.ctx, args[0], args[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	switch err := cmd.Run(); {
	case c.ctx.Err() != nil:
		return c.interrupted()
	case err != nil:
		return fmt.Errorf("%s: %w", line, err)
	}
	return nil
}
