package load_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rfcmcp/rfc-mcp/internal/sandbox"
	"github.com/rfcmcp/rfc-mcp/internal/test/agent"
)

func TestATransportInTheMiddleOfALoadStopsItAtThatDocument(t *testing.T) {
	u := start(t, agent.Options{})
	u.SAP.Inject(sandbox.Fault{Function: commit, Skip: 5, After: func(*sandbox.Call) error {
		u.SAP.SwapFields("BAPISCUNEW", "STREET", "CITY")
		return nil
	}})
	text := strings.TrimSpace(customerHeadings) + ",CUSTOMER_DATA.STREET\n"
	for i := range 10 {
		text += fmt.Sprintf("Customer %d,Bonn,DE,Moved Street\n", i)
	}
	u.post(createCustomer, text).Has("state", "stopped").Has("counts.posted", "6").Mentions("hints.0", "has changed in SAP")
	if n := u.Count("SCUSTOM", sandbox.Record{"STREET": "Moved Street", "CITY": "Bonn"}); n != 6 {
		t.Errorf("%d customers have the right address", n)
	}
	if n := u.Count("SCUSTOM", sandbox.Record{"STREET": "Bonn"}); n != 0 {
		t.Errorf("%d customers have their city as their street", n)
	}
}

func TestALoadReadsMessagesAndNumbersFromOptionalTables(t *testing.T) {
	const function = "BAPI_THING_CREATE"
	u := start(t, agent.Options{})
	u.SAP.Dictionary.Structure("ZCREATED", "Created", "DOC_NUMBER CHAR10")
	u.SAP.Define(sandbox.Function{
		Name: function, Interface: "I NAME CHAR10\nT CREATED? ZCREATED\nT RETURN? BAPIRET2",
		Run: func(c *sandbox.Call) error {
			if c.Text("NAME") == "BAD" {
				c.Append("RETURN", sandbox.Record{"TYPE": "E", "MESSAGE": "The name is bad"})
			} else {
				c.Append("CREATED", sandbox.Record{"DOC_NUMBER": "0000004242"})
			}
			return nil
		},
	})
	// A function that we do not know may have committed before its error.
	rows := resultRows(t, u.read(expect(t, u.post(function, "NAME\nGOOD\nBAD\n"), "1 posted, 1 unknown").Get("out")))
	if rows[0]["LOAD_DOCUMENT"] != "0000004242" || !strings.Contains(rows[1]["LOAD_MESSAGE"], "The name is bad") {
		t.Errorf("the result is %v", rows)
	}
}
