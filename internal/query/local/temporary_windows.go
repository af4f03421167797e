package local

import (
	"os"
	"path/filepath"
	"strings"
)

// temporaryBytes returns the size of SQLite's files in the temporary folder, those of other programs too.
func temporaryBytes() (size int64) {
	const prefix = "etilqs_"
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), prefix) {
			continue
		}
		// The listing does not have the current size of an open file.
		if info, err := os.Lstat(filepath.Join(os.TempDir(), entry.Name())); err == nil {
			size += info.Size()
		}
	}
	return size
}
