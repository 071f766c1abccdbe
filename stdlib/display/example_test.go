package display_test

import (
	"fmt"
	"image"
	"strings"

	"github.com/gopherscope/gopherscope/stdlib/display"
)

func ExampleDisplay() {
	for _, organ := range []string{"lung", "liver"} {
		if err := display.Display(display.Markdown("**" + organ + "**")); err != nil {
			fmt.Println(err)
		}
	}
	// Output:
}

func ExampleUpdate() {
	for step := range 3 {
		if err := display.Update("step", display.HTML(fmt.Sprint("<b>step</b> ", step))); err != nil {
			fmt.Println(err)
		}
	}
	// Output:
}

func ExampleHTML() {
	fmt.Println(display.HTML("<b>bone</b>").Data[display.MIMETypeHTML])
	// Output: <b>bone</b>
}

func ExampleMarkdown() {
	fmt.Println(display.Markdown("# Results").Data[display.MIMETypeMarkdown])
	// Output: # Results
}

func ExampleSVG() {
	fmt.Println(display.SVG(`<svg><circle r="5"/></svg>`).Data[display.MIMETypeText])
	// Output: image/svg+xml, 26 bytes
}

func ExampleJavaScript() {
	fmt.Println(display.JavaScript(`element.append("hello")`).Data[display.MIMETypeJavaScript])
	// Output: element.append("hello")
}

func ExampleLatex() {
	fmt.Println(display.Latex(`\mu_a`).Data[display.MIMETypeLatex])
	// Output: $\mu_a$
}

func ExampleMath() {
	fmt.Println(display.Math(`$e^{-\mu x}$`).Data[display.MIMETypeLatex])
	// Output: $$e^{-\mu x}$$
}

func ExamplePNG() {
	fmt.Println(display.PNG([]byte("\x89PNG...")).Data[display.MIMETypeText])
	// Output: image/png, 7 bytes
}

func ExampleJPEG() {
	fmt.Println(display.JPEG([]byte("\xff\xd8...")).Data[display.MIMETypeText])
	// Output: image/jpeg, 5 bytes
}

func ExamplePDF() {
	fmt.Println(display.PDF([]byte("%PDF...")).Data[display.MIMETypeText])
	// Output: application/pdf, 7 bytes
}

func ExampleJSON() {
	fmt.Println(display.JSON(map[string]any{"classes": 4}).Data[display.MIMETypeJSON])
	// Output: map[classes:4]
}

func ExampleImage() {
	fmt.Println(display.Image(image.NewGray(image.Rect(0, 0, 64, 48))).Data[display.MIMETypeText])
	// Output: image of 64 x 48 pixels
}

func ExampleFile() {
	fmt.Println(len(display.File(display.MIMETypeMarkdown, "/dev/null").Data))
	// Output: 2
}

func ExampleAuto() {
	fmt.Println(display.Auto([]byte("GIF89a...")).Data[display.MIMETypeText])
	// Output: image/gif, 9 bytes
}

func ExampleAny() {
	fmt.Println(display.Any(display.MIMETypeHTML, strings.NewReader("<hr>")).Data[display.MIMETypeHTML])
	// Output: <hr>
}

func ExampleMakeData() {
	fmt.Println(display.MakeData("text/csv", "a,b").Data)
	// Output: map[text/csv:a,b text/plain:a,b]
}

func ExampleMakeData3() {
	fmt.Println(display.MakeData3(display.MIMETypeHTML, "bone", "<b>bone</b>").Data)
	// Output: map[text/html:<b>bone</b> text/plain:bone]
}

func ExampleMIME() {
	d := display.MIME(display.MIMEMap{display.MIMETypeJSON: []int{1, 2}}, display.MIMEMap{"expanded": true})
	fmt.Println(d.Data, d.Metadata)
	// Output: map[application/json:[1 2]] map[expanded:true]
}
