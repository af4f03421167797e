package load_test

import (
	"fmt"
	"hash/crc32"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"

	"github.com/rfcmcp/rfc-mcp/guard"
	"github.com/rfcmcp/rfc-mcp/internal/load"
	"github.com/rfcmcp/rfc-mcp/internal/test/agent"
)

// orderNamed is a sheet of one order that has name as the customer's reference.
func orderNamed(name string) string {
	ref := fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(name)))
	return orderHeadings + strings.Replace(order(ref), ","+ref, ","+name, 1)
}

func TestTextInTheWrongCodePageIsNotPosted(t *testing.T) {
	u := start(t, agent.Options{})
	for name, page := range map[string]*charmap.Charmap{
		"Москва": charmap.Windows1251, "Αθήνα": charmap.Windows1253, "Wałęsa": charmap.Windows1250, "MÃ¼ller": charmap.Windows1252,
	} {
		file, err := page.NewEncoder().String(orderNamed(name))
		check(t, err)
		if page == charmap.Windows1252 {
			file = orderNamed(name) // Excel has opened UTF-8 as Windows-1252, and saved that.
		}
		result := expect(t, u.post(createOrder, file), "1 failed").Mentions("problems", "CSV UTF-8")
		expect(t, u.load("post", createOrder, result.Get("out")), "1 failed")
	}
	for name := range strings.SplitSeq("äöüßÄÖÜ|Crème brûlée|SÃO JOÃO|5 m³h|Þýðing", "|") {
		file, err := charmap.Windows1252.NewEncoder().String(orderNamed(name))
		check(t, err)
		expect(t, u.post(createOrder, file), "1 posted")
	}
}

func TestATextThatTheResultHasCutIsNotPosted(t *testing.T) {
	const function = "STFC_DEEP_STRUCTURE"
	u := start(t, agent.Options{Env: agent.Env{"POLICY_WRITE_ALLOW_PATTERNS": function}})
	file := "REF,IMPORTSTRUCT.STR\nfits," + strings.Repeat("ä", 32767) + "\ncut," + strings.Repeat("x", 32768)
	u.run(t, guard.Local, load.Request{Function: function, Data: []byte(file), Out: "result.xlsx"})
	expect(t, u.load("check", function, "result.xlsx"), "1 valid, 1 failed").Has("problems.0.ref", "cut")
}
