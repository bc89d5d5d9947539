package dbserver

import "syscall"

// childAttributes also ends the server when a test binary panics or times out.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
