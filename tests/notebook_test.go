package tests

import (
	"encoding/json"
	"fmt"
	"strings"
)

// parametersMark, as the first line of a cell given to writeNotebook, tags that cell "parameters".
const parametersMark = "// parameters\n"

// writeNotebook writes a notebook of code cells. A cell that starts with "# " is Markdown.
func (d *desk) writeNotebook(name string, sources ...string) {
	d.Helper()
	type object = map[string]any
	var cells []object
	for i, source := range sources {
		c := object{"id": fmt.Sprint("c", i), "cell_type": "markdown", "source": source, "metadata": object{}}
		if !strings.HasPrefix(source, "# ") {
			c["cell_type"], c["outputs"], c["execution_count"] = "code", []any{}, nil
		}
		if strings.HasPrefix(source, parametersMark) {
			c["metadata"] = object{"tags": []string{"parameters"}}
		}
		cells = append(cells, c)
	}
	text, err := json.Marshal(object{"nbformat": 4, "nbformat_minor": 5, "cells": cells, "metadata": object{
		"kernelspec": object{"name": "gopherscope", "display_name": "Go (gopherscope)", "language": "go"},
	}})
	must(d, err)
	d.write(name, string(text))
}

// lines is text that a notebook stores whole or as a list. Any other JSON is kept as it is written.
type lines string

func (l *lines) UnmarshalJSON(data []byte) error {
	var list []string
	if json.Unmarshal(data, &list) == nil {
		*l = lines(strings.Join(list, ""))
	} else if json.Unmarshal(data, (*string)(l)) != nil {
		*l = lines(data)
	}
	return nil
}

type storedOutput struct {
	Type          string `json:"output_type"`
	Name          string
	Text          lines
	Data          map[string]lines
	Ename, Evalue string
}

type storedCell struct {
	Type    string `json:"cell_type"`
	Source  lines
	Count   int `json:"execution_count"`
	Outputs []storedOutput
}

// codeCells returns the code cells of a notebook.
func (d *desk) codeCells(name string) (cells []storedCell) {
	d.Helper()
	var notebook struct{ Cells []storedCell }
	d.readJSON(name, &notebook)
	for _, c := range notebook.Cells {
		if c.Type == "code" {
			cells = append(cells, c)
		}
	}
	return cells
}

// text returns all that a cell shows, as plain text.
func (c storedCell) text() string {
	var text strings.Builder
	for _, o := range c.Outputs {
		text.WriteString(string(o.Text) + string(o.Data["text/plain"]))
		if o.Type == "error" {
			text.WriteString(o.Ename + ": " + o.Evalue)
		}
	}
	return text.String()
}

// forms returns each output of cells that has the given MIME type.
func forms(mime string, cells ...storedCell) (found []string) {
	for _, c := range cells {
		for _, o := range c.Outputs {
			if form, ok := o.Data[mime]; ok {
				found = append(found, string(form))
			}
		}
	}
	return found
}

// validate checks notebooks against nbformat's schema, with none of its repairs.
func (d *desk) validate(names ...string) {
	d.Helper()
	d.python(append([]string{"-W", "error", "-c",
		"import json, sys, nbformat\nfor p in sys.argv[1:]: nbformat.validate(json.load(open(p, encoding='utf-8')))"}, names...)...)
}

// results is the file of "run --results", as the manual gives it.
type results struct {
	Format     int
	Values     map[string]any
	Claims     []map[string]any
	Provenance struct {
		Version, Device, Engine string
		Parameters              map[string]any
		Inputs                  map[string]string
	}
	Error string
}

// results reads out.json.
func (d *desk) results() (r results) {
	d.Helper()
	d.readJSON("out.json", &r)
	return r
}
