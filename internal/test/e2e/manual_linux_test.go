package e2e_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rfcmcp/rfc-mcp/internal/test/agent"
	"github.com/rfcmcp/rfc-mcp/internal/test/testkit"
)

var (
	consoleBlock = regexp.MustCompile("(?ms)^```console\n(.*?)^```")
	// shownCommand is a command of a console block, with the lines of its output.
	shownCommand = regexp.MustCompile(`(?m)^\$ (rfc-mcp .*--demo.*)\n((?:[^$\n].*\n|\n)*)`)
	// changingLine has a part that the page leaves out, or a flight's date, which moves with the calendar.
	changingLine = regexp.MustCompile(`…|^\d{4}-\d\d-\d\d,|^next_cursor`)
	orderSheet   = regexp.MustCompile("(?s)```text\n(REF;.*?)```")
)

func TestTheManualShowsWhatTheDemoPrints(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"getting-started", "functions", "tables", "loads", "policy"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			page, err := os.ReadFile(filepath.Join(testkit.Root(), "docs", name+".md"))
			succeed(t, err)
			var examples [][]string
			for _, block := range consoleBlock.FindAllStringSubmatch(string(page), -1) {
				examples = append(examples, shownCommand.FindAllStringSubmatch(block[1], -1)...)
			}
			if len(examples) == 0 {
				t.Fatal("the page has no example on the demo")
			}

			user := agent.Command(t, nil, "--demo")
			if sheet := orderSheet.FindSubmatch(page); sheet != nil {
				succeed(t, os.WriteFile(filepath.Join(user.Dir, "orders.csv"), sheet[1], 0o600))
			}
			for _, example := range examples {
				shell := exec.Command("sh", "-c", `"$0"`+strings.TrimPrefix(example[1], "rfc-mcp"), user.Path)
				shell.Dir, shell.Env = user.Dir, user.Env
				printed, err := shell.CombinedOutput()
				// An example that is meant to fail shows why.
				if err != nil && example[2] == "" {
					t.Errorf("%s: %v\n%s", example[1], err, printed)
				}
				for line := range strings.Lines(example[2]) {
					if !changingLine.MatchString(line) && !strings.Contains(string(printed), line) {
						t.Errorf("%s does not print %q, but\n%s", example[1], line, printed)
					}
				}
			}
		})
	}
}
