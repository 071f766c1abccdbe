package levelset

import (
	"errors"
	"fmt"
	"math"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

// A Preset is a choice of start, weights and step size.
type Preset int

const (
	// Tuned starts from multi-Otsu thresholds, lets only a voxel's own neighbouring classes pull on it, and smooths
	// strongly (μ = 1000).
	Tuned Preset = iota
	// Paper has the paper's settings: random seeds, or one ellipsoid for two classes, soft weights, μ = 0.325,
	// a step of 0.01, and 60 iterations. It splits noisy tissues and can lose small ones.
	Paper
)

// A Scheme is a way to take the derivatives for the curvature.
type Scheme int

const (
	// Linear uses central differences: the paper's tri-linear scheme.
	Linear Scheme = iota
	// Cubic differentiates the cubic B-spline through the field: the paper's tri-cubic scheme. It is the slowest.
	Cubic
	// Smooth takes the field itself as the spline's coefficients, which damps its ripple.
	Smooth
)

// A Start is a way to choose the first classes. The zero value is the preset's.
type Start int

const (
	// Otsu splits the intensities, averaged over 3×3×3 voxels, by multi-Otsu.
	Otsu Start = iota + 1
	// Seeds puts a small ball of each field at random in every cell of 8×8×8 voxels.
	Seeds
	// Ellipsoid is the paper's super-ellipsoid, which comes within 5 voxels of the faces. Outside it is one class,
	// and the others share its inside as by Otsu. Under Tuned a border moves less than a voxel in an iteration.
	Ellipsoid
	// Box is like Ellipsoid, with a box.
	Box
)

// Options are the settings of [Segment]. The zero value separates dark from bright.
type Options struct {
	// Classes is the number of classes to look for, from 2 to 16. The default is what Thresholds, Means or Labels imply,
	// and else 2, or 8 for Paper. Spare classes split a tissue along its noise, so ask for as few as will do.
	// There are never more classes than the volume has values.
	Classes int

	Preset Preset
	Scheme Scheme

	// Low and High are the intensities, in the volume's units, that map to 0 and 255; those outside are clipped.
	// If both are 0, they are the 0.1th and 99.9th percentiles.
	Low, High float64

	// Smoothness is μ, the weight of border area against squared intensity misfit on the scale 0 to 255.
	// More gives rounder borders and fewer specks. The default is the preset's.
	Smoothness float64

	// IgnoreSpacing treats voxels as cubes, as the paper does. By default lengths are in units of the finest spacing.
	IgnoreSpacing bool

	// Mask limits the work to where it is not 0. Elsewhere the volume may hold anything, even NaN,
	// and gets the label 0; the classes are then numbered from 1. It and Labels are brought onto the volume's grid, as by
	// [volume.Volume.AlignTo].
	Mask volume.Source

	// At most one of Start, Thresholds, Means and Labels chooses the first classes.
	Start      Start
	Thresholds []float64     // rising intensities between the classes, in the volume's units
	Means      []float64     // a rising intensity for each class
	Labels     volume.Source // whole numbers from 0 to 15
	Exponent   float64       // of Ellipsoid: 2 by default, and larger for squarer corners
	Seed       int           // of Seeds

	// Iterations is the exact number to run. By default there are at most MaxIterations, or 60.
	Iterations, MaxIterations int

	// Tolerance ends the run when a smaller share of the voxels has changed class in each of 5 iterations running.
	// The default is 1e-4, and for Paper not to end early.
	Tolerance float64

	// Budget is the most memory to use on each device, in bytes. If the work needs more than that, or than the device has,
	// it is streamed. Scratch, Device and Devices are as in [volume.StreamOptions]. All four default to those of a stream.
	// For a volume the device is the one that holds it, or the default GPU if the volume is too large to be held there.
	// If the work is streamed, that device's peers share it.
	Budget  int
	Scratch string
	Device  *gpu.Device
	Devices []*gpu.Device

	// TimeStages fills in the result's Stages. It waits for the device after each, which costs a little.
	TimeStages bool
}

const (
	maxClasses        = 16
	defaultIterations = 60
	defaultTolerance  = 1e-4
)

func (o *Options) check() error {
	switch {
	case o.Classes != 0 && (o.Classes < 2 || o.Classes > maxClasses):
		return fmt.Errorf("want 2 to %d classes, have %d", maxClasses, o.Classes)
	case o.Preset != Tuned && o.Preset != Paper:
		return fmt.Errorf("%d is not a preset; want Tuned or Paper", o.Preset)
	case (o.Low != 0 || o.High != 0) && (!(o.Low < o.High) || math.IsInf(o.High-o.Low, 0)):
		return fmt.Errorf("want an intensity window with low below high, have %g to %g", o.Low, o.High)
	case o.Smoothness != 0 && !(o.Smoothness >= 1e-6 && o.Smoothness <= 1e9):
		return fmt.Errorf("want a smoothness from 1e-6 to 1e9, have %g", o.Smoothness)
	case o.Iterations < 0 || o.MaxIterations < 0:
		return fmt.Errorf("want a positive number of iterations, have %d", min(o.Iterations, o.MaxIterations))
	case o.Iterations > 0 && o.MaxIterations > 0:
		return errors.New("set Iterations or MaxIterations, not both")
	case !(o.Tolerance >= 0 && o.Tolerance < 1):
		return fmt.Errorf("want a tolerance from 0 to 1, have %g", o.Tolerance)
	}
	if err := o.Scheme.check(); err != nil {
		return err
	}
	return o.checkStart()
}

func (s Scheme) check() error {
	if s < Linear || s > Smooth {
		return fmt.Errorf("%d is not a scheme; want Linear, Cubic or Smooth", s)
	}
	return nil
}

func (o *Options) checkStart() error {
	switch {
	case o.Start < 0 || o.Start > Box:
		return fmt.Errorf("%d is not a start; want Otsu, Seeds, Ellipsoid or Box", o.Start)
	case bit(o.Start != 0)+bit(len(o.Thresholds) > 0)+bit(len(o.Means) > 0)+bit(o.Labels != nil) > 1:
		return errors.New("set only one of Start, Thresholds, Means and Labels")
	case o.Exponent != 0 && !(o.Exponent >= 0.1 && o.Exponent <= 100):
		return fmt.Errorf("want an exponent from 0.1 to 100, have %g", o.Exponent)
	}
	name, given, classes := "thresholds", o.Thresholds, len(o.Thresholds)+1
	if len(o.Means) > 0 {
		name, given, classes = "means", o.Means, len(o.Means)
	}
	for i, v := range given {
		if math.IsNaN(v) || math.IsInf(v, 0) || i > 0 && v <= given[i-1] {
			return fmt.Errorf("want finite, rising %s, have %v", name, given)
		}
	}
	switch {
	case len(given) == 0:
	case classes < 2 || classes > maxClasses:
		return fmt.Errorf("want 2 to %d classes, but %d %s give %d", maxClasses, len(given), name, classes)
	case o.Classes != 0 && o.Classes != classes:
		return fmt.Errorf("%d %s give %d classes, but Classes is %d", len(given), name, classes, o.Classes)
	}
	return nil
}

// cuts returns the intensities between the first classes, if the user chose them.
func (o *Options) cuts() []float64 {
	if len(o.Means) == 0 {
		return o.Thresholds
	}
	cuts := make([]float64, len(o.Means)-1)
	for i := range cuts {
		cuts[i] = o.Means[i]/2 + o.Means[i+1]/2
	}
	return cuts
}
