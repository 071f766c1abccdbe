package output

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"maps"
)

// Data is gophernotes' type for an output. Being unnamed, it can be used without importing anything.
type Data = struct{ Data, Metadata, Transient Bundle }

// Render returns every form in which v shows itself: as a [Data], an image.Image, or through the methods of
// gophernotes' convention. The result's Data is empty if there is none, and its maps are the caller's own.
func Render(v any) Data {
	d := Data{Bundle{}, Bundle{}, Bundle{}}
	merge := func(other Data) {
		maps.Copy(d.Data, other.Data)
		maps.Copy(d.Metadata, other.Metadata)
		maps.Copy(d.Transient, other.Transient)
	}
	if picture, ok := v.(image.Image); ok {
		size := picture.Bounds().Size()
		d.Data["text/plain"] = fmt.Sprintf("image of %d x %d pixels", size.X, size.Y)
		var encoded bytes.Buffer
		if png.Encode(&encoded, picture) == nil { // an empty picture has only its text
			d.Data["image/png"] = encoded.Bytes()
			d.Metadata["image/png"] = Bundle{"width": size.X, "height": size.Y}
		}
	}
	if r, ok := v.(interface{ HTML() string }); ok {
		d.Data["text/html"] = r.HTML()
	}
	if r, ok := v.(interface{ Markdown() string }); ok {
		d.Data["text/markdown"] = r.Markdown()
	}
	if r, ok := v.(interface{ Latex() string }); ok {
		d.Data["text/latex"] = r.Latex()
	}
	if r, ok := v.(interface{ SVG() string }); ok {
		d.Data["image/svg+xml"] = r.SVG()
	}
	if r, ok := v.(interface{ PNG() []byte }); ok {
		d.Data["image/png"] = r.PNG()
	}
	if r, ok := v.(interface{ JPEG() []byte }); ok {
		d.Data["image/jpeg"] = r.JPEG()
	}
	if r, ok := v.(interface{ PDF() []byte }); ok {
		d.Data["application/pdf"] = r.PDF()
	}
	if r, ok := v.(interface{ JavaScript() string }); ok {
		d.Data["application/javascript"] = r.JavaScript()
	}
	if r, ok := v.(interface{ JSON() map[string]any }); ok {
		d.Data["application/json"] = r.JSON()
	}
	if r, ok := v.(interface{ SimpleRender() Bundle }); ok {
		merge(Data{Data: r.SimpleRender()})
	}
	if r, ok := v.(interface{ Render() Data }); ok {
		merge(r.Render())
	}
	if data, ok := v.(Data); ok {
		merge(data)
	}
	return d
}
