//go:build unix

package local

import (
	"os"
	"strconv"
	"syscall"
)

// temporaryBytes returns the size of the open files of this process that have no name.
// SQLite removes the name of a temporary file as soon as it has opened it.
func temporaryBytes() (size int64) {
	folder, err := os.Open("/dev/fd")
	if err != nil {
		return 0 // Only the time limit is left.
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(-1)
	for _, name := range names {
		var file syscall.Stat_t
		descriptor, err := strconv.Atoi(name)
		if err != nil || syscall.Fstat(descriptor, &file) != nil {
			continue
		}
		if file.Mode&syscall.S_IFMT == syscall.S_IFREG && file.Nlink == 0 {
			size += file.Size
		}
	}
	return size
}
