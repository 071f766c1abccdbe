package dicom

type tag uint32

// The forms of a value, which a file of implicit syntax does not state. That of a number is its size.
const (
	text     = 1
	short    = 2
	sequence = 3
	long     = 4
	double   = 8
)

// formOf lists the attributes that are kept.
var formOf = map[tag]int{}

// keep returns a tag, having noted the form of its value. More may follow it, which are kept too.
func keep(form int, t tag, more ...tag) tag {
	for _, each := range append(more, t) {
		formOf[each] = form
	}
	return t
}

var (
	storageClass      = keep(text, 0x0002_0002)
	transferSyntax    = keep(text, 0x0002_0010)
	characterSet      = keep(text, 0x0008_0005)
	imageType         = keep(text, 0x0008_0008)
	instanceUID       = keep(text, 0x0008_0018)
	acquisitionDate   = keep(text, 0x0008_0022)
	acquisitionTime   = keep(text, 0x0008_0032)
	modality          = keep(text, 0x0008_0060)
	complexPart       = keep(text, 0x0008_9208)
	cineRate          = keep(text, 0x0018_0040)
	sliceThickness    = keep(text, 0x0018_0050)
	echoNumber        = keep(text, 0x0018_0086)
	sliceSpacing      = keep(text, 0x0018_0088)
	triggerTime       = keep(text, 0x0018_1060)
	frameTime         = keep(text, 0x0018_1063)
	frameTimeVector   = keep(text, 0x0018_1065)
	imagerSpacing     = keep(text, 0x0018_1164)
	locationVector    = keep(text, 0x0018_2005)
	scannedSpacing    = keep(text, 0x0018_2010)
	seriesUID         = keep(text, 0x0020_000e)
	seriesNumber      = keep(text, 0x0020_0011)
	acquisitionNumber = keep(text, 0x0020_0012)
	instanceNumber    = keep(text, 0x0020_0013)
	position          = keep(text, 0x0020_0032)
	orientation       = keep(text, 0x0020_0037)
	space             = keep(text, 0x0020_0052)
	temporalPosition  = keep(text, 0x0020_0100)
	sliceLocation     = keep(text, 0x0020_1041)
	stackID           = keep(text, 0x0020_9056)
	photometric       = keep(text, 0x0028_0004)
	numberOfFrames    = keep(text, 0x0028_0008)
	pixelSpacing      = keep(text, 0x0028_0030)
	aspectRatio       = keep(text, 0x0028_0034)
	rescaleIntercept  = keep(text, 0x0028_1052)
	rescaleSlope      = keep(text, 0x0028_1053)
	siemensHeader     = keep(text, 0x0029_1010, 0x0029_1110)
	segmentationType  = keep(text, 0x0062_0001)
	planeSpacing      = keep(text, 0x3002_0011)
	frameOffsets      = keep(text, 0x3004_000c)
	doseScaling       = keep(text, 0x3004_000e)
	structureNumber   = keep(text, 0x3006_0022)
	structureSpace    = keep(text, 0x3006_0024)
	structureName     = keep(text, 0x3006_0026)
	contourKind       = keep(text, 0x3006_0042)
	contourData       = keep(text, 0x3006_0050)
	contourOwner      = keep(text, 0x3006_0084)

	unitsAcross     = keep(short, 0x0018_6024)
	unitsDown       = keep(short, 0x0018_6026)
	mosaicCount     = keep(short, 0x0019_100a)
	samplesPerPixel = keep(short, 0x0028_0002)
	planar          = keep(short, 0x0028_0006)
	rows            = keep(short, 0x0028_0010)
	columns         = keep(short, 0x0028_0011)
	bitsAllocated   = keep(short, 0x0028_0100)
	bitsStored      = keep(short, 0x0028_0101)
	representation  = keep(short, 0x0028_0103)
	paletteShape    = keep(short, 0x0028_1101, 0x0028_1102, 0x0028_1103)
	paletteData     = keep(short, 0x0028_1201, 0x0028_1202, 0x0028_1203)
	paletteSegments = keep(short, 0x0028_1221, 0x0028_1222, 0x0028_1223)
	tableShape      = keep(short, 0x0028_3002)
	tableData       = keep(short, 0x0028_3006)
	energyVector    = keep(short, 0x0054_0010)
	detectorVector  = keep(short, 0x0054_0020)
	phaseVector     = keep(short, 0x0054_0030)
	rotationVector  = keep(short, 0x0054_0050)
	intervalVector  = keep(short, 0x0054_0060)
	timeSlotVector  = keep(short, 0x0054_0070)
	sliceVector     = keep(short, 0x0054_0080)
	viewVector      = keep(short, 0x0054_0090)
	timeSliceVector = keep(short, 0x0054_0100)
	segmentNumber   = keep(short, 0x0062_000b)
	fullFraction    = keep(short, 0x0062_000e)

	regionLeft     = keep(long, 0x0018_6018)
	regionTop      = keep(long, 0x0018_601a)
	regionRight    = keep(long, 0x0018_601c)
	regionBottom   = keep(long, 0x0018_601e)
	temporalIndex  = keep(long, 0x0020_9128)
	dimensionIndex = keep(long, 0x0020_9157)

	deltaAcross  = keep(double, 0x0018_602c)
	deltaDown    = keep(double, 0x0018_602e)
	triggerDelay = keep(double, 0x0020_9153)

	regions           = keep(sequence, 0x0018_6011)
	cardiacSync       = keep(sequence, 0x0018_9118)
	mrFrameType       = keep(sequence, 0x0018_9226)
	frameContent      = keep(sequence, 0x0020_9111)
	planePosition     = keep(sequence, 0x0020_9113)
	planeOrientation  = keep(sequence, 0x0020_9116)
	modalityTable     = keep(sequence, 0x0028_3000)
	pixelMeasures     = keep(sequence, 0x0028_9110)
	valueTransform    = keep(sequence, 0x0028_9145)
	pixelProperties   = keep(sequence, 0x0028_9443)
	detectors         = keep(sequence, 0x0054_0022)
	segments          = keep(sequence, 0x0062_0002)
	segmentIdentity   = keep(sequence, 0x0062_000a)
	referencedSpaces  = keep(sequence, 0x3006_0010)
	referencedStudies = keep(sequence, 0x3006_0012)
	referencedSeries  = keep(sequence, 0x3006_0014)
	structureList     = keep(sequence, 0x3006_0020)
	structureContours = keep(sequence, 0x3006_0039)
	contours          = keep(sequence, 0x3006_0040)
	sharedGroups      = keep(sequence, 0x5200_9229)
	frameGroups       = keep(sequence, 0x5200_9230)
)

const (
	floatPixelData  tag = 0x7fe0_0008
	doublePixelData tag = 0x7fe0_0009
	pixelData       tag = 0x7fe0_0010
	item            tag = 0xfffe_e000
	itemEnd         tag = 0xfffe_e00d
	sequenceEnd     tag = 0xfffe_e0dd
)
