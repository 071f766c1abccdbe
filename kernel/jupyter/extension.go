package jupyter

import (
	"crypto/sha256"
	_ "embed" // for the extension
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gopherscope/gopherscope/internal/atomicfile"
)

//go:embed extension/extension.js
var extension []byte

// installExtension writes a prebuilt extension, as JupyterLab 4 and Notebook 7 find them, in a folder.
func installExtension(dir string) error {
	// Browsers keep an extension's files for good, so another script must have another name.
	script := fmt.Sprintf("static/remoteEntry.%.10x.js", sha256.Sum256(extension))
	description, err := json.MarshalIndent(content{
		"name": Name, "version": "1.0.0", "description": "Joins gopherscope's viewers and controls to their kernel and their cells.",
		"jupyterlab": content{"extension": true, "_build": content{"load": script, "extension": "./extension"}},
	}, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Join(dir, "static"), 0o777); err != nil {
		return err
	}
	if err := atomicfile.WriteFile(filepath.Join(dir, script), extension); err != nil {
		return err
	}
	return atomicfile.WriteFile(filepath.Join(dir, "package.json"), append(description, '\n'))
}
