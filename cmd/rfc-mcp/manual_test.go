package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rfcmcp/rfc-mcp/internal/config"
)

// manualPages returns the text of each page of the manual and of each file for deployment.
func manualPages(t *testing.T) map[string]string {
	t.Helper()
	pages := map[string]string{}
	for _, pattern := range []string{"README.md", "docs/*.md", "docs/deploy/*"} {
		paths, _ := filepath.Glob(filepath.Join("..", "..", pattern))
		if len(paths) == 0 {
			t.Fatalf("there is no %s", pattern)
		}
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			pages[filepath.Base(path)] = string(text)
		}
	}
	return pages
}

func TestTheManualNamesOnlyCommandsAndFlagsThatExist(t *testing.T) {
	// A command starts a line, or follows a backtick, a prompt, a variable or a word of the shell.
	commands := regexp.MustCompile("(?m)(?:^|`|\\$ |\\$\\(|\\| |&& |-- |=\\S+ |bin/)rfc-mcp ([a-z][^`|&#\n]*)")
	flags := regexp.MustCompile(` --([a-z-]+)`)
	root := rootCommand()
	for name, text := range manualPages(t) {
		for _, found := range commands.FindAllStringSubmatch(text, -1) {
			command, _, err := root.Find(strings.Fields(found[1]))
			if err != nil {
				// A sentence may start with the program's name, too.
				if !strings.HasPrefix(found[0], "rfc-mcp") {
					t.Errorf("%s names the command %s", name, found[1])
				}
				continue
			}
			for _, flag := range flags.FindAllStringSubmatch(found[1], -1) {
				if command.Flag(flag[1]) == nil {
					t.Errorf("%s gives --%s to %s", name, flag[1], command.CommandPath())
				}
			}
		}
	}
}

func isKnownSetting(name string) bool {
	settings, err := config.Load(config.Options{NoFile: true, Environ: []string{config.Prefix + name + "="}})
	complaints := fmt.Sprint(err)
	if err == nil {
		complaints = strings.Join(settings.Warnings, " ")
	}
	return !strings.Contains(complaints, "is not a known setting")
}

func TestTheManualNamesOnlySettingsThatExist(t *testing.T) {
	if isKnownSetting("SHEET_DIR") {
		t.Fatal("a misspelt setting passes")
	}
	settings := regexp.MustCompile(config.Prefix + `(?:DEV_|QAS_|PRD_)?(\w*[A-Z])\b`)
	for name, text := range manualPages(t) {
		for _, found := range settings.FindAllStringSubmatch(text, -1) {
			if !isKnownSetting(found[1]) {
				t.Errorf("%s names the setting %s", name, found[0])
			}
		}
	}
}
