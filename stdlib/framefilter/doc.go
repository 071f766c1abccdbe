// Package framefilter tells the frames of a colonoscopy that are worth looking at from those that are blurred or blank.
//
// It is the method of Karri, Oh, Tavanapong, Wong and de Groen, "Effective and Accelerated Informative Frame Filtering in
// Colonoscopy Videos Using Graphics Processing Unit" (BIOSIGNALS 2011): find strong edges, count the links between them
// in each block, and keep a frame if enough blocks have some. [Filter] runs it on a video, a folder or a pipe, and [Score]
// on an array. [Inspect] shows its stages, and [Evaluate] compares it with labels. It is for research, not for diagnosis.
//
// The paper's filter is computed in integers, so every device gives the same scores. Where the paper is silent:
//   - Grey is (299 R + 587 G + 114 B) / 1000, rounded, and the border is repeated.
//   - The gradient of equation 2 is brought to its range by dividing by 255.
//   - The frame is not resized to whole blocks. They are taken from its centre.
//
// The default mode, [Tissue], departs from the paper: it scales frames to one size, and leaves out the rim of the field of
// view, which is sharp enough to make a blank frame pass.
//
// A frame is uint8 or uint16, height by width, perhaps by 2 to 4 channels. Alpha is dropped, and 16 bits become their top 8.
package framefilter
