package cuda

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// An unfit is a failure to open a device that shows that there is one.
type unfit struct{ error }

func (u unfit) Unwrap() error { return u.error }

// A Failure is that of a device, such as a lack of memory, and no mistake in a call.
type Failure struct{ Err error }

func (f Failure) Error() string { return f.Err.Error() }
func (f Failure) Unwrap() error { return f.Err }

var errNoDevice = errors.New("no device is found")

// Wasted reports whether an error of [Open] leaves an NVIDIA GPU of this machine unused.
// An empty CUDA_VISIBLE_DEVICES is the user's way to ask for that.
func Wasted(err error) bool {
	if visible, limited := os.LookupEnv("CUDA_VISIBLE_DEVICES"); limited && visible == "" {
		return false
	}
	return errors.As(err, new(unfit)) || hasCard(os.DirFS("/"))
}

// hasCard looks for a GPU without the driver's library, which a container may lack.
func hasCard(root fs.FS) bool {
	const nvidia, display = "0x10de", "0x03"
	begins := func(dir, name, prefix string) bool {
		text, _ := fs.ReadFile(root, path.Join(dir, name))
		return strings.HasPrefix(string(text), prefix)
	}
	nodes, _ := fs.Glob(root, "dev/nvidia[0-9]*") // the patterns are well formed
	cards, _ := fs.Glob(root, "sys/bus/pci/devices/*")
	return len(nodes) > 0 || slices.ContainsFunc(cards, func(dir string) bool { return begins(dir, "vendor", nvidia) && begins(dir, "class", display) })
}

// advice returns what to add to the message of one of the driver's statuses.
func advice(status int) string {
	switch status {
	case 214, 700, 702, 709, 710, 714, 715, 716, 717, 718, 719: // from ECC_UNCORRECTABLE to LAUNCH_FAILED: each later call fails too
		return "; the GPU's context is spoilt and its arrays are lost, so restart the kernel (%save keeps the other variables)"
	case 803:
		return "; the driver's library and its kernel module are of different versions, as after an upgrade without a reboot"
	}
	return ""
}
