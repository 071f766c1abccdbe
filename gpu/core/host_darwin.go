package core

func wantHugePages([]byte) {}
