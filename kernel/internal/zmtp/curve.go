package zmtp

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"slices"
	"strings"

	"golang.org/x/crypto/curve25519"
	"golang.org/x/crypto/nacl/box"
)

// This file is the server's side of CurveZMQ (https://rfc.zeromq.org/spec/26), over NaCl's boxes.
// As in Jupyter's other kernels, any client that knows the server's public key may connect.

// A Key is a server's lasting pair of keys.
type Key struct{ public, secret [32]byte }

// ParseKey reads a secret key in ZeroMQ's text form, Z85.
func ParseKey(secret string) (*Key, error) {
	const digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"
	if len(secret) != 40 || strings.Trim(secret, digits) != "" {
		return nil, errors.New("zmtp: a secret key is 40 characters of Z85")
	}
	k := new(Key)
	for i := range 8 {
		var word uint32
		for _, digit := range secret[5*i:][:5] {
			word = 85*word + uint32(strings.IndexRune(digits, digit))
		}
		binary.BigEndian.PutUint32(k.secret[4*i:], word)
	}
	public, err := curve25519.X25519(k.secret[:], curve25519.Basepoint)
	copy(k.public[:], public)
	return k, err
}

var curveGreeting = [64]byte{0: 0xff, 9: 0x7f, 10: 3, 12: 'C', 'U', 'R', 'V', 'E', 32: 1}

var errCurve = errors.New("a CURVE command is malformed, repeated, or under another key")

// The bits of the first byte in a sealed frame.
const (
	sealedMore    = 1
	sealedCommand = 2
)

// A cipher is the state of one connection after its handshake.
type cipher struct {
	shared         [32]byte
	sent, received uint64 // the latest nonces
}

func nonce(prefix string, rest []byte) *[24]byte { return (*[24]byte)(append([]byte(prefix), rest...)) }

func expect(r *bufio.Reader, want string, least int) ([]byte, error) {
	_, size, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	name, data, err := readCommand(r, size)
	if err == nil && (name != want || len(data) < least) {
		err = errCurve
	}
	return data, err
}

// handshake follows the greetings. It returns the client's properties, and leaves it to the caller to send READY.
func (k *Key) handshake(r *bufio.Reader, send func([]byte)) (c *cipher, properties []byte, err error) {
	hello, err := expect(r, "HELLO", 194) // version, padding, the client's passing key, nonce, box
	if err != nil {
		return nil, nil, err
	}
	client := (*[32]byte)(hello[74:])
	if _, ok := box.Open(nil, hello[114:], nonce("CurveZMQHELLO---", hello[106:114]), client, &k.secret); !ok || hello[0] != 1 {
		return nil, nil, errCurve
	}
	public, secret, err := box.GenerateKey(rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	random := make([]byte, 16+96)
	rand.Read(random)
	cookie := random[16:] // it need hold nothing, since the connection keeps the state
	send(encodeCommand("WELCOME", box.Seal(slices.Clone(random[:16]), slices.Concat(public[:], cookie), nonce("WELCOME-", random[:16]), client, &k.secret)))

	initiate, err := expect(r, "INITIATE", 248) // cookie, nonce, and a box with the client's lasting key, its vouch and its properties
	if err != nil {
		return nil, nil, err
	}
	c = &cipher{received: binary.BigEndian.Uint64(hello[106:])}
	box.Precompute(&c.shared, client, secret)
	plain, ok := c.open("CurveZMQINITIATE", initiate[96:])
	if !ok || !bytes.Equal(initiate[:96], cookie) {
		return nil, nil, errCurve
	}
	vouch, ok := box.Open(nil, plain[48:128], nonce("VOUCH---", plain[32:48]), (*[32]byte)(plain), secret)
	if !ok || !bytes.Equal(vouch, slices.Concat(client[:], k.public[:])) {
		return nil, nil, errCurve
	}
	return c, plain[128:], nil
}

// seal returns a command's name, the next nonce and a box.
func (c *cipher) seal(name, prefix string, plain []byte) []byte {
	c.sent++
	count := binary.BigEndian.AppendUint64(nil, c.sent)
	return box.SealAfterPrecomputation(append(appendName(nil, name), count...), plain, nonce(prefix, count), &c.shared)
}

// open reads a nonce, which must be later than all before it, and a box.
func (c *cipher) open(prefix string, data []byte) (plain []byte, ok bool) {
	if len(data) < 8 || binary.BigEndian.Uint64(data) <= c.received {
		return nil, false
	}
	c.received = binary.BigEndian.Uint64(data)
	return box.OpenAfterPrecomputation(nil, data[8:], nonce(prefix, data[:8]), &c.shared)
}

// sealFrames takes frames as [appendFrame] wrote them, and returns them as they travel.
func (c *cipher) sealFrames(encoded []byte) (out []byte) {
	for len(encoded) > 0 {
		flags, start, size := encoded[0], 2, int(encoded[1])
		if flags&flagLong != 0 {
			start, size = 9, int(binary.BigEndian.Uint64(encoded[1:]))
		}
		inner := flags & flagMore
		if flags&flagCommand != 0 {
			inner = sealedCommand
		}
		out = appendFrame(out, 0, c.seal("MESSAGE", "CurveZMQMESSAGES", append([]byte{inner}, encoded[start:][:size]...)))
		encoded = encoded[start+size:]
	}
	return out
}

// An opener reads sealed frames, and gives the plain ones.
type opener struct {
	*cipher
	from *bufio.Reader
	rest []byte
}

func (o *opener) Read(p []byte) (int, error) {
	if len(o.rest) == 0 {
		const overhead = 33
		_, size, err := readHeader(o.from)
		if err != nil {
			return 0, err
		} else if size > MaxMessage+overhead {
			return 0, errors.New("a sealed frame is too large")
		}
		body, err := readBody(o.from, size)
		if err != nil {
			return 0, err
		}
		name, data, _ := cutName(body)
		plain, ok := o.open("CurveZMQMESSAGEC", data)
		if name != "MESSAGE" || !ok || len(plain) == 0 {
			return 0, errCurve
		}
		flags := plain[0] & sealedMore
		if plain[0]&sealedCommand != 0 {
			flags = flagCommand
		}
		o.rest = appendFrame(nil, flags, plain[1:])
	}
	n := copy(p, o.rest)
	o.rest = o.rest[n:]
	return n, nil
}
