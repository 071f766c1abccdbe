package input

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/gopherscope/gopherscope/internal/memory"
)

// LimitVariable names the environment variable that replaces the limits on size, such as "64G".
const LimitVariable = "GOPHERSCOPE_READ_LIMIT"

const (
	// Text has no declared size. It is a bomb if it expands by more than textRatio to textBombSize or more.
	textRatio    = 250
	textBombSize = 64 << 20
	// DeflateRatio is the most that deflate can expand by.
	DeflateRatio = 1032
)

var allowed = sync.OnceValue(func() int64 {
	_, total := memory.Host()
	least := int64(total)
	for resource, used := range map[int]int64{syscall.RLIMIT_AS: mappedMemory(), syscall.RLIMIT_DATA: 0} {
		var limit syscall.Rlimit
		if syscall.Getrlimit(resource, &limit) == nil && limit.Cur < math.MaxInt64 {
			least = min(least, int64(limit.Cur)-used)
		}
	}
	return max(least, 1<<24)
})

// limit returns the most bytes that one read may hold, and whether the user chose that number.
func limit() (n int64, chosen bool, err error) {
	text := os.Getenv(LimitVariable)
	if text == "" {
		return allowed() / 2, false, nil
	}
	number := strings.TrimRight(strings.ToUpper(text), "IB")
	scale := 1.0
	if i := strings.IndexAny(number, "KMGT"); i >= 0 && i == len(number)-1 {
		scale = math.Pow(1024, float64(1+strings.IndexByte("KMGT", number[i])))
		number = number[:i]
	}
	value, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if err != nil || !(value > 0) {
		return 0, false, fmt.Errorf("%s is %q; want a size such as 64G", LimitVariable, text)
	}
	return int64(min(value*scale, 1<<62)), true, nil
}

// Limit returns the most bytes that one read may hold. It is 0 if the limit is set wrongly, which [Check] reports.
func Limit() int64 {
	n, _, _ := limit()
	return n
}

// Check refuses to hold n bytes in memory if that is over the limit, or more than is free.
func Check(n int64) error {
	if n >= 0 && n <= 1<<16 {
		return nil
	}
	most, _, err := limit()
	if err == nil && (n < 0 || n > most) {
		err = fmt.Errorf("it needs %s of memory, over the limit of %s (%s sets the limit)", Size(n), Size(most), LimitVariable)
	} else if err == nil {
		err = memory.Ask(int(n))
	}
	return err
}

// CheckExpansion bounds the time of a pass over stored bytes that claim to expand to n. A nearly empty mask reaches
// deflate's best ratio, so only what expands further than that must be within the limit on memory.
func CheckExpansion(n, stored int64) error {
	if n/DeflateRatio <= stored {
		return nil
	}
	return Check(n)
}

// checkText refuses a stream of no declared size that has expanded to n, if it looks like a compression bomb.
func checkText(n, stored, harmless int64) error {
	if n < harmless || n/textRatio <= stored {
		return nil
	}
	if most, chosen, err := limit(); err != nil || chosen && n <= most {
		return err
	}
	return fmt.Errorf("%s expand to %s or more, like a compression bomb (if the file is sound, set %s above its full size)",
		Size(stored), Size(n), LimitVariable)
}

// Alloc returns n zero bytes, unless that is over the limit.
func Alloc(n int64) ([]byte, error) {
	if err := Check(n); err != nil {
		return nil, err
	}
	return make([]byte, n), nil
}

// ReadN reads n bytes from r. Memory grows as they arrive, so a false n costs nothing.
func ReadN(r io.Reader, n int64) ([]byte, error) {
	if err := Check(n); err != nil {
		return nil, err
	}
	b := []byte{}
	for int64(len(b)) < n {
		have := len(b)
		more := int(min(n-int64(have), max(7*int64(have), 1<<20)))
		b = slices.Grow(b, more)[:have+more]
		if _, err := io.ReadFull(r, b[have:]); err != nil {
			return nil, Cause(err)
		}
	}
	return b, nil
}

// Product multiplies sizes that a header gave, refusing a negative one and a product that no file could hold.
func Product(factors ...int) (int64, error) {
	const most = 1 << 56
	product := int64(1)
	for _, n := range factors {
		if n < 0 {
			return 0, fmt.Errorf("its header gives the negative size %d", n)
		}
		if n > 0 && product > most/int64(n) {
			return 0, errors.New("its header claims more than 64 PiB of data")
		}
		product *= int64(max(n, 1))
	}
	if slices.Contains(factors, 0) {
		return 0, nil
	}
	return product, nil
}

// Size writes a number of bytes for people.
func Size(n int64) string {
	if n < 10<<10 {
		return fmt.Sprintf("%d bytes", n)
	}
	value, unit := float64(n)/1024, 0
	for value >= 1024 {
		value, unit = value/1024, unit+1
	}
	return fmt.Sprintf("%.1f %ciB", value, "KMGTPE"[unit])
}
