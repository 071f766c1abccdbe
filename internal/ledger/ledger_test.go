package ledger

import (
	"errors"
	"os"
	"strings"
	"testing"
)

func TestAnInputIsKnownUnderEveryName(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.MkdirAll("a/b", 0o777), os.WriteFile("a/in", nil, 0o600), os.WriteFile("a/made", nil, 0o600), os.WriteFile("in", nil, 0o600),
		os.Symlink("a/b", "deep"), os.Symlink("a/in", "link"), os.Symlink("a/new", "dangling"), os.Symlink("loop", "loop")); err != nil {
		t.Fatal(err)
	}
	stop := new(Ledger).Guard()
	Read("a/in")
	Wrote("a/made")
	Read("a/made")
	for path, refused := range map[string]bool{"a/in": true, "link": true, "deep/../in": true, "in": false, "a/made": false, "a/new": false} {
		if err := Check(path); refused != (err != nil) || refused && !strings.Contains(err.Error(), "would replace a/in") {
			t.Errorf("%s: %v", path, err)
		}
	}
	if stop(); Check("a/in") != nil {
		t.Error("a stopped guard still refuses")
	}
	for pair, want := range map[[2]string]bool{
		{"a/new", "dangling"}: true, {"a/new", "deep/../new"}: true, {"a/b/x/y", "./deep/x/y/"}: true, {"a/b", "deep"}: true,
		{"new", "deep/../new"}: false, {os.DevNull, os.DevNull}: false, {"", ""}: false, {"loop", "new"}: false,
	} {
		if Same(pair[0], pair[1]) != want {
			t.Errorf("Same(%q) is not %v", pair, want)
		}
	}
}
