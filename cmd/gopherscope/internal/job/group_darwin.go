package job

import "syscall"

// ownGroup keeps Ctrl-C from reaching a run, which would then get two signals and not write its files.
func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
