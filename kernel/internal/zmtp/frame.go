package zmtp

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// The bits of a frame's first byte.
const (
	flagMore    = 1
	flagLong    = 2
	flagCommand = 4
)

// Limits on what a peer may send. They apply before any signature can be checked.
const (
	// MaxMessage is the most bytes in one message. A larger one is read and dropped.
	MaxMessage = 64 << 20
	maxFrames  = 1024
	maxCommand = 64 << 10
)

// greeting announces ZMTP 3.0 with the NULL mechanism.
var greeting = [64]byte{0: 0xff, 9: 0x7f, 10: 3, 12: 'N', 'U', 'L', 'L'}

func readGreeting(r io.Reader, own *[64]byte) error {
	var g [len(greeting)]byte
	if _, err := io.ReadFull(r, g[:]); err != nil {
		return err
	}
	if g[0] != 0xff || g[9]&1 == 0 || g[10] < 3 || !bytes.Equal(g[12:32], own[12:32]) {
		return errors.New("not ZMTP 3 with this socket's mechanism")
	}
	return nil
}

func appendFrame(dst []byte, flags byte, body []byte) []byte {
	if len(body) > 255 {
		dst = binary.BigEndian.AppendUint64(append(dst, flags|flagLong), uint64(len(body)))
	} else {
		dst = append(dst, flags, byte(len(body)))
	}
	return append(dst, body...)
}

func encodeMessage(frames [][]byte) []byte {
	size := 0
	for _, f := range frames {
		size += 9 + len(f)
	}
	out := make([]byte, 0, size)
	for i, f := range frames {
		var flags byte
		if i < len(frames)-1 {
			flags = flagMore
		}
		out = appendFrame(out, flags, f)
	}
	return out
}

func appendName(dst []byte, name string) []byte {
	return append(append(dst, byte(len(name))), name...)
}

// cutName splits off the name, led by its length, with which a command or a property starts.
func cutName(b []byte) (name string, rest []byte, ok bool) {
	if len(b) == 0 || int(b[0]) >= len(b) {
		return "", nil, false
	}
	end := 1 + int(b[0])
	return string(b[1:end]), b[end:], true
}

func encodeCommand(name string, data []byte) []byte {
	return appendFrame(nil, flagCommand, append(appendName(nil, name), data...))
}

func properties(kind Kind) []byte {
	return append(binary.BigEndian.AppendUint32(appendName(nil, "Socket-Type"), uint32(len(kind))), kind...)
}

func encodeReady(kind Kind) []byte { return encodeCommand("READY", properties(kind)) }

// readReady reads the command that ends the handshake, and returns the identity in it, if any.
func readReady(r *bufio.Reader) (identity string, err error) {
	flags, size, err := readHeader(r)
	if err != nil {
		return "", err
	}
	name, data, err := readCommand(r, size)
	if err != nil || flags&flagCommand == 0 || name != "READY" {
		return "", errors.Join(errors.New("no READY command"), err)
	}
	return identityIn(data)
}

// identityIn returns the identity among a peer's properties, if any.
func identityIn(data []byte) (identity string, err error) {
	for len(data) > 0 {
		key, rest, ok := cutName(data)
		if !ok || len(rest) < 4 || uint64(binary.BigEndian.Uint32(rest)) > uint64(len(rest)-4) {
			return "", errors.New("malformed READY command")
		}
		end := 4 + int(binary.BigEndian.Uint32(rest))
		if key == "Identity" {
			identity = string(rest[4:end])
		}
		data = rest[end:]
	}
	return identity, nil
}

func readHeader(r *bufio.Reader) (flags byte, size int64, err error) {
	if flags, err = r.ReadByte(); err != nil {
		return 0, 0, err
	}
	var b [8]byte
	field := b[7:]
	if flags&flagLong != 0 {
		field = b[:]
	}
	if _, err = io.ReadFull(r, field); err != nil {
		return 0, 0, err
	}
	if size = int64(binary.BigEndian.Uint64(b[:])); size < 0 {
		return 0, 0, errors.New("frame size out of range")
	}
	return flags, size, nil
}

// readBody grows its buffer as bytes arrive, so that declaring a size costs nothing.
func readBody(r io.Reader, size int64) ([]byte, error) {
	body, err := io.ReadAll(io.LimitReader(r, size))
	if err == nil && int64(len(body)) < size {
		err = io.ErrUnexpectedEOF
	}
	return body, err
}

func readCommand(r io.Reader, size int64) (name string, data []byte, err error) {
	if size > maxCommand {
		return "", nil, fmt.Errorf("command of %d bytes", size)
	}
	body, err := readBody(r, size)
	if err != nil {
		return "", nil, err
	}
	name, data, ok := cutName(body)
	if !ok {
		return "", nil, errors.New("malformed command")
	}
	return name, data, nil
}

// readMessage returns the next message that is within the limits. Commands met on the way go to command.
func readMessage(r *bufio.Reader, command func(name string, data []byte)) ([][]byte, error) {
	var (
		frames   [][]byte
		room     int64 = MaxMessage
		dropping bool
	)
	for {
		flags, size, err := readHeader(r)
		if err != nil {
			return nil, err
		}
		if flags&flagCommand != 0 {
			name, data, err := readCommand(r, size)
			if err != nil {
				return nil, err
			}
			command(name, data)
			continue
		}
		if dropping = dropping || size > room || len(frames) == maxFrames; dropping {
			frames = nil
			_, err = io.CopyN(io.Discard, r, size)
		} else {
			var body []byte
			body, err = readBody(r, size)
			frames, room = append(frames, body), room-size
		}
		switch {
		case err != nil:
			return nil, err
		case flags&flagMore != 0:
		case dropping:
			room, dropping = MaxMessage, false
		default:
			return frames, nil
		}
	}
}
