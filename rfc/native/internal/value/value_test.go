package value

import (
	"bytes"
	"encoding/hex"
	"errors"
	"strings"
	"testing"

	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/driver"
)

var (
	packed   = Scalar("", rfc.KindPacked, 3, 2)
	decimal  = Scalar("", rfc.KindDecFloat16, 0, 0)
	decimal2 = Scalar("", rfc.KindDecFloat34, 0, 0)
	utcLong  = Scalar("", rfc.KindUTCLong, 0, 0)
)

// The images of DECFLOAT 42.0 and -1, and that of 1970, are reported from real systems.
// The other DECFLOAT images are IEEE 754's, with the low byte first.
func TestImages(t *testing.T) {
	for _, c := range []struct {
		slot        Slot
		text, image string
		// isOnlyRead marks an image that we never write.
		isOnlyRead bool
	}{
		{packed, "123.45", "12345c", false},
		{packed, "-0.05", "00005d", false},
		{packed, "0.00", "00000c", false},
		{Scalar("", rfc.KindPacked, 1, 3), "0.007", "7c", false},
		{packed, "-1.00", "00100b", true},
		{packed, "1.00", "00100f", true},
		{packed, "0.00", "000000", true},
		{packed, "0.00", "00000d", true},
		{packed, "", "0a100c", true},
		{packed, "", "202020", true},
		{decimal, "42.0", "2002000000003422", false},
		{decimal, "-1", "01000000000038a2", false},
		{decimal, "-7.50", "d0030000000030a2", false},
		{decimal, "9.999999999999999E+384", "fffcf3cf3ffffc77", false},
		{decimal, "0", "0000000000000000", true},
		{decimal2, "-7.50", "d00300000000000000000000008007a2", false},
		{utcLong, "1970-01-01T00:00:00.0000000", "0100894c88819f08", false},
		{utcLong, "0001-01-01T00:00:00.0000000", "0100000000000000", false},
		{utcLong, "0000-00-00T00:00:00.0000000", "0000000000000000", false},
		{Scalar("", rfc.KindChar, 8, 0), "a😀", "61003dd800de2000", false},
		{Scalar("", rfc.KindChar, 4, 0), "a\ufffd", "61003dd8", true},
		{Scalar("", rfc.KindString, 0, 0), "ä ", "c3a42000", false},
	} {
		image, _ := hex.DecodeString(c.image)
		if got, err := Read(&c.slot, nil, image); err != nil || got.Text != c.text {
			t.Errorf("%s is read as %q, %v; want %q", c.image, got.Text, err, c.text)
		}
		if got, err := Append(nil, &c.slot, rfc.Value{Text: c.text}); !c.isOnlyRead && (err != nil || !bytes.Equal(got, image)) {
			t.Errorf("%s is written as %x, %v; want %s", c.text, got, err, c.image)
		}
	}
}

func TestTheCalendarChangesIn1582(t *testing.T) {
	for before, after := range map[string]string{"1582-10-04": "1582-10-15", "1500-02-28": "1500-02-29", "1700-02-28": "1700-03-01", "0004-12-31": "0005-01-01"} {
		ticks, err := parseUTCLong(before + "T23:59:59.9999999")
		if got, _ := appendUTCLong(nil, ticks+1); err != nil || string(got) != after+"T00:00:00.0000000" {
			t.Errorf("after %s comes %s, %v", before, got, err)
		}
	}
	last, _ := parseUTCLong("9999-12-31T23:59:59.9999999")
	if got, err := appendUTCLong(nil, last+1); err == nil {
		t.Errorf("after the last moment comes %s", got)
	}
}

func deepTable(t testing.TB) Slot {
	must := func(l *Layout, err error) *Layout {
		if err != nil {
			t.Fatal(err)
		}
		return l
	}
	lines := must(NewLayout("LINES", Scalar("", rfc.KindString, 0, 0)))
	inner := must(NewLayout("INNER", Scalar("DAY", rfc.KindDate, 0, 0), Scalar("1ST", rfc.KindNumc, 6, 0).At(16)))
	return Nested("/NS/T", rfc.KindTable, must(NewLayout("ROW",
		Scalar("C", rfc.KindChar, 4, 0), packed.Named("P").At(4), Nested("L", rfc.KindTable, lines).At(8), Nested("S", rfc.KindStructure, inner).At(16))))
}

func readDocument(s *Slot, document string) (rfc.Value, error) {
	return ReadXML([]byte(document), s, driver.Output{Columns: s.Type.Fields, MaxRows: driver.AllRows}, &Budget{Bytes: 1 << 16})
}

const fullRow = "<item><C>&#60;ä</C><P>-1.50</P><L><item>a&#13;\n</item><item></item></L><S><DAY>2027-01-31</DAY><_--31ST>007</_--31ST></S></item>"

func inTable(rows string) string { return "<_-NS_-T>" + rows + "</_-NS_-T>" }

func TestXML(t *testing.T) {
	s := deepTable(t)
	const initial = `{"C":"","P":"0.00","L":[],"S":{"DAY":"","1ST":"000"}}`
	for rows, want := range map[string]string{
		fullRow:                            `[{"C":"<ä","P":"-1.50","L":["a\r\n",""],"S":{"DAY":"2027-01-31","1ST":"007"}}]`,
		"<item/>\n<item></item>":           `[` + initial + `,` + initial + `]`,
		"<item><C/><P/><L/><S></S></item>": `[` + initial + `]`,
		"<item><C>&#55357;&#xDE00;</C><P/><L/><S/></item>": `[` + strings.Replace(initial, `""`, `"😀"`, 1) + `]`,
	} {
		v, err := readDocument(&s, inTable(rows))
		if got := string(s.AppendJSON(nil, v, rfc.Full)); err != nil || got != want {
			t.Errorf("%s\n got %s, %v\nwant %s", rows, got, err, want)
		}
	}
	v, _ := readDocument(&s, inTable(fullRow))
	if got, err := AppendXML(nil, &s, v); err != nil || string(got) != inTable(fullRow) {
		t.Errorf("written as %s, %v", got, err)
	}
}

func TestEmptyRowsThatWouldMakeTooMuchXMLAreRefusedBeforeAnyIsWritten(t *testing.T) {
	wide := Scalar(strings.Repeat("F", 1000), rfc.KindChar, 2, 0)
	row, err := NewLayout("ROW", wide)
	if err != nil {
		t.Fatal(err)
	}
	s, rows := Nested("T", rfc.KindTable, row), rfc.NewTable(row.Type.Fields)
	for range MaxRequest / 2000 {
		rows.AddRow(rfc.Value{})
	}
	if written, err := AppendXML(nil, &s, rfc.Value{Table: rows}); !errors.Is(err, ErrRequestTooLong) || len(written) > 100 {
		t.Errorf("it wrote %d bytes, and gave %v", len(written), err)
	}
}

func TestXMLThatDiffersFromTheMetadataIsRefused(t *testing.T) {
	s := deepTable(t)
	for name, change := range map[string][2]string{
		"a longer text": {"&#60;ä", "abc"}, "more decimals": {"-1.50", "1.505"}, "more digits": {"-1.50", "1000.00"}, "no number": {"-1.50", "1,50"},
		"a missing field": {"<P>-1.50</P>", ""}, "one more field": {"</S>", "</S><NEW>1</NEW>"}, "an attribute": {"<C>", `<C a="b">`},
		"an unknown reference": {"&#60;", "&nbsp;"}, "another date": {"2027-01-31", "20270131"}, "no UTF-8": {"ä", "\xe4"},
		"text after the end": {"</_-NS_-T>", "</_-NS_-T>x"}, "no end": {"</_-NS_-T>", ""},
		"too many rows": {"<item></item>", strings.Repeat("<item/>", 10_000)},
	} {
		if _, err := readDocument(&s, strings.Replace(inTable(fullRow), change[0], change[1], 1)); err == nil {
			t.Errorf("%s is accepted", name)
		}
	}
}

// FuzzXML checks that whatever is read can be written, and is then read as the same.
func FuzzXML(f *testing.F) {
	s := deepTable(f)
	f.Add(inTable(fullRow))
	f.Fuzz(func(t *testing.T, document string) {
		first, err := readDocument(&s, document)
		if err != nil {
			return
		}
		written, err := AppendXML(nil, &s, first)
		if err != nil {
			return // SAP may store what we would not send, such as a date of letters.
		}
		second, err := readDocument(&s, string(written))
		if a, b := s.AppendJSON(nil, first, rfc.Full), s.AppendJSON(nil, second, rfc.Full); err != nil || !bytes.Equal(a, b) {
			t.Errorf("%s became %s, %v", a, b, err)
		}
	})
}

// FuzzImage checks the same for the types whose images need arithmetic.
func FuzzImage(f *testing.F) {
	f.Add([]byte("\x12\x34\x5c\x4c\x88\x81\x9f\x08\xff\xfc\xf3\xcf\x3f\xff\xfc\x77"))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, s := range []Slot{packed, decimal, decimal2, utcLong} {
			first, err := Read(&s, nil, data[:min(len(data), s.Size)])
			isJulianLeapDay := strings.Contains(first.Text, "00-02-29") // Package rfc does not let one be entered.
			if err != nil || first.Text == "" || isJulianLeapDay {
				continue
			}
			image, err := Append(nil, &s, first)
			if second, _ := Read(&s, nil, image); err != nil || (second != first && !strings.HasPrefix(first.Text, "0")) {
				t.Errorf("%s became %s, %v", first.Text, second.Text, err)
			}
		}
	})
}
