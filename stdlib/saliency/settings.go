package saliency

// workingPixels is the most pixels that Robust judges a frame on. Lengths below are in those pixels.
const workingPixels = 427 * 240

// The settings of Robust, the same for all clips.
const (
	centreSpread = 0.3 // the deviation of the weight for the middle of the frame, as a share of each side

	// Evidence of motion between two frames.
	flowSlack      = 1.0  // by which the flow there and back may miss,
	flowSlackShare = 0.1  // and more by this share of the speed against the scene
	colourSlack    = 60.0 // by which the three channels together may differ along the flow
	colourNoise    = 6.0  // a summed difference that means nothing
	openShare      = 0.2  // of a speed that counts even if it reaches to the frame's edge
	provenShare    = 0.6  // of a speed that counts only if the camera's motion fits the colours worse
	leastProof     = 0.1
	leastSpeed     = 0.1  // that counts, in pixels a frame,
	leastShare     = 0.02 // and more by this share of the camera's speed
	slowest        = 0.2  // the least speed above that which is full evidence
	sceneMatch     = 0.2  // a new scene starts where the mean trust in the flow is lower

	// Evidence over time and space.
	decay      = 0.85 // a frame
	doubt      = 0.5  // the weight of evidence for nothing that is added
	likeColour = 20.0 // the summed difference of colour at which a neighbour's vote falls to 1/e
	edgeShare  = 0.4  // of the evidence that a pixel loses if its colour reaches to the frame's edge
	edgeColour = 60.0 // the summed barrier of colour at which it loses none
	leastLevel = 0.2  // of the evidence, below which nothing moves
	threshold  = 0.45 // of the evidence, as a share of its level, between ground and object
	leastPart  = 0.15 // a part with less than this share of the evidence of the best is dropped

	// Colour models.
	memory    = 0.8  // the share of the counts that lasts a frame
	binBlur   = 0.8  // in bins
	ringReach = 0.35 // of the ground round an object, as a share of the root of its area
	farGround = 0.1  // the weight of ground that is far from the object

	// Costs of the cut.
	motionWeight  = 6.0
	colourWeight  = 0.6
	carriedWeight = 1.5 // of the last mask, where motion shows the object,
	heldWeight    = 4.0 // and where it does not
	farCost       = 4.0
	reach         = 0.15 // from the object, as a share of the root of its area, within which that is not paid
	edgeCost      = 4.0
	edgeSigma     = 0.05 // of colour, from 0 to 1
	leastEdge     = 0.1  // the share of the cost that is paid at any edge
	hiddenShare   = 0.7
	fineWeight    = 8.0
	fineBlur      = 1.0
	boxWeight     = 2.0
	guidedCarry   = 3.0
	minShare      = 0.5
	saturation    = 1.0
	anchorWeight  = 2.0
)
