package tools_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/rfcmcp/rfc-mcp/internal/sandbox"
	"github.com/rfcmcp/rfc-mcp/internal/test/agent"
	"github.com/rfcmcp/rfc-mcp/internal/test/testkit"
	"github.com/rfcmcp/rfc-mcp/rfc"
)

const (
	createEquipment = "BAPI_EQUI_CREATE"
	orderStatus     = "BAPI_SALESORDER_GETSTATUS"
	takeAmounts     = "BAPI_AMOUNTS_GETLIST"
)

func equipment(value, currency any) agent.Args {
	return agent.Args{"DATA_GENERAL": agent.Args{"ACQUISVAL": value, "CURRENCY": currency}, "DATA_SPECIFIC": agent.Args{}}
}

func withAmounts(call agent.Args, form string) agent.Args {
	call["amounts"] = form
	return call
}

// amountsSystem has a function with amounts of every shape, which returns its
// tables as they came. sent is what it last received.
type amountsSystem struct {
	*agent.Agent
	sent map[string]string
}

func newAmountsSystem(t *testing.T, o agent.Options) *amountsSystem {
	s := &amountsSystem{Agent: agent.Start(t, o)}
	d := s.SAP.Dictionary
	d.Element("ZAMOUNT", "CURR9.2 | Amount")
	d.Structure("ZPRICE", "", `
		PRICE    CURR9.2 ref=ZPRICE-CURRENCY
		CURRENCY CUKY
		CURR_ISO CHAR3
		RATE     CURR9.3 ref=ZPRICE-RATE_CUR
		RATE_CUR CUKY
		HOME     CURR9.2 ref=T001-WAERS
		BAPI     DEC23.4`)
	d.Structure("ZPART", "", "COST CURR9.2 ref=ZORDER-WAERS")
	d.TableType("ZPARTS", "ZPART", "")
	d.Structure("ZORDER", "", "WAERS CUKY\nPARTS ZPARTS")
	d.Structure("ZFEE", "", "FEE CURR9.2 ref=BKPF-WAERS")
	s.SAP.Define(sandbox.Function{
		Name:      takeAmounts,
		Interface: "C TOTAL? ZAMOUNT\nC WAERS? WAERS\nC HEAD? ZORDER\nT PRICES? ZPRICE\nT ORDERS? ZORDER\nT PARTS? ZPART\nT FEES? ZFEE",
		Run:       s.record,
	})
	return s
}

func (s *amountsSystem) record(c *sandbox.Call) error {
	s.sent = map[string]string{}
	for i := range c.Function.Parameters {
		p := &c.Function.Parameters[i]
		if p.Kind.Nested() {
			s.sent[p.Name] = string(p.AppendJSON(nil, rfc.Value{Table: c.Table(p.Name)}, rfc.Full))
		} else {
			s.sent[p.Name] = c.Text(p.Name)
		}
	}
	return nil
}

func (s *amountsSystem) call(function, form, parameters string, more agent.Args) agent.Result {
	s.T.Helper()
	s.sent = nil
	args := withAmounts(step(function, parameters), form)
	maps.Copy(args, more)
	return s.Call("call_rfc_function", args)
}

// wantSent takes pairs of a path and a value.
func (s *amountsSystem) wantSent(pairs ...string) {
	s.T.Helper()
	for i := 0; i < len(pairs); i += 2 {
		parameter, path, isNested := strings.Cut(pairs[i], ".")
		got := s.sent[parameter]
		if isNested {
			got = agent.Parse(s.T, got).Get(path)
		}
		if got != pairs[i+1] {
			s.T.Errorf("SAP got %q in %s, want %q", got, pairs[i], pairs[i+1])
		}
	}
}

func TestYenArePostedOnlyOnceTheirFormIsStated(t *testing.T) {
	t.Parallel()
	a := agent.Start(t, agent.Options{})
	yen := func() agent.Args { return step(createEquipment, equipment(150000, "JPY")) }
	callWrite(a, "", createEquipment, equipment(150000, "JPY")).Fails("invalid_argument").
		Mentions("error.message", "DATA_GENERAL.ACQUISVAL", `amounts="real" if you mean 150000 JPY`, "15000000 JPY")
	runTx(a, "", step(createCustomer, agent.Customer("First")), yen()).Fails("invalid_argument").Mentions("error.message", "calls[1]", `amounts="real"`)
	a.Call("run_rfc_transaction", agent.Args{"calls": []agent.Args{yen()}, "dry_run": true}).Fails("invalid_argument")
	wantCount(a, "calls", a.SAP.Stats().Calls[createEquipment]+a.SAP.Stats().Calls[createCustomer], 0)

	a.Call("run_rfc_transaction", agent.Args{"calls": []agent.Args{yen()}, "dry_run": true, "amounts": "real"}).OK().Has("results.0.adjusted.0.to", "1500.00")
	runTx(a, "key", withAmounts(yen(), "real")).OK().Has("results.0.result.DATA_GENERAL_EXP.ACQUISVAL", "150000").
		Has("results.0.adjusted", `[{"path":"DATA_GENERAL.ACQUISVAL","from":"150000","to":"1500.00","reason":"real amount in JPY"}]`)
	runTx(a, "key", withAmounts(yen(), "stored")).Fails("conflict")
	runTx(a, "", withAmounts(yen(), "stored")).OK().Has("results.0.result.DATA_GENERAL_EXP.ACQUISVAL", "150000.00").Has("results.0.adjusted", "")
	runTx(a, "", step(createEquipment, equipment("12.5", "EUR"))).OK().Has("results.0.adjusted", "").Has("results.0.hints", "")
	for _, stored := range []string{"1500.00", "150000.00", "12.50"} {
		wantCount(a, stored, a.Count("EQUI", sandbox.Record{"ANSWT": stored}), 1)
	}
}

func TestRealAmountsAreConvertedExactly(t *testing.T) {
	t.Parallel()
	s := newAmountsSystem(t, agent.Options{})
	for _, c := range []struct {
		name, parameters string
		want             []string
	}{
		{"each row has its own currency",
			`{"PRICES":[{"PRICE":"1.5","CURRENCY":"EUR"},{"PRICE":"-7","CURRENCY":"JPY"},{"PRICE":"1.234","CURRENCY":"KWD"},{"PRICE":0}]}`,
			[]string{"PRICES.0.PRICE", "1.50", "PRICES.1.PRICE", "-0.07", "PRICES.2.PRICE", "12.34", "PRICES.3.PRICE", "0.00"}},
		{"columns and rows", `{"PRICES":{"columns":["PRICE","CURRENCY"],"rows":[[5,"KRW"]]}}`, []string{"PRICES.0.PRICE", "0.05"}},
		{"an ISO code", `{"PRICES":[{"PRICE":100,"CURR_ISO":"JPY"}]}`, []string{"PRICES.0.PRICE", "1.00"}},
		{"more digits than the field has before its point", `{"PRICES":[{"PRICE":999999999,"CURRENCY":"JPY"}]}`, []string{"PRICES.0.PRICE", "9999999.99"}},
		{"a field with three decimals", `{"PRICES":[{"RATE":1500,"RATE_CUR":"JPY"},{"RATE":"1.5","RATE_CUR":"KWD"},{"RATE":15,"RATE_CUR":"EUR"}]}`,
			[]string{"PRICES.0.RATE", "1.500", "PRICES.1.RATE", "1.500", "PRICES.2.RATE", "1.500"}},
		{"a BAPI's own amount", `{"PRICES":[{"BAPI":1500,"CURRENCY":"JPY"}]}`, []string{"PRICES.0.BAPI", "1500.0000"}},
		{"scalars", `{"TOTAL":"0.125","WAERS":"BHD"}`, []string{"TOTAL", "1.25"}},
		{"nested rows", `{"ORDERS":[{"WAERS":"JPY","PARTS":[{"COST":100}]},{"WAERS":"KWD","PARTS":[{"COST":"0.001"}]}]}`,
			[]string{"ORDERS.0.PARTS.0.COST", "1.00", "ORDERS.1.PARTS.0.COST", "0.01"}},
		{"a reference to another parameter", `{"HEAD":{"WAERS":"JPY"},"WAERS":"EUR","PARTS":[{"COST":100}]}`, []string{"PARTS.0.COST", "1.00"}},
		{"a reference to a table outside the interface", `{"WAERS":"JPY","FEES":[{"FEE":100}]}`, []string{"FEES.0.FEE", "1.00"}},
	} {
		t.Log(c.name)
		s.call(takeAmounts, "real", c.parameters, nil).OK()
		s.wantSent(c.want...)
		if c.name != "a BAPI's own amount" {
			s.call(takeAmounts, "", c.parameters, nil).Fails("invalid_argument").Mentions("error.message", `amounts="real"`)
		}
	}
}

func TestAmountsWhoseMeaningIsInDoubtAreRefused(t *testing.T) {
	t.Parallel()
	s := newAmountsSystem(t, agent.Options{})
	for parameters, want := range map[string]string{
		`{"PRICES":[{"PRICE":"1.5","CURRENCY":"JPY"}]}`:              "9 digits before the point and 0 decimals",
		`{"PRICES":[{"PRICE":1000000,"CURRENCY":"KWD"}]}`:            "6 digits before the point and 3 decimals",
		`{"PRICES":[{"PRICE":"1.234","CURRENCY":"EUR"}]}`:            "has 3 decimals",
		`{"PRICES":[{"PRICE":5}]}`:                                   "CURRENCY is blank",
		`{"PRICES":[{"PRICE":5,"CURRENCY":"JPY"},{"PRICE":5}]}`:      "PRICES[1].PRICE",
		`{"PRICES":[{"PRICE":5,"CURRENCY":"EUR","CURR_ISO":"JPY"}]}`: "both as EUR and as JPY",
		`{"PRICES":[{"PRICE":5,"CURR_ISO":"XXX"}]}`:                  "TCURC",
		`{"PRICES":[{"HOME":5,"CURRENCY":"JPY"}]}`:                   "its currency is not in the call",
		`{"PRICES":[{"HOME":5,"CURRENCY":"EUR"}]}`:                   "its currency is not in the call",
		`{"PRICES":[{"PRICE":100,"CURRENCY":"jpy"}]}`:                "upper case, as JPY",
		`{"PRICES":[{"PRICE":100,"CURR_ISO":"Jpy"}]}`:                "upper case, as JPY",
		`{"TOTAL":5}`: "names no currency",
		`{"WAERS":"EUR","HEAD":{"WAERS":"JPY"},"FEES":[{"FEE":5}]}`:    "in EUR or in JPY",
		`{"PRICES":[{"PRICE":"1.234","CURRENCY":"KWD","BAPI":"abc"}]}`: "not a number",
	} {
		s.call(takeAmounts, "real", parameters, nil).Fails("invalid_argument").Mentions("error.message", want)
		s.call(takeAmounts, "", parameters, nil).Fails("invalid_argument")
	}
	s.call(takeAmounts, "stored", `{"PRICES":[{"PRICE":"1.234","CURRENCY":"KWD"}]}`, nil).Fails("invalid_argument")
	wantCount(s.Agent, "calls", s.SAP.Stats().Calls[takeAmounts], 0)

	s.call(takeAmounts, "stored", `{"TOTAL":5}`, nil).OK().Has("hints", "")
	s.wantSent("TOTAL", "5.00")
	s.call(takeAmounts, "", `{"WAERS":"EUR","TOTAL":5,"PRICES":[{"PRICE":6},{"CURRENCY":"USD"}],"FEES":[{"FEE":7}]}`, nil).OK().Has("hints", "")
	s.wantSent("TOTAL", "5.00", "PRICES.0.PRICE", "6.00", "FEES.0.FEE", "7.00")
}

func TestOutputsAreRealAmounts(t *testing.T) {
	t.Parallel()
	a := agent.Start(t, agent.Options{})
	status := func(order string, more agent.Args) agent.Result {
		args := step(orderStatus, agent.Args{"SALESDOCUMENT": order})
		args["outputs"] = []string{"STATUSINFO.NET_VALUE"}
		maps.Copy(args, more)
		return a.Call("call_rfc_function", args).OK().Has("result.STATUSINFO.columns", `["NET_VALUE"]`).Has("hints", "")
	}
	inTable := a.Call("read_table", agent.Args{"table": "VBAP", "fields": []string{"NETWR"}, "where": []agent.Args{{"field": "VBELN", "op": "=", "value": "5003"}}}).OK().Get("rows.0.0")
	status("5003", nil).Has("result.STATUSINFO.rows.0.0", inTable)
	status("5003", agent.Args{"amounts": "stored"}).Has("result.STATUSINFO.rows.0.0", inTable[:len(inTable)-2]+"."+inTable[len(inTable)-2:])

	before := a.SAP.Stats().Calls
	status("5001", nil)
	after := a.SAP.Stats().Calls
	if after[orderStatus]--; !maps.Equal(before, after) {
		t.Errorf("a warm call made look-ups: %v, then %v", before, after)
	}
	// A BAPI's own amount fields are real ones already.
	flights := agent.Args{"function_name": "BAPI_FLIGHT_GETLIST", "parameters": agent.Args{"AIRLINE": "JL"}}
	asReal := a.Call("call_rfc_function", flights).OK().Mentions("result", "JPY").Has("hints", "")
	a.Call("call_rfc_function", withAmounts(flights, "stored")).Has("result", asReal.Get("result"))
}

func TestOutputsSayWhereTheyAreNotPlainlyReal(t *testing.T) {
	t.Parallel()
	s := newAmountsSystem(t, agent.Options{Env: agent.Env{"RESULT_MAX_TABLE_ROWS": "4"}})
	const yen = `{"PRICES":[{"PRICE":100,"CURRENCY":"JPY"}]}`
	s.call(takeAmounts, "real", yen, nil).OK().Has("result.PRICES", "")
	s.call(takeAmounts, "real", yen, agent.Args{"format": "full"}).OK().Has("result.PRICES.0.PRICE", "100")

	s.SAP.SetBehaviour(takeAmounts, func(c *sandbox.Call) error {
		c.SetText("WAERS", "JPY")
		c.SetText("TOTAL", "3.00")
		c.Append("PRICES", sandbox.Record{"PRICE": "1.00", "CURRENCY": "JPY", "HOME": "2.00"})
		c.Append("PRICES", sandbox.Record{"PRICE": "4.00"})
		return nil
	})
	s.call(takeAmounts, "", "{}", agent.Args{"outputs": []string{"PRICES.PRICE", "PRICES.HOME"}}).OK().
		Has("result.PRICES.rows", `[["100","2.00"],["4.00","0.00"]]`).Mentions("hints", "PRICES.HOME is shown as stored", "PRICES.PRICE is shown as stored")
	s.call(takeAmounts, "", "{}", agent.Args{"outputs": []string{"TOTAL"}}).OK().
		Has("result", `{"TOTAL":"300"}`).Has("hints.#", "1").Mentions("hints", "TOTAL", "real amounts in JPY")

	id := s.call(takeAmounts, "", `{"PRICES":[{},{},{}]}`, nil).Fails("result_too_large").Get("result_id")
	s.Call("fetch_result", agent.Args{"result_id": id, "parameter": "PRICES", "columns": []string{"PRICE"}, "offset": 3}).OK().Has("rows.0.0", "100").
		Mentions("hints", "PRICES.PRICE is shown as stored")
	s.Call("fetch_result", agent.Args{"result_id": id, "parameter": "PRICES", "columns": []string{"HOME", "CURRENCY"}, "save_as": "prices.csv"}).OK().
		Has("columns", `["HOME_MAY_BE_AS_STORED","CURRENCY"]`).Mentions("hints", "PRICES.HOME is shown as stored")
}

func TestAnAmountThatIsPassedOnKeepsItsMeaning(t *testing.T) {
	t.Parallel()
	s := newAmountsSystem(t, agent.Options{})
	from := func(path string) agent.Args { return agent.Args{"from_call": "0." + path} }
	value, currency := from("DATA_GENERAL_EXP.ACQUISVAL"), from("DATA_GENERAL_EXP.CURRENCY")
	for first, given := range map[string]string{"real": "150000", "stored": "1500"} {
		for _, second := range []string{"", "real", "stored"} {
			source := withAmounts(step(createEquipment, equipment(given, "JPY")), first)
			runTx(s.Agent, first+second, source,
				withAmounts(step(createEquipment, agent.Args{"DATA_GENERAL": from("DATA_GENERAL_EXP"), "DATA_SPECIFIC": agent.Args{}}), second),
				withAmounts(step(takeAmounts, agent.Args{"PRICES": []agent.Args{
					{"PRICE": value, "CURRENCY": currency, "BAPI": value, "RATE": value, "RATE_CUR": currency},
				}}), second)).OK()
			s.wantSent("PRICES.0.PRICE", "1500.00", "PRICES.0.BAPI", "150000.0000", "PRICES.0.RATE", "150.000")
		}
	}
	wantCount(s.Agent, "equipment", s.Count("EQUI", sandbox.Record{"ANSWT": "1500.00"}), 12)

	// A BAPI's real amount goes into a CURR field.
	prices := step(takeAmounts, agent.Args{"PRICES": []agent.Args{{"BAPI": 700, "CURRENCY": "JPY"}}})
	runTx(s.Agent, "", prices, step(createEquipment, equipment(from("PRICES[0].BAPI"), "JPY"))).OK()
	// Only the currency comes from an earlier call.
	late := func() agent.Args { return step(createEquipment, equipment(800, from("PRICES[0].CURRENCY"))) }
	runTx(s.Agent, "", prices, late()).Fails("invalid_argument").Has("state", "rolled_back")
	runTx(s.Agent, "late", prices, withAmounts(late(), "real")).OK()
	// The currency of the source is not known.
	unknown := withAmounts(step(takeAmounts, agent.Args{"TOTAL": 9}), "stored")
	runTx(s.Agent, "", unknown, withAmounts(step(createEquipment, equipment(from("TOTAL"), "JPY")), "real")).Fails("invalid_argument")
	runTx(s.Agent, "unchanged", unknown, withAmounts(step(createEquipment, equipment(from("TOTAL"), "JPY")), "stored")).OK()
	for _, stored := range []string{"7.00", "8.00", "9.00"} {
		wantCount(s.Agent, stored, s.Count("EQUI", sandbox.Record{"ANSWT": stored}), 1)
	}
}

func TestABatchLooksUpAmountsBeforeItsFirstCall(t *testing.T) {
	t.Parallel()
	a := agent.Start(t, agent.Options{})
	runTx(a, "", step(createCustomer, agent.Customer("First")), step(orderStatus, agent.Args{"SALESDOCUMENT": "0000005003"}),
		step(createEquipment, equipment(agent.Args{"from_call": "1.STATUSINFO[0].NET_VALUE"}, "JPY"))).OK()
	started := false
	for _, call := range a.SAP.Received() {
		started = started || call.Function == createCustomer
		if started && (call.Function == "DDIF_FIELDINFO_GET" || call.Function == "RFC_READ_TABLE") {
			t.Errorf("%s %s ran while the batch held locks", call.Function, call.Table)
		}
	}
}

func TestAFailedLookUpLetsNoWrongAmountThrough(t *testing.T) {
	t.Parallel()
	const yen, euros = `{"PRICES":[{"PRICE":100,"CURRENCY":"JPY"}]}`, `{"PRICES":[{"PRICE":100,"CURRENCY":"EUR"}]}`
	for _, c := range []struct {
		name, code string
		takesEuros bool
		fail       func(*sandbox.System)
	}{
		{"TCURX is denied", "invalid_argument", true, func(sap *sandbox.System) { sap.DenyTable("TCURX") }},
		{"the link breaks", "unavailable", true, func(sap *sandbox.System) {
			sap.Inject(sandbox.Fault{Function: "RFC_READ_TABLE", Times: -1, Cut: sandbox.CutBefore,
				Match: func(c *sandbox.Call) bool { return c.Text("QUERY_TABLE") == "TCURX" }})
		}},
		{"the dictionary is denied", "unavailable", false, func(sap *sandbox.System) { sap.DenyFunction("DDIF_FIELDINFO_GET") }},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			s := newAmountsSystem(t, agent.Options{})
			c.fail(s.SAP)
			s.call(takeAmounts, "real", yen, nil).Fails(c.code).Mentions("error", `amounts=\"stored\"`)
			s.call(takeAmounts, "", yen, nil).Fails(c.code)
			wantCount(s.Agent, "calls", s.SAP.Stats().Calls[takeAmounts], 0)
			s.call(takeAmounts, "stored", yen, nil).OK()
			if failed := s.call(takeAmounts, "", euros, nil).IsError; failed == c.takesEuros {
				t.Errorf("a call in euros failed: %v", failed)
			}
			callRead(s.Agent, orderStatus, agent.Args{"SALESDOCUMENT": "0000005003"}).OK().Mentions("hints", "STATUSINFO", "as stored")
		})
	}
}

func TestTheConfirmationShowsTheRealAmount(t *testing.T) {
	t.Parallel()
	var asked string
	a := agent.Start(t, agent.Options{Env: agent.Env{"POLICY_CONFIRM": "always"}, Confirm: func(question string) bool {
		asked = question
		return true
	}})
	for form, value := range map[string]string{"real": "150000", "stored": "1500"} {
		runTx(a, form, withAmounts(step(createEquipment, equipment(value, "JPY")), form)).OK()
		if !strings.Contains(asked, "(ACQUISVAL): 150000 JPY") {
			t.Errorf("%s: %s", form, asked)
		}
	}
	open := a.Call("call_rfc_function", agent.Args{"function_name": createEquipment, "parameters": equipment(7, "JPY"), "mode": "write", "amounts": "real"})
	if commitTx(a, open.Get("transaction_id")).OK(); !strings.Contains(asked, "(ACQUISVAL): 7 JPY") {
		t.Errorf("at the commit: %s", asked)
	}
}

func TestAmountsOfRealInterfaces(t *testing.T) {
	t.Parallel()
	s := &amountsSystem{Agent: agent.Start(t, agent.Options{Sandbox: sandbox.Options{Import: testkit.Shared(t, "data/interfaces.json")}})}
	const maintain, simulate = "BAPI_ALM_ORDER_MAINTAIN", "BAPI_SALESORDER_SIMULATE"
	for _, c := range []struct {
		function, parameters string
		want                 []string
	}{
		{maintain, `{"IT_COMPONENT":[{"PRICE":500,"CURRENCY_ISO":"JPY"}],"IT_HEADER":[{"ESTIMATED_COSTS":"1.234","CURRENCY":"KWD"}]}`,
			[]string{"IT_COMPONENT.0.PRICE", "5.00", "IT_HEADER.0.ESTIMATED_COSTS", "12.34"}},
		{maintain, `{"IT_OPERATION":[{"CURRENCY":"JPY","USR06":5,"USE06":"KWD"}],"IT_HEADER":[{"CURRENCY":"EUR"}],"IT_SERVICELIMIT":[{"OVERALL_LIMIT":500}]}`,
			[]string{"IT_OPERATION.0.USR06", "5.000", "IT_SERVICELIMIT.0.OVERALL_LIMIT", "5.00"}},
		{simulate, `{"ORDER_HEADER_IN":{},"ORDER_ITEMS_IN":[{"COND_VALUE":500,"CURRENCY":"JPY","CD_CURR2":"EUR"},{"COND_VALUE":5,"CURRENCY":"EUR"}]}`,
			[]string{"ORDER_ITEMS_IN.0.COND_VALUE", "5.00", "ORDER_ITEMS_IN.1.COND_VALUE", "5.00"}},
		{"BAPI_PO_CREATE", `{"PO_HEADER":{},"PO_HEADER_ADD_DATA":{"CURRENCY":"JPY"},"PO_SRV_ACCASS_VALUES":[{"NET_VALUE":500}]}`,
			[]string{"PO_SRV_ACCASS_VALUES.0.NET_VALUE", "5.00"}},
	} {
		s.SAP.SetBehaviour(c.function, s.record)
		write := agent.Args{"mode": "write"}
		s.call(c.function, "", c.parameters, write).Fails("invalid_argument").Mentions("error.message", `amounts="real"`)
		s.call(c.function, "real", c.parameters, write).OK()
		s.wantSent(c.want...)
	}
	callWrite(s.Agent, "", "BAPI_EQUI_CHANGE", `{"EQUIPMENT":"E1","DATA_GENERAL":{"ACQUISVAL":5},"DATA_GENERALX":{"ACQUISVAL":"X"},"DATA_SPECIFIC":{},"DATA_SPECIFICX":{}}`).
		Fails("invalid_argument").Mentions("error.message", "CURRENCY is blank", `amounts="stored"`)

	s.SAP.SetBehaviour(simulate, func(c *sandbox.Call) error {
		c.SetStruct("BILLING_PARTY", sandbox.Record{"CRED_LIMIT": "5.00", "VAL_LIMIT": "6.00", "CURRENCY": "JPY"})
		return nil
	})
	s.call(simulate, "", `{"ORDER_HEADER_IN":{}}`, agent.Args{"mode": "write"}).OK().
		Has("result.BILLING_PARTY.CRED_LIMIT", "500").Has("result.BILLING_PARTY.VAL_LIMIT", "6.00").Mentions("hints", "BILLING_PARTY.VAL_LIMIT is shown as stored")
}

func TestAnISOCodeIsReadAsTheKeyThatItStandsFor(t *testing.T) {
	t.Parallel()
	s := newAmountsSystem(t, agent.Options{})
	s.SAP.Inject(sandbox.Fault{Function: "RFC_READ_TABLE", Times: -1, After: func(c *sandbox.Call) error {
		if c.Text("QUERY_TABLE") == "TCURC" {
			c.Append("DATA", sandbox.Record{"WA": "KRW  WON"})
		}
		return nil
	}})
	s.call(takeAmounts, "real", `{"PRICES":[{"PRICE":100,"CURR_ISO":"WON"},{"PRICE":200,"CURRENCY":"KRW","CURR_ISO":"WON"}]}`, nil).OK()
	s.wantSent("PRICES.0.PRICE", "1.00", "PRICES.1.PRICE", "2.00")
}

func TestAmountsOnTheCommandLine(t *testing.T) {
	t.Parallel()
	sap := agent.NewSandbox(t, sandbox.Options{})
	env, _ := agent.Listen(t, sap)
	post := func(more ...string) agent.Output {
		args := []string{"call", createEquipment, "DATA_GENERAL.ACQUISVAL=1.234", "DATA_GENERAL.CURRENCY=KWD", "--write", "--commit"}
		return agent.Run(t, env, append(args, more...)...)
	}
	if refused := post(); refused.Exit != 1 || !strings.Contains(refused.Stdout+refused.Stderr, "real") {
		t.Errorf("without --amounts: %+v", refused)
	}
	for _, more := range [][]string{{"--amounts", "real"}, {"--amounts", "real", "--key", "second"}} {
		if posted := post(more...); posted.Exit != 0 || !strings.Contains(posted.Stdout, "1.234") {
			t.Errorf("%v: %+v", more, posted)
		}
	}
	if n, err := sap.Count("EQUI", sandbox.Record{"ANSWT": "12.34"}); n != 2 {
		t.Errorf("%d were saved: %v", n, err)
	}
}
