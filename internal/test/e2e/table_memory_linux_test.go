package e2e_test

import (
	"bufio"
	"strings"
	"testing"

	"github.com/rfcmcp/rfc-mcp/internal/test/agent"
	"github.com/rfcmcp/rfc-mcp/internal/test/testkit"
)

// The peak is taken twice in one run, while the command waits for its pipe to be read.
// Holding the rows in between would take more than 100 MiB.
func TestTableAllTakesNoMoreMemoryForMoreRows(t *testing.T) {
	t.Parallel()
	const rows, early, late = 200_000, 50_000, 185_000
	const mostMiB, mostGrowthMiB = 150, 50
	for release, formats := range map[string][]string{"758": tableFormats, "740": {"--csv"}} {
		_, env := sandboxWithRows(t, release, rows)
		for _, format := range formats {
			command := agent.Command(t, env, "table", "ZLARGE", "--all", format)
			stdout, _ := command.StdoutPipe()
			if err := command.Start(); err != nil {
				t.Fatal(err)
			}
			seen, peaks := 0, map[int]int{}
			for out := bufio.NewReader(stdout); ; {
				text, err := out.ReadString('w')
				if err != nil {
					break
				}
				if !strings.HasSuffix(text, "Row") {
					continue
				}
				if seen++; seen == early || seen == late {
					peaks[seen] = testkit.Memory(t, command.Process.Pid, "VmHWM") >> 20
				}
			}
			t.Logf("%s %s: the peaks in MiB are %v", release, format, peaks)
			if err := command.Wait(); err != nil || seen != rows || peaks[late] > min(mostMiB, peaks[early]+mostGrowthMiB) {
				t.Errorf("%s %s: %v after %d rows, with peaks of %v MiB", release, format, err, seen, peaks)
			}
		}
	}
}
