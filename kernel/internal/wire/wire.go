// Package wire encodes and signs the messages of Jupyter's protocol.
package wire

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"slices"
	"sync"
	"time"
)

// Version is the version of the protocol.
const Version = "5.4"

const (
	delimiter = "<IDS|MSG>"
	// remembered is the least number of recent signatures that are kept to refuse a replayed message.
	remembered = 1 << 15
)

// A Request is a message from a front end.
type Request struct {
	Type    string
	Route   [][]byte        // the frames before the delimiter, which a reply repeats
	Header  json.RawMessage // the parent header of all that answers it
	Content json.RawMessage

	Metadata json.RawMessage // may be malformed
}

// A Codec is one kernel's side of the protocol. Its methods are safe for concurrent use.
type Codec struct {
	key     []byte
	hash    func() hash.Hash
	session string

	mu           sync.Mutex
	seen, before map[string]bool
}

// New returns a codec for the key and signature scheme of a connection file. An empty key turns signing off.
func New(key, scheme string) (*Codec, error) {
	c := &Codec{key: []byte(key), session: rand.Text(), seen: map[string]bool{}}
	switch scheme {
	case "hmac-sha256", "":
		c.hash = sha256.New
	case "hmac-sha384":
		c.hash = sha512.New384
	case "hmac-sha512":
		c.hash = sha512.New
	default:
		return nil, fmt.Errorf("signature scheme %q is not supported; use hmac-sha256", scheme)
	}
	return c, nil
}

func (c *Codec) sign(parts [][]byte) []byte {
	if len(c.key) == 0 {
		return nil
	}
	mac := hmac.New(c.hash, c.key)
	for _, p := range parts {
		mac.Write(p)
	}
	return hex.AppendEncode(nil, mac.Sum(nil))
}

// Decode checks the signature of a message and reads it.
func (c *Codec) Decode(frames [][]byte) (Request, error) {
	i := slices.IndexFunc(frames, func(f []byte) bool { return string(f) == delimiter })
	if i < 0 || len(frames) < i+6 {
		return Request{}, errors.New("it lacks some of its parts")
	}
	signature, parts := frames[i+1], frames[i+2:i+6]
	if len(c.key) > 0 {
		if !hmac.Equal(signature, c.sign(parts)) {
			return Request{}, errors.New("its signature is wrong")
		}
		if c.replayed(string(signature)) {
			return Request{}, errors.New("it repeats an earlier message")
		}
	}
	var header struct {
		Type string `json:"msg_type"`
	}
	if json.Unmarshal(parts[0], &header) != nil || header.Type == "" || !json.Valid(parts[3]) {
		return Request{}, errors.New("its header or content is malformed")
	}
	return Request{Type: header.Type, Route: frames[:i:i], Header: parts[0], Content: parts[3], Metadata: parts[2]}, nil
}

func (c *Codec) replayed(signature string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.seen[signature] || c.before[signature] {
		return true
	}
	if len(c.seen) == remembered {
		c.seen, c.before = map[string]bool{}, c.seen
	}
	c.seen[signature] = true
	return false
}

// Encode returns the frames of a message. parent is the header of the request that caused it, or nil.
func (c *Codec) Encode(route [][]byte, parent json.RawMessage, messageType string, content any) ([][]byte, error) {
	return c.EncodeWith(route, parent, messageType, content, nil, nil)
}

// EncodeWith is Encode for a message that has metadata, or buffers of bytes after its content.
func (c *Codec) EncodeWith(route [][]byte, parent json.RawMessage, messageType string, content any, metadata map[string]any, buffers [][]byte) ([][]byte, error) {
	header, err := json.Marshal(map[string]string{
		"msg_id":   rand.Text(),
		"msg_type": messageType,
		"session":  c.session,
		"username": "kernel",
		"date":     time.Now().UTC().Format("2006-01-02T15:04:05.000000Z"),
		"version":  Version,
	})
	if err != nil {
		return nil, err
	}
	body, err := json.Marshal(content)
	if err != nil {
		return nil, err
	}
	if parent == nil {
		parent = []byte("{}")
	}
	described := []byte("{}")
	if metadata != nil {
		if described, err = json.Marshal(metadata); err != nil {
			return nil, err
		}
	}
	parts := [][]byte{header, parent, described, body}
	return slices.Concat(route, [][]byte{[]byte(delimiter), c.sign(parts)}, parts, buffers), nil
}
