module github.com/gopherscope/gopherscope

go 1.26.0
