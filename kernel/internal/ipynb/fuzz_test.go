package ipynb

import (
	"bytes"
	"testing"
)

// FuzzParse checks that a notebook which is read can be written, and then reads with the same cells.
func FuzzParse(f *testing.F) {
	f.Add([]byte(`{"nbformat": 4, "nbformat_minor": 5, "metadata": {"kernelspec": {"language": "go"}}, "cells": [
		{"cell_type": "code", "id": "a", "source": ["x := 1\n", "x"], "metadata": {"tags": ["parameters"]}, "execution_count": 1, "outputs": []},
		{"cell_type": "markdown", "source": "![](attachment:a)", "attachments": {"a": {"image/png": "AA=="}}}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		n, err := Parse(data)
		if err != nil {
			return
		}
		n.Language()
		for _, c := range n.Cells {
			c.HasTag("parameters")
			c.Attachment("a")
		}
		var out bytes.Buffer
		if err := n.Write(&out); err != nil {
			t.Fatal(err)
		}
		again, err := Parse(out.Bytes())
		if err != nil || len(again.Cells) != len(n.Cells) {
			t.Fatalf("it was written as %s: %v", &out, err)
		}
		for i, c := range n.Cells {
			if again.Cells[i].Source != c.Source {
				t.Errorf("%q became %q", c.Source, again.Cells[i].Source)
			}
		}
	})
}
