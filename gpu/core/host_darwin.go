package core

func wantHugePages([]byte) {}

func untouched([]byte) int { return 0 }
