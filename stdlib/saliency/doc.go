// Package saliency cuts the salient object out of a video, by a reconstruction of the method of Akamine, Fukuchi, Kimura
// and Takagi (MIRU 2010), and by a sturdier method made of the same parts.
//
// [Segment] gives the masks of a clip, [WriteMasks] writes them, [Each] hands them over one by one, and [Cut] does one
// picture. With no options they use the preset [Robust], which needs no guidance and has no learned weights.
//
// The stages of the preset [Paper] can be called alone:
//
//	features := Itti(frame, previous)
//	gaze = Attend(gaze, features.Saliency, height, width, 0)
//	q, _ := Prior(ctx, gaze)
//	p := Update(q, mask, updates)
//	colours, _ := FitColours(ctx, frame, p)
//	cut, _ := graphcut.Cut(ctx, Links(frame, colours.Evidence(frame), p), graphcut.Options{})
//
// A frame is uint8 or uint16, of shape (rows, columns, 3) or grey, with up to 2^26 pixels. In a stage that returns no
// error, a mistake in the call panics with a [*gpu.Error].
//
// Departures from the paper:
//   - The copy at hand has its formulas, but no text and no parameter. The model of attention and the update follow the
//     authors' other papers as recalled, and most numbers are this package's own.
//   - The particles draw their steps from a table, where the authors use Markov chain Monte Carlo for the same law.
//   - The colour models are fitted to 32³ bins, and leave out the pixels whose prior is in doubt.
//   - Filters repeat the border, where the paper's pad with zeros.
//   - The cut is exact and certified. The paper uses CUDA Cuts.
package saliency
