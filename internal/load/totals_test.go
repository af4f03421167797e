package load_test

import (
	"fmt"
	"testing"

	"github.com/rfcmcp/rfc-mcp/internal/test/agent"
)

const itemHeadings = "REF,ORDER_HEADER_IN.SALES_ORG,ORDER_ITEMS_IN.MATERIAL,ORDER_ITEMS_IN.TARGET_QU,ORDER_ITEMS_IN.TARGET_QTY\n"

func TestARowOfTotalsIsKnownByItsSum(t *testing.T) {
	u := start(t, agent.Options{})
	const items = "A,1000,PUMP,ST,2\nB,1000,VALVE,ST,1.5\nC,1000,OIL,L,10\n"
	for name, c := range map[string]struct {
		rows   string
		totals []int
	}{
		"a label in another language":  {items + "合計,1000,,,13.5\n", []int{5}},
		"every cell filled":            {items + "Z,1000,ALL,ST,13.50\n", []int{5}},
		"a label and two other values": {items + "Total,1000,,ST,13.5\nD,1000,OIL,L,1\n", []int{5}},
		"a total for one unit":         {items + "Razem,1000,,ST,3.5\n", []int{5}},
		"a total on top":               {"Celkem,1000,,,13.5\n" + items, []int{2}},
		"a subtotal with its unit":     {"A,1000,PUMP,ST,2\nA,,VALVE,ST,3\nA,,,ST,5\n", []int{4}},
		"subtotals with their REF":     {"A,1000,PUMP,ST,2\nA,,OIL,L,3\nA,,,,5\nB,1000,PUMP,ST,1\nB,,OIL,L,6\nB,,,,7\n", []int{4, 7}},
	} {
		t.Log(name)
		result := u.post(createOrder, itemHeadings+c.rows).Fails("invalid_argument")
		result.Mentions("error.message", fmt.Sprintf("row %d looks like a row of totals", c.totals[0])).Has("problems.#", fmt.Sprint(len(c.totals)))
	}
}

func TestASumByChanceIsNoTotal(t *testing.T) {
	u := start(t, agent.Options{})
	for _, rows := range []string{
		"A,1000,PUMP,ST,1\nA,,OIL,L,2\nA,,VALVE,ST,3\nA,,HOSE,M,6\n",
		"A,1000,PUMP,ST,1\nB,1000,OIL,L,1\nC,1000,VALVE,ST,2\n",
		"A,1000,PUMP,ST,1\nB,1000,OIL,L,2\nD,1000,HOSE,M,6\nC,1000,VALVE,ST,3\n",
		"A,1000,PUMP,ST,1\nB,1000,OIL,L,2\nC,1000,VALVE,,4\n",
		"A,1000,PUMP,ST,1\nB,1000,OIL,L,2\nC,1000,VALVE,ST,3\n",
		// A further item of a document need not repeat the header.
		"A,1000,PUMP,ST,1\nB,1000,OIL,L,2\nB,,VALVE,ST,3\n",
		"A,1000,PUMP,ST,5\nB,1000,PUMP,ST,5\nB,,PUMP,ST,10\nC,1000,OIL,L,1\n",
	} {
		u.save("sheet.csv", itemHeadings+rows)
		u.load("check", createOrder, "sheet.csv").OK()
	}
}
