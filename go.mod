module github.com/gopherscope/gopherscope

go 1.26.0

require (
	codeberg.org/go-fonts/dejavu v0.4.0
	codeberg.org/go-fonts/liberation v0.5.0
	github.com/chromedp/cdproto v0.162.1
	github.com/chromedp/chromedp v0.24.8
	github.com/ebitengine/purego v0.11.3
	github.com/go-zeromq/zmq4 v0.17.0
	github.com/goplus/ixgo v1.2.8
	github.com/goplus/reflectx v1.8.4
	github.com/hashicorp/golang-lru/v2 v2.0.7
	github.com/klauspost/compress v1.21.0
	github.com/microcosm-cc/bluemonday v1.0.27
	github.com/mmcloughlin/avo v0.6.0
	github.com/pierrec/lz4/v4 v4.2.0
	github.com/spf13/pflag v1.1.0
	github.com/traefik/yaegi v0.16.3
	github.com/ulikunitz/xz v0.5.18
	github.com/visualfc/gid v0.3.6
	github.com/yuin/goldmark v1.8.8
	golang.org/x/crypto v0.59.0
	golang.org/x/image v0.48.0
	golang.org/x/mod v0.43.0
	golang.org/x/net v0.63.0
	golang.org/x/sys v0.51.0
	golang.org/x/term v0.48.0
	golang.org/x/text v0.44.0
	golang.org/x/tools v0.52.0
	gonum.org/v1/gonum v0.18.0
	gonum.org/v1/plot v0.17.0
	gorgonia.org/cu v0.9.6
)

require (
	codeberg.org/go-latex/latex v0.2.0 // indirect
	codeberg.org/go-pdf/fpdf v0.11.1 // indirect
	git.sr.ht/~sbinet/gg v0.7.0 // indirect
	github.com/ajstarks/svgo v0.0.0-20211024235047-1546f124cd8b // indirect
	github.com/aymerick/douceur v0.2.0 // indirect
	github.com/go-json-experiment/json v0.0.0-20260213210345-44df1a37e875 // indirect
	github.com/go-zeromq/goczmq/v4 v4.2.2 // indirect
	github.com/golang/freetype v0.0.0-20170609003504-e2365dfdc4a0 // indirect
	github.com/google/uuid v1.1.1 // indirect
	github.com/gorilla/css v1.0.1 // indirect
	github.com/pkg/errors v0.9.1 // indirect
	github.com/visualfc/funcval v0.1.5 // indirect
	github.com/visualfc/xtype v0.3.3 // indirect
	golang.org/x/sync v0.25.0 // indirect
)
