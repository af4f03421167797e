package finance

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rfcmcp/rfc-mcp/internal/sandbox/basis"
	"github.com/rfcmcp/rfc-mcp/internal/sandbox/kernel"
)

var (
	documentHeader = basis.Mapping{
		"COMP_CODE": "BUKRS", "DOC_TYPE": "BLART", "DOC_DATE": "BLDAT", "PSTNG_DATE": "BUDAT",
		"USERNAME": "USNAM", "REF_DOC_NO": "XBLNR", "HEADER_TXT": "BKTXT",
	}
	ledgerItem = basis.Mapping{"GL_ACCOUNT": "HKONT", "ITEM_TEXT": "SGTXT", "COSTCENTER": "KOSTL"}
)

func installAccounting(s *kernel.System) {
	d := s.Dictionary
	d.Group("ACC9", "BAPIs for accounting documents")
	d.Element("BUKRS", "CHAR4 | Company code")
	d.Element("BELNR_D", "CHAR10 exit=ALPHA | Accounting document number")
	d.Element("GJAHR", "NUMC4 | Fiscal year")
	s.Table(kernel.Table{Name: "BKPF", Text: "Accounting documents: headers", Fields: `
		MANDT MANDT key
		BUKRS BUKRS key
		BELNR BELNR_D key
		GJAHR GJAHR key
		BLART CHAR2        | Document type
		BLDAT DATS         | Document date
		BUDAT DATS         | Posting date
		USNAM CHAR12       | User
		XBLNR CHAR16       | Reference document
		BKTXT CHAR25 lower | Header text
		WAERS WAERS
		AWTYP CHAR5        | Type of the source document
		AWKEY CHAR20       | Key of the source document`})
	s.Table(kernel.Table{Name: "BSEG", Text: "Accounting documents: items", Fields: `
		MANDT MANDT key
		BUKRS BKPF-BUKRS key
		BELNR BKPF-BELNR key
		GJAHR BKPF-GJAHR key
		BUZEI NUMC3 key    | Item number
		SHKZG CHAR1        | S for debit, H for credit
		WRBTR CURR23.2 ref=BKPF-WAERS | Amount in the document's currency
		SGTXT CHAR50 lower | Item text
		KOSTL CHAR10 exit=ALPHA | Cost centre
		HKONT CHAR10 exit=ALPHA | General ledger account`})
	d.Excerpt("BAPIACHE09", "Header of an accounting document", `
		OBJ_TYPE   BKPF-AWTYP
		OBJ_KEY    BKPF-AWKEY
		OBJ_SYS    BAPIRET2-SYSTEM | Logical system of the source document
		USERNAME   BKPF-USNAM
		HEADER_TXT BKPF-BKTXT
		COMP_CODE  BKPF-BUKRS
		DOC_DATE   BKPF-BLDAT
		PSTNG_DATE BKPF-BUDAT
		DOC_TYPE   BKPF-BLART
		REF_DOC_NO BKPF-XBLNR`)
	d.Excerpt("BAPIACGL09", "General ledger item", `
		ITEMNO_ACC NUMC10 | Item number
		GL_ACCOUNT BSEG-HKONT
		ITEM_TEXT  BSEG-SGTXT
		COSTCENTER BSEG-KOSTL`)
	d.Excerpt("BAPIACCR09", "Amount of an item", `
		ITEMNO_ACC NUMC10  | Item number
		CURRENCY   WAERS
		AMT_DOCCUR DEC23.4 dom=BAPICURR1 | Amount in the document's currency; a credit is negative`)
	s.Messages("RW", `
		605 Document &1 &2 &3 has been posted
		614 The check of the document found no errors`)
	define := func(name, method, text, exports string, run kernel.Behaviour) {
		s.Define(kernel.Function{
			Name: name, Group: "ACC9", Text: text, Run: run,
			Method: "AcctngDocument." + method, Object: "BUS6035 | Accounting document", Component: "AC-INT",
			Interface: "I DOCUMENTHEADER? BAPIACHE09" + exports + `
				T ACCOUNTGL?      BAPIACGL09
				T CURRENCYAMOUNT? BAPIACCR09
				T RETURN?         BAPIRET2`,
		})
	}
	define("BAPI_ACC_DOCUMENT_POST", "Post", "Post an accounting document", `
		E OBJ_TYPE BAPIACHE09-OBJ_TYPE
		E OBJ_KEY  BAPIACHE09-OBJ_KEY
		E OBJ_SYS  BAPIACHE09-OBJ_SYS`, postDocument)
	define("BAPI_ACC_DOCUMENT_CHECK", "Check", "Check an accounting document without posting it", "", func(c *kernel.Call) error {
		c.Return(c.Message("S", "RW", "614"))
		return nil
	})
}

func postDocument(c *kernel.Call) error {
	header := documentHeader.Row(c.Struct("DOCUMENTHEADER"))
	header["BELNR"], header["GJAHR"] = c.NextNumber("RF_BELEG", 100000001, 10), yearOf(header["BUDAT"])
	header["AWTYP"], header["AWKEY"] = "BKPFF", header["BELNR"]+header["BUKRS"]+header["GJAHR"]
	accounts := c.Rows("ACCOUNTGL")
	for i, amount := range c.Rows("CURRENCYAMOUNT") {
		item := kernel.Record{}
		if at := slices.IndexFunc(accounts, func(a kernel.Record) bool { return a["ITEMNO_ACC"] == amount["ITEMNO_ACC"] }); at >= 0 {
			item = ledgerItem.Row(accounts[at])
		}
		item["BUKRS"], item["BELNR"], item["GJAHR"] = header["BUKRS"], header["BELNR"], header["GJAHR"]
		item["BUZEI"], item["SHKZG"] = strconv.Itoa(i+1), "S"
		size, credit := strings.CutPrefix(amount["AMT_DOCCUR"], "-")
		if credit {
			item["SHKZG"] = "H"
		}
		item["WRBTR"], header["WAERS"] = basis.StoredAmount(c, size, amount["CURRENCY"]), amount["CURRENCY"]
		c.ModifyInUpdateTask("BSEG", item)
	}
	c.ModifyInUpdateTask("BKPF", header)
	system := c.System.LogicalSystem(c.Client)
	c.SetText("OBJ_TYPE", header["AWTYP"])
	c.SetText("OBJ_KEY", header["AWKEY"])
	c.SetText("OBJ_SYS", system)
	c.Return(c.Message("S", "RW", "605", header["AWTYP"], header["AWKEY"], system))
	return nil
}
