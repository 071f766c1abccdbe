package saliency

// workingPixels is the most pixels that Robust judges a frame on. Lengths below are in those pixels.
const workingPixels = 427 * 240

// The settings of Robust, the same for all clips. A difference of colour is summed over the three channels, of 255 each.
const (
	centreSpread = 0.3 // the deviation of the weight for the middle of the frame, as a share of each side

	// Trust in the flow between two frames. It halves where the flow there and back misses, or the colours differ, by so much.
	flowSlack      = 1.0
	flowSlackShare = 0.1 // of the speed against the scene, added to flowSlack
	colourSlack    = 60.0
	sceneMatch     = 0.2 // a new scene starts where the mean trust is lower

	// Evidence of motion.
	openShare    = 0.1  // of a speed that counts even if it reaches to the frame's edge
	oneSideShare = 0.6  // and if it reaches to one side only
	passingShare = 0.7  // of a speed that is dropped if it adds to the camera's
	provenShare  = 0.6  // of the evidence that counts only if the camera's motion fits the colours worse
	colourNoise  = 6.0  // a difference that proves nothing
	leastSpeed   = 0.1  // that counts, in pixels a frame,
	leastShare   = 0.02 // and more by this share of the camera's speed
	slowest      = 0.2  // the least speed above that which is full evidence

	// Evidence over time and space.
	decay      = 0.85 // a frame
	pathFrames = 8    // that a pixel is followed ahead
	doubt      = 0.3  // the weight of evidence for nothing that is added
	likeColour = 20.0 // the difference at which a neighbour's vote falls to 1/e
	edgeShare  = 0.6  // of the evidence that a pixel loses if its colour reaches to the frame's edge
	edgeColour = 60.0 // the barrier of colour at which it loses none
	faintest   = 24.0 // the least barrier of colour round an object that does not move
	leastLevel = 0.2  // of the evidence, below which nothing moves
	threshold  = 0.45 // of the evidence, as a share of its level, between ground and object
	leastPart  = 0.15 // a part with less than this share of the evidence of the best is dropped

	// Regions. Here a difference of colour is the distance between two hues.
	regionSide  = 8
	chromaGain  = 2.2 // of a hue's colour against its brightness
	compactness = 3.0 // the difference of colour that counts as much as a pixel of distance

	// Ties between regions. A region's own evidence weighs from 1 to 2.
	borderTie   = 2.4  // across a border as long as regionSide
	flowTie     = 10.0 // to all that a region flows to
	tieColour   = 12.0 // the difference at which the first falls to 1/e; the second does at twice that
	lookTie     = 2.0  // to a region that looks the same,
	lookScale   = 10.0 // and the difference of looks at which that falls to 1/e
	lookReach   = 6    // of the search for such a region, in cells of the grid
	lookGap     = 4    // it is made in the same frame, and so many and twice as many frames away
	lookPlace   = 0.25 // what a pixel of distance counts in a look, beside colour;
	lookSetting = 0.7  // and the colour round a region;
	lookTexture = 7.0  // and the root of its texture

	// The consensus of regions.
	rimWeight    = 10.0 // of the evidence for nothing that a region on the frame's edge is given
	conviction   = 0.3  // the share of a belief that is rounded to object or ground before it is passed on
	debateRounds = 48   // that a frame takes part in, at least, before it is cut

	// Colour models.
	memory      = 0.8  // the share of the counts that lasts a frame
	firstWeight = 6.0  // of the counts of a frame that guidance settled
	binBlur     = 0.8  // in bins
	ringReach   = 0.35 // of the ground round an object, as a share of the root of its area
	farGround   = 0.1  // the weight of the ground beyond that

	// Costs of the cut, in logarithms of odds.
	motionWeight  = 6.0
	colourWeight  = 0.9
	carriedWeight = 4.0 // of the last mask
	farCost       = 4.0
	reach         = 0.15 // from the object, as a share of the root of its area, within which that is not paid
	edgeCost      = 4.0  // of parting two pixels of one colour,
	edgeSigma     = 0.05 // which falls as a Gaussian of their RMS difference, from 0 to 1,
	leastEdge     = 0.1  // to this share of itself
	fineWeight    = 10.0 // of the working mask, in the cut at full size

	// Guidance.
	placeWeight    = 2.0  // of lying deep in the box, or near the strokes
	enclosedWeight = 2.0  // of lying behind a barrier of colour from the ground
	strokeReach    = 0.35 // as a share of the strokes' spread
	strangeOdds    = -1.0 // the logarithm of the odds of a colour below which it is known for ground
)
