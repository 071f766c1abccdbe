package movie

import (
	"math"
)

// A sieve passes on the frames that are sound, and counts the rest. Damage spoils the frames from it to the next key frame,
// and the B-frames just before it, which are predicted from later ones.
type sieve struct {
	rate  float64 // frames a second; 0 if it is not known
	visit func(Frame) error
	warn  func(format string, args ...any)

	given, skipped int
	lastTime       float64 // of the last frame that was given
	held           []heldFrame

	midway      bool // it began between key frames
	spoilt      bool
	dropped     int // since the last frame that was given
	sinceDamage int // frames since the last that had a mark
	reported    bool
}

type heldFrame struct {
	Frame
	time float64
}

// mostReordered is the longest run of B-frames that encoders make.
const mostReordered = 16

// add takes the next frame. midway says that the video may have begun between key frames.
func (s *sieve) add(f Frame, n note, midway bool) error {
	first := s.given+len(s.held)+s.dropped == 0
	if s.sinceDamage++; n.corrupt || n.afterLoss {
		s.sinceDamage = 0
	}
	if first {
		s.midway = midway && !n.key && (n.kind == 'P' || n.kind == 'B')
		if s.rate > 0 {
			s.lastTime = n.time - 1/s.rate
		}
	}
	if s.sinceDamage == 0 || first && s.midway {
		s.spoilt, s.dropped, s.held = true, s.dropped+len(s.held), nil
	}
	if s.spoilt && (!n.key || n.corrupt) {
		s.dropped++
		f.Recycle()
		return nil
	} else if s.spoilt {
		s.recover(n.time)
	}
	if s.held = append(s.held, heldFrame{f, n.time}); n.kind == 'B' && len(s.held) <= mostReordered {
		return nil
	}
	return s.flush()
}

// recover ends a stretch of damage at a key frame. Its time also counts the frames of which nothing is left.
func (s *sieve) recover(time float64) {
	const longestGap = 3600 // seconds; a longer one is a clock that was set
	lost := s.dropped
	if gap := time - s.lastTime; gap < longestGap {
		lost = max(lost, int(math.Round(gap*s.rate))-1)
	}
	if s.given == 0 && s.midway {
		s.warn("it starts between key frames, so the frames before the first are left out")
		s.reported = true
	} else {
		s.report(lost)
		s.skipped += lost
	}
	s.spoilt, s.dropped = false, 0
}

func (s *sieve) report(lost int) {
	first := s.given + s.skipped
	switch lost {
	case 0:
		return
	case 1:
		s.warn("frame %d, counting from 0, is damaged and left out", first)
	default:
		s.warn("frames %d to %d, counting from 0, are damaged and left out", first, first+lost-1)
	}
	s.reported = true
}

func (s *sieve) flush() error {
	held := s.held
	s.held = nil
	for _, f := range held {
		f.Skipped, s.lastTime = s.skipped, f.time
		s.given++
		if err := s.visit(f.Frame); err != nil {
			return err
		}
	}
	return nil
}

// endsInDamage reports whether the last frames had marks, as those of a file that is cut off do.
func (s *sieve) endsInDamage() bool {
	const reordered = 3
	return s.spoilt && s.sinceDamage <= reordered
}
