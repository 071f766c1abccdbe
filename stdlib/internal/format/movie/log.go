package movie

import (
	"bufio"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A note is what ffmpeg's log says of a frame that it has decoded.
type note struct {
	time      float64 // seconds; 0 if there is none
	key       bool    // it needs no earlier frame
	kind      byte    // 'I', 'P', 'B' and so on
	corrupt   bool    // its own data are damaged
	afterLoss bool    // a frame was lost before it
	concealed bool    // the decoder has patched over damage, in this frame or in one that it has yet to give
}

// logOptions make ffmpeg tell of each packet and frame, with noteFilter among its filters.
var logOptions = []string{"-hide_banner", "-nostats", "-v", "repeat+level+info", "-debug_ts"}

const noteFilter = "showinfo=checksum=0"

// ffmpeg's threads write into each other's lines, so these match anywhere.
var (
	packetEntry  = regexp.MustCompile(`demuxer\+ffmpeg -> \S+ type:video pkt_pts:(\S+) \S+ pkt_dts:(\S+)`)
	rawEntry     = regexp.MustCompile(`demuxer -> ist_index:(?:0:)?(\d+) type:video .*?pkt_dts:(\S+)`)
	badEntry     = regexp.MustCompile(`Packet corrupt \(stream = (\d+), dts = (-?\d+)`)
	frameEntry   = regexp.MustCompile(`n: *\d+ pts: *(\S+) pts_time:(\S+) .*? iskey:(\d) type:(.)`)
	errorEntry   = regexp.MustCompile(`\[(?:error|fatal|panic)\] (.*)`)
	lossEntry    = regexp.MustCompile(`Error submitting packet to decoder|Decoding error|Error while decoding stream`)
	demuxerEntry = regexp.MustCompile(`\[(in#0/)?(matroska|mov|flv|ogg|asf|nut)[^@\]]* @ [^\]]*\] \[error\]|EBML number|containing master element`)
	cutOffEntry  = regexp.MustCompile(`partial file|ended prematurely`)
)

// A log follows what ffmpeg writes while it decodes. The demuxer, the decoder and the filters run ahead of each other by any
// amount, so damage is placed by times and counts, and never by where its message stands among another thread's.
type log struct {
	notes chan note // closed at the end, after which the other fields may be read

	complaint string // the first error
	cutOff    string // the message that says so

	suspects   int                // how many of the next packets may be damaged
	bad        map[[2]string]bool // the stream and the stored time of each packet that the demuxer has named
	sinceMark  int                // packets from the last that the demuxer marked; 0 if it has marked none
	skipping   bool               // the demuxer has passed over something before the next packet
	started    bool               // a packet has come
	decodeTime int64              // of the last packet
	showTime   int64              // of the last packet
	spoilt     []int64            // the times of damage, until the frames reach them
	awaited    []int64            // the times of the packets that have yet to give a frame
	refused    int                // how many of those the decoder has refused
	next       note               // what the decoder has said of its next frame
	decoded    []note             // frames between the decoder and the filters
}

// follow reads the log to its end, and drops the notes once done is closed.
func (l *log) follow(r io.Reader, done <-chan struct{}) {
	defer close(l.notes)
	for lines := bufio.NewReader(r); ; {
		line, err := lines.ReadString('\n')
		if n, ok := l.read(line); ok {
			select {
			case l.notes <- n:
			case <-done:
			}
		}
		if err != nil {
			return
		}
	}
}

func (l *log) read(line string) (n note, isFrame bool) {
	if !strings.Contains(line, " -> ") { // most lines are of that kind
		l.readTrouble(line)
	}
	switch {
	case strings.Contains(line, "decoder -> "):
		l.decoded, l.next = append(l.decoded, l.next), note{}
	case strings.Contains(line, "demuxer+ffmpeg"):
		l.readPacket(line)
	case len(l.bad) > 0:
		if m := rawEntry.FindStringSubmatch(line); m != nil && l.bad[[2]string(m[1:])] { // a parser may drop the mark
			l.suspects, l.sinceMark = max(l.suspects, 1), 1
		}
	}
	if !strings.Contains(line, " iskey:") {
		return n, false
	}
	m := frameEntry.FindStringSubmatch(line)
	if m == nil {
		return n, false
	}
	if len(l.decoded) > 0 {
		n, l.decoded = l.decoded[0], l.decoded[1:]
	}
	n.time, _ = strconv.ParseFloat(m[2], 64)
	n.key, n.kind = m[3] == "1", m[4][0]
	if pts, err := strconv.ParseInt(m[1], 10, 64); err == nil {
		l.spoilt = slices.DeleteFunc(l.spoilt, func(bad int64) bool {
			n.corrupt, n.afterLoss = n.corrupt || bad == pts, n.afterLoss || bad < pts
			return bad <= pts
		})
		l.awaited = slices.DeleteFunc(l.awaited, func(time int64) bool {
			if time < pts && l.refused > 0 { // frames that were decoded before the refusal came between
				n.afterLoss = true
				l.refused--
			}
			return time <= pts
		})
	}
	return n, true
}

func (l *log) readPacket(line string) {
	m := packetEntry.FindStringSubmatch(line)
	if m == nil {
		return
	}
	if pts, err := strconv.ParseInt(m[1], 10, 64); err == nil {
		if l.suspects > 0 {
			l.spoilt = append(l.spoilt, pts)
		} else if l.skipping && l.started {
			l.spoilt = append(l.spoilt, l.decodeTime+1, pts-1) // what is missing may be shown before frames that have come
		}
		l.showTime, l.awaited = pts, append(l.awaited, pts)
	}
	if dts, err := strconv.ParseInt(m[2], 10, 64); err == nil {
		l.decodeTime = dts
	}
	if l.sinceMark > 0 {
		l.sinceMark++
	}
	l.suspects, l.skipping, l.started = max(l.suspects-1, 0), false, true
}

func (l *log) readTrouble(line string) {
	if m := badEntry.FindStringSubmatch(line); m != nil {
		l.bad[[2]string(m[1:])] = true
	}
	switch {
	case strings.Contains(line, "corrupt input packet"):
		l.sinceMark = 1
		l.suspects = 2 // a parser may put the mark on the packet before the damaged one
	case strings.Contains(line, "corrupt decoded frame"):
		l.next.corrupt = true
	case lossEntry.MatchString(line):
		l.next.afterLoss = true
		l.refused++
	case strings.Contains(line, "concealing "):
		l.next.concealed = true
	case demuxerEntry.MatchString(line):
		if l.started && !l.skipping && !cutOffEntry.MatchString(line) { // a packet that lost bytes ran on into what the demuxer now fails to read
			l.spoilt = append(l.spoilt, l.showTime)
		}
		l.skipping = true
	}
	if m := errorEntry.FindStringSubmatch(line); m != nil {
		if l.complaint == "" {
			l.complaint = m[1]
		}
		if cutOffEntry.MatchString(line) {
			l.cutOff = m[1]
		}
	}
}

// isCutOff reports whether the video ends in damage, given whether its last frames had any. A packet that was lost shortly
// before the end spoils those too, but others follow it.
func (l *log) isCutOff(lastFramesDamaged bool) bool {
	if l.cutOff != "" || l.suspects > 0 || l.skipping {
		return true
	}
	const shortly = 2 * mostReordered
	return (lastFramesDamaged || l.next.afterLoss) && (l.sinceMark == 0 || l.sinceMark > shortly)
}
