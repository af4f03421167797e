package main

import (
	"os"
	"strings"
	"testing"

	"github.com/rfcmcp/rfc-mcp/internal/config"
)

// TestMain hides the developer's own settings. These tests run commands in this process
// and type wrong passwords, which must never reach a real system.
func TestMain(m *testing.M) {
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); strings.HasPrefix(strings.ToUpper(name), config.Prefix) {
			_ = os.Unsetenv(name) // It fails only for a name that cannot be set.
		}
	}
	m.Run()
}
