package capture

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"
)

// captured returns what write writes, with standard error in upper case.
func captured(t *testing.T, write func()) string {
	t.Helper()
	var got strings.Builder
	o, err := Start(func(stream string, data []byte) {
		if stream == Stderr {
			got.WriteString(strings.ToUpper(string(data)))
		} else {
			got.Write(data)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	defer o.Stop()
	write()
	o.Sync()
	return got.String()
}

func TestEveryWayOfWriting(t *testing.T) {
	logger := log.New(os.Stderr, "", 0) // made before the capture, as package log's is
	for want, write := range map[string]func(){
		"fmt":       func() { fmt.Print("fmt") },
		"LOG\n":     func() { logger.Print("log") },
		"BUILTIN\n": func() { println("builtin") },
		"CHILD\n": func() {
			cmd := exec.Command("sh", "-c", "echo child >&2")
			cmd.Stderr = os.Stderr
			_ = cmd.Run()
		},
	} {
		if got := captured(t, write); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestStreamsKeepTheirInterleaving(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux can tell the order of writes to two pipes")
	}
	random := rand.New(rand.NewPCG(1, 2))
	var want strings.Builder
	got := captured(t, func() {
		for range 1000 {
			text := strings.Repeat("x", 1+random.IntN(2)*random.IntN(5000))
			if random.IntN(2) == 0 {
				fmt.Fprint(os.Stdout, text)
			} else {
				fmt.Fprint(os.Stderr, text)
				text = strings.ToUpper(text)
			}
			want.WriteString(text)
		}
	})
	if got != want.String() {
		t.Errorf("got %d bytes of %d, or in another order", len(got), want.Len())
	}
}

func TestFloodLosesNothing(t *testing.T) {
	var want strings.Builder
	got := captured(t, func() {
		for i := range 100000 {
			fmt.Fprintln(io.MultiWriter(os.Stdout, &want), i)
		}
	})
	if got != want.String() {
		t.Errorf("got %d bytes of %d, or in another order", len(got), want.Len())
	}
}

func TestCrashIsReportedAndDoesNotHang(t *testing.T) {
	if os.Getenv("CAPTURE_TEST_CRASH") != "" {
		captured(t, func() {
			go panic("the cause")
			time.Sleep(time.Minute)
		})
	}
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), "CAPTURE_TEST_CRASH=1")
	out, _ := cmd.CombinedOutput()
	if ctx.Err() != nil || !strings.Contains(string(out), "the cause") {
		t.Errorf("%v: %s", ctx.Err(), out)
	}
}

func TestInputAsksOnlyWhenRead(t *testing.T) {
	answers := []string{"12 µ", "two"}
	asked := make(chan bool, 10)
	stop, err := Input(t.Context(), func(context.Context) (string, bool) {
		asked <- true
		if len(asked) > len(answers) {
			return "", false
		}
		return answers[len(asked)-1], true
	})
	if err != nil {
		t.Fatal(err)
	}
	defer stop()

	var (
		number int
		unit   string
	)
	_, err = fmt.Scanln(&number, &unit) // reads a byte at a time
	time.Sleep(5 * inputPoll)
	if err != nil || number != 12 || unit != "µ" || len(asked) != 1 {
		t.Fatalf("read %d %q, %v, after %d questions", number, unit, err, len(asked))
	}
	if rest, err := io.ReadAll(os.Stdin); string(rest) != "two\n" || err != nil {
		t.Errorf("then read %q, %v", rest, err)
	}
}

func TestCancellingEndsARead(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	stop, err := Input(ctx, func(ctx context.Context) (string, bool) {
		cancel()
		<-ctx.Done()
		return "", false
	})
	if err != nil {
		t.Fatal(err)
	}
	defer stop()
	if line, err := bufio.NewReader(os.Stdin).ReadString('\n'); err != io.EOF {
		t.Errorf("read %q, %v", line, err)
	}
}
