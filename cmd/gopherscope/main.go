// Gopherscope is a Jupyter kernel and notebook runner for imaging research in Go. Run "gopherscope help" for its commands.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"text/tabwriter"

	"github.com/spf13/pflag"

	"github.com/gopherscope/gopherscope/cmd/gopherscope/internal/signals"
	"github.com/gopherscope/gopherscope/internal/atomicfile"
)

// commands lists the commands in the order of the help text. Each has a file of its own.
var commands = []command{
	reproduceCommand,
	runCommand,
	sweepCommand,
	sweepTaskCommand,
	explainDeviceCommand,
	labCommand,
	examplesCommand,
	installCommand,
	kernelCommand,
	infoCommand,
	convertCommand,
	doctorCommand,
	benchCommand,
	versionCommand,
}

// A command is one word of the command line, with its flags.
type command struct {
	name    string
	args    string // as shown in the help, such as "IN OUT"
	summary string // one line, in lower case; empty for a command that the help leaves out
	minArgs int
	maxArgs int // -1 for any number

	// setup declares the flags and returns the function that runs the command once they are parsed.
	// Its error is printed as one line; the exit status is 2 for a usageError, else 1.
	setup func(flags *pflag.FlagSet) func(args []string) error
}

// A usageError is a mistake on the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func main() {
	signals.Handle()
	err := dispatch(os.Args[1:])
	atomicfile.Abandon() // what cells began to write and did not finish
	if err == nil {
		return
	}
	fmt.Fprintln(os.Stderr, "gopherscope:", err)
	if errors.As(err, new(usageError)) {
		os.Exit(2)
	}
	os.Exit(1)
}

func dispatch(args []string) error {
	if len(args) == 0 {
		listCommands(os.Stderr)
		return usagef("no command given")
	}
	switch name := args[0]; name {
	case "help", "-h", "--help":
		if len(args) > 1 {
			return dispatch([]string{args[1], "--help"})
		}
		listCommands(os.Stdout)
		return nil
	case "--version":
		return versionCommand.run(nil)
	default:
		i := slices.IndexFunc(commands, func(c command) bool { return c.name == name })
		if i < 0 {
			return usagef("unknown command %q; see gopherscope help", name)
		}
		return commands[i].run(args[1:])
	}
}

func (c command) run(args []string) error {
	flags := pflag.NewFlagSet(c.name, pflag.ContinueOnError)
	flags.SortFlags = false
	flags.Usage = func() {
		fmt.Printf("gopherscope %s %s\n  %s\n", c.name, c.args, c.summary)
		if flags.HasAvailableFlags() {
			fmt.Printf("\nFlags, before or after the arguments:\n%s", flags.FlagUsages())
		}
	}
	do := c.setup(flags)
	switch err := flags.Parse(args); {
	case errors.Is(err, pflag.ErrHelp):
		return nil
	case err != nil:
		return usagef("%v; see gopherscope help %s", err, c.name)
	case flags.NArg() < c.minArgs:
		return usagef("too few arguments; want gopherscope %s %s", c.name, c.args)
	case c.maxArgs >= 0 && flags.NArg() > c.maxArgs:
		return usagef("unexpected argument %q; see gopherscope help %s", flags.Arg(c.maxArgs), c.name)
	}
	return do(flags.Args())
}

func listCommands(w io.Writer) {
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	fmt.Fprint(table, "Go notebooks for imaging research, on the GPU or the CPU.\n\n")
	for _, c := range commands {
		if c.summary != "" {
			fmt.Fprintf(table, "  gopherscope %s %s\t%s\n", c.name, c.args, c.summary)
		}
	}
	fmt.Fprint(table, "\n\"gopherscope help COMMAND\" lists a command's flags.\n")
	_ = table.Flush() // nowhere is left to report a failure to print
}
