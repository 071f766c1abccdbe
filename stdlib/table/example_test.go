package table_test

import (
	"fmt"
	"os"

	"github.com/gopherscope/gopherscope/stdlib/table"
)

func ExampleNew() {
	t := table.New("tissue", "volume (ml)")
	t.Add("lung", 4210.123456)
	t.Add("bone", 2.0/3)
	fmt.Println(t)
	// Output:
	// tissue  volume (ml)
	// lung       4210.123
	// bone          0.667
}

func ExampleRead() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	if err := os.WriteFile(dir+"/tissues.csv", []byte("Mouse at 650 nm;\r\nLabel;MUA (1/mm)\r\n1;0,02\r\n2;0,5\r\n"), 0o600); err != nil {
		panic(err)
	}
	t, err := table.Read(dir + "/tissues.csv")
	if err != nil {
		panic(err)
	}
	labels, _ := t.Ints("label")
	mua, _ := t.Floats("mua")
	fmt.Println(t.Names(), t.Len(), t.Has("g"), labels, mua)
	// Output: [Label MUA (1/mm)] 2 false [1 2] [0.02 0.5]
}

func ExampleWrite() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	t := table.New("frame", "score")
	t.Add("=a, b.png", -0.125)
	if err := table.Write(dir+"/scores.csv", t); err != nil {
		panic(err)
	}
	text, _ := os.ReadFile(dir + "/scores.csv")
	fmt.Print(string(text))
	// Output:
	// frame,score
	// "'=a, b.png",-0.125
}
