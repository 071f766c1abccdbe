package cuda

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"testing/fstest"

	"github.com/gopherscope/gopherscope/tools/testenv"
)

func TestACardIsSeenWithoutItsDriver(t *testing.T) {
	card := func(vendor, class string) fstest.MapFS {
		const dir = "sys/bus/pci/devices/0000:01:00.0/"
		return fstest.MapFS{dir + "vendor": {Data: []byte(vendor + "\n")}, dir + "class": {Data: []byte(class + "\n")}}
	}
	for i, c := range []struct {
		root fstest.MapFS
		want bool
	}{
		{card("0x10de", "0x030200"), true}, {card("0x10de", "0x040300"), false}, {card("0x8086", "0x030000"), false},
		{fstest.MapFS{"dev/nvidia0": {}}, true}, {fstest.MapFS{"dev/nvidiactl": {}}, false},
	} {
		if hasCard(c.root) != c.want {
			t.Errorf("case %d: want %v", i, c.want)
		}
	}
}

// The assembler refuses an instruction that is newer than the version that a file declares.
func TestTheOldestDriverTakesEveryKernel(t *testing.T) {
	ptxas, older := testenv.Tool(t, "ptxas"), filepath.Join(t.TempDir(), "older.ptx")
	files, _ := filepath.Glob("launch/*.ptx")
	if len(files) == 0 {
		t.Fatal("no PTX is found")
	}
	for _, file := range files {
		ptx, err := os.ReadFile(file)
		text := forDriver(string(ptx), oldestDriver)
		if err == nil {
			err = os.WriteFile(older, []byte(text), 0o666)
		}
		if err != nil {
			t.Fatal(err)
		}
		if out, err := exec.Command(ptxas, "-arch="+regexp.MustCompile(`sm_\d+`).FindString(text), "-O0", "--warning-as-error", "-o", os.DevNull, older).CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%.1000s", file, err, out)
		}
	}
}
