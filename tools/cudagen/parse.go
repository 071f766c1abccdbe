// Package cudagen reads the marks in cuda/src and writes what follows from them: entry points and Go launchers.
package cudagen

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// A File is one .cu file.
type File struct {
	Name    string // without .cu
	flags   []string
	text    string // with the headers that it includes
	kernels []kernel
	structs []record
	enums   []enum
}

type kernel struct {
	name     string
	threads  int
	blocks   int // per multiprocessor, to cap registers; 0 for no cap
	dynamic  bool
	template []choice
	params   []field
}

// A choice is a template parameter with the values that are compiled.
type choice struct {
	name   string
	isType bool
	values []string
}

type field struct{ cType, name, length string }

type record struct {
	name   string
	fields []field
}

type enum struct {
	name   string
	values []string
}

var typeSets = map[string]string{
	"floats":   "float32,float64",
	"inexact":  "float32,float64,complex64,complex128",
	"computed": "int32,int64,float32,float64,complex64,complex128",
	"reals":    "int8,uint8,int16,uint16,int32,uint32,int64,uint64,float32,float64",
	"stored":   "int8,uint8,int16,uint16,int32,uint32,int64,uint64,float32,float64,complex64,complex128",
	"sizes":    "uint8,uint16,uint32,uint64,complex128",
}

var (
	kernelMark  = regexp.MustCompile(`(?s)//cuda:kernel ([^\n]*)\n(?:template <[^>]*>\s*)?__device__ void (\w+)\((.*?)\)\s*\{`)
	structMark  = regexp.MustCompile(`(?s)//cuda:export\nstruct (\w+) \{(.*?)\n?\};`)
	enumMark    = regexp.MustCompile(`(?s)//cuda:export\nenum (\w+) \{(.*?)\};`)
	flagsMark   = regexp.MustCompile(`//cuda:flags (.*)`)
	include     = regexp.MustCompile(`#include "(.*)"`)
	comment     = regexp.MustCompile(`//.*`)
	declaration = regexp.MustCompile(`(?s)^(.*?)(\w+)(?:\[(\d+)\])?$`)
)

// Load parses every .cu file of a folder.
func Load(dir string) ([]*File, error) {
	paths, _ := filepath.Glob(filepath.Join(dir, "*.cu"))
	if len(paths) == 0 {
		return nil, fmt.Errorf("no .cu files in %s", dir)
	}
	var files []*File
	for _, path := range paths {
		f, err := parse(path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		files = append(files, f)
	}
	// A struct that a header exports goes with the first file that includes it.
	taken := map[string]bool{}
	for _, f := range files {
		for _, s := range f.structs {
			taken[s.name] = true
		}
	}
	for _, f := range files {
		for _, s := range structsOf(f.text) {
			if !taken[s.name] {
				f.structs, taken[s.name] = append(f.structs, s), true
			}
		}
	}
	return files, nil
}

func parse(path string) (*File, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	source := string(data)
	f := &File{Name: strings.TrimSuffix(filepath.Base(path), ".cu")}
	if f.text, err = withHeaders(filepath.Dir(path), source); err != nil {
		return nil, err
	}
	if m := flagsMark.FindStringSubmatch(source); m != nil {
		f.flags = strings.Fields(m[1])
	}
	f.structs = structsOf(source)
	for _, m := range enumMark.FindAllStringSubmatch(source, -1) {
		f.enums = append(f.enums, enum{m[1], strings.Fields(strings.ReplaceAll(comment.ReplaceAllString(m[2], ""), ",", " "))})
	}
	for _, m := range kernelMark.FindAllStringSubmatch(source, -1) {
		k := kernel{name: m[2], params: parseFields(m[3], ",")}
		if err := k.parseMark(m[1]); err != nil {
			return nil, fmt.Errorf("%s: %w", k.name, err)
		}
		f.kernels = append(f.kernels, k)
	}
	if marks := strings.Count(source, "//cuda:kernel"); marks != len(f.kernels) {
		return nil, fmt.Errorf("%d of %d //cuda:kernel marks stand directly above a __device__ void function", len(f.kernels), marks)
	}
	return f, nil
}

func structsOf(source string) (found []record) {
	for _, m := range structMark.FindAllStringSubmatch(source, -1) {
		found = append(found, record{m[1], parseFields(m[2], ";")})
	}
	return found
}

func withHeaders(dir, source string) (string, error) {
	for _, m := range include.FindAllStringSubmatch(source, -1) {
		data, err := os.ReadFile(filepath.Join(dir, m[1]))
		if err != nil {
			return "", err
		}
		header, err := withHeaders(dir, string(data))
		if err != nil {
			return "", err
		}
		source += header
	}
	return source, nil
}

func (k *kernel) parseMark(mark string) (err error) {
	for _, word := range strings.Fields(mark) {
		switch key, value, _ := strings.Cut(word, "="); key {
		case "threads":
			k.threads, err = strconv.Atoi(value)
		case "blocks":
			k.blocks, err = strconv.Atoi(value)
		case "shared":
			k.dynamic = true
		default:
			if set, ok := typeSets[value]; ok {
				value = set
			}
			values := strings.Split(value, ",")
			_, notNumber := strconv.Atoi(values[0])
			k.template = append(k.template, choice{key, notNumber != nil, values})
		}
		if err != nil {
			return err
		}
	}
	if k.threads == 0 {
		return fmt.Errorf("the mark %q gives no threads", mark)
	}
	return nil
}

func parseFields(list, separator string) (fields []field) {
	for _, text := range strings.Split(comment.ReplaceAllString(list, ""), separator) {
		if m := declaration.FindStringSubmatch(strings.TrimSpace(text)); m != nil {
			fields = append(fields, field{strings.TrimSpace(m[1]), m[2], m[3]})
		}
	}
	return fields
}

func (f field) isPointer() bool { return strings.Contains(f.cType, "*") }

// valueType is the type without const and &.
func (f field) valueType() string {
	return strings.Trim(strings.TrimPrefix(f.cType, "const "), " &")
}

// NVCCFlags returns the options that compile the file's entry points to PTX.
func (f *File) NVCCFlags() []string {
	return append([]string{"-arch=compute_70", "-ptx", "-std=c++17", "-Werror=all-warnings"}, f.flags...)
}

// Hash identifies everything that the file's PTX is made from.
func (f *File) Hash() string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(f.text+f.Entries()+strings.Join(f.NVCCFlags(), " "))))
}

// Stamp is the first line of the file's PTX.
func (f *File) Stamp() string {
	return fmt.Sprintf("// Code generated from %s.cu (sha256 %s). DO NOT EDIT.\n", f.Name, f.Hash())
}
