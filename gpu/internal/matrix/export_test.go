package matrix

var TensorMajor = &tensorMajor
