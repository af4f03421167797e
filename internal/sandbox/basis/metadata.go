package basis

import (
	"strconv"
	"time"

	"github.com/rfcmcp/rfc-mcp/internal/sandbox/ddic"
	"github.com/rfcmcp/rfc-mcp/internal/sandbox/kernel"
)

func installBulkMetadata(s *kernel.System) {
	d := s.Dictionary
	d.Structure("RFCFUNCTIONNAME", "Function to describe", `
		FUNCTIONNAME     RS38L_FNAM
		BASXML_SUPPORTED XFELD | The function supports basXML
		UDAT             DATS  | Date of the last change
		UTIME            TIMS  | Time of the last change`)
	d.Structure("RFC_MD_DDIC_NAME", "Type to describe", "TYPENAME TABNAME\nFIELDNAME FIELDNAME")
	d.Structure("RFC_METADATA_PARAMS", "Parameter of a function module", "FUNCNAME RS38L_FNAM\n.INCLUDE RFC_FUNINT")
	d.Structure("RFC_METADATA_DDIC", "Field of a type", `
		TYPENAME     TABNAME
		FIELDNAME    FIELDNAME
		COMPTYPE     DFIES-COMPTYPE
		FIELDTYPE    TABNAME      | Type of the field
		DATATYPE     DFIES-DATATYPE
		TABLENGTH    NUMC6        | Length of the type at one byte per character
		TABLENGTH_UC NUMC6        | Length of the type at two bytes per character
		DESCRIPTION  CHAR60 lower | Short text
		DECIMALS     DFIES-DECIMALS
		INTTYPE      DFIES-INTTYPE
		OFFSET       NUMC6        | Offset at one byte per character
		OFFSET_UC    NUMC6        | Offset at two bytes per character
		INTLEN       NUMC6        | Length at one byte per character
		INTLEN_UC    NUMC6        | Length at two bytes per character
		TIMESTAMP    CHAR14       | Time of the last change`)
	d.Structure("RFC_METADATA_DDIC_INDIRECT", "Field that types a parameter", "TABNAME TABNAME\nFIELDNAME FIELDNAME\nFIELDTYPE TABNAME | Data element")
	const failure = "\nEXCEPTION CHAR30 | Exception\nEXCEPTION_TEXT CHAR255 lower | Message"
	d.Structure("RFC_FUNC_ERROR", "Function that could not be described", "FUNCNAME RS38L_FNAM"+failure)
	d.Structure("RFC_DD_ERROR", "Type that could not be described", "TABNAME TABNAME\nFIELDNAME FIELDNAME"+failure)
	s.Define(kernel.Function{
		Name: "RFC_METADATA_GET", Group: "RFC_METADATA", Text: "Get the layouts of many functions and types", Run: bulkMetadata,
		Interface: `
			I DEEP?                  XFELD | Also describe the types that these use
			I LANGUAGE?              SPRAS =SY-LANGU
			I GET_CLIENT_DEP_FIELDS? XFELD | Mark client fields
			I GET_TIMESTAMPS?        XFELD | Return times of change
			T FUNCTIONNAMES   RFCFUNCTIONNAME
			T DATATYPES       RFC_MD_DDIC_NAME
			T KNOWN_DATATYPES RFC_MD_DDIC_NAME | Types to leave out
			T PARAMETERS      RFC_METADATA_PARAMS
			T DATATYPESCONT   RFC_METADATA_DDIC
			T INDIRECTTYPES   RFC_METADATA_DDIC_INDIRECT
			T FUNC_ERRORS?    RFC_FUNC_ERROR
			T DD_ERRORS?      RFC_DD_ERROR
			X INVALID_MODE   | The options do not go together
			X INTERNAL_ERROR | The metadata cannot be read`,
	})
	d.Structure("RFC_METADATA_FUNC_TIMESTAMP", "Last change of a function module", `
		FUNCNAME RS38L_FNAM
		UDAT     DATS | Date of the last change
		UTIME    TIMS | Time of the last change`)
	d.Structure("RFC_METADATA_DDIC_TIMESTAMP", "Last change of a type", "TYPENAME TABNAME\nTIMESTAMP CHAR14 | Time of the last change")
	s.Define(kernel.Function{
		Name: "RFC_METADATA_GET_TIMESTAMP", Group: "RFC_METADATA", Text: "Get the times of change of functions and types", Run: metadataTimestamps,
		Interface: `
			T FUNCTION_TIMESTAMPS RFC_METADATA_FUNC_TIMESTAMP
			T DDIC_TIMESTAMPS     RFC_METADATA_DDIC_TIMESTAMP
			T FUNC_ERRORS?        RFC_FUNC_ERROR
			T DD_ERRORS?          RFC_DD_ERROR`,
	})
}

func bulkMetadata(c *kernel.Call) error {
	d := c.System.Dictionary
	c.Clear("PARAMETERS", "DATATYPESCONT", "INDIRECTTYPES", "FUNC_ERRORS", "DD_ERRORS")
	done := map[string]bool{}
	for _, known := range c.Rows("KNOWN_DATATYPES") {
		done[known["TYPENAME"]] = true
	}
	for _, wanted := range c.Rows("DATATYPES") {
		appendType(c, wanted["TYPENAME"], done)
	}
	functions := c.Rows("FUNCTIONNAMES")
	c.Clear("FUNCTIONNAMES")
	for _, wanted := range functions {
		f := d.Function(wanted["FUNCTIONNAME"])
		if f != nil && c.Flag("GET_TIMESTAMPS") {
			setFunctionTime(wanted, d.FunctionChanged(f.Name))
		}
		c.Append("FUNCTIONNAMES", wanted)
		if f == nil {
			c.Append("FUNC_ERRORS", kernel.Record{"FUNCNAME": wanted["FUNCTIONNAME"], "EXCEPTION": "FU_NOT_FOUND"})
			continue
		}
		for _, row := range parameterRows(d, f, 2) {
			c.Append("PARAMETERS", row)
		}
		for _, p := range f.Parameters {
			// A parameter that is typed by a field brings that field's whole structure.
			// INDIRECTTYPES is only for a field inside a nested one, which we do not have.
			if c.Flag("DEEP") {
				appendType(c, p.Type, done)
			}
		}
	}
	return nil
}

const timestampLayout = "20060102150405"

func setFunctionTime(row kernel.Record, changed time.Time) {
	row["UDAT"], row["UTIME"] = changed.Format("20060102"), changed.Format("150405")
}

// metadataTimestamps answers for each name with either a time or an error, as open-rfc
// has found on releases 7.50 and 7.58.
func metadataTimestamps(c *kernel.Call) error {
	d := c.System.Dictionary
	functions, types := c.Rows("FUNCTION_TIMESTAMPS"), c.Rows("DDIC_TIMESTAMPS")
	c.Clear("FUNCTION_TIMESTAMPS", "DDIC_TIMESTAMPS", "FUNC_ERRORS", "DD_ERRORS")
	for _, row := range functions {
		if name := row["FUNCNAME"]; d.Function(name) == nil {
			c.Append("FUNC_ERRORS", kernel.Record{"FUNCNAME": name, "EXCEPTION": "FU_NOT_FOUND"})
		} else {
			setFunctionTime(row, d.FunctionChanged(name))
			c.Append("FUNCTION_TIMESTAMPS", row)
		}
	}
	for _, row := range types {
		if name := row["TYPENAME"]; d.Type(name) == nil {
			c.Append("DD_ERRORS", kernel.Record{"TABNAME": name, "EXCEPTION": "NOT_FOUND"})
		} else {
			row["TIMESTAMP"] = d.TypeChanged(name).Format(timestampLayout)
			c.Append("DDIC_TIMESTAMPS", row)
		}
	}
	return nil
}

func appendType(c *kernel.Call, name string, done map[string]bool) {
	d := c.System.Dictionary
	if done[name] {
		return
	}
	done[name] = true
	t := d.Type(name)
	if t == nil {
		c.Append("DD_ERRORS", kernel.Record{"TABNAME": name, "EXCEPTION": "NOT_FOUND"})
		return
	}
	fields := t.Fields
	if t.Class == ddic.ClassTableType {
		fields = []ddic.Field{{DataType: "STRU", Element: t.Row, Text: t.Text}}
		if row := d.RowType(name); row.Class == ddic.ClassElement {
			fields = row.Fields
		}
	}
	stamp := ""
	if c.Flag("GET_TIMESTAMPS") {
		stamp = d.TypeChanged(name).Format(timestampLayout)
	}
	narrow, wide := d.Memory(fields, 1), d.Memory(fields, 2)
	for i := range fields {
		f := &fields[i]
		c.Append("DATATYPESCONT", kernel.Record{
			"TYPENAME": name, "FIELDNAME": f.Name, "COMPTYPE": componentType(f), "FIELDTYPE": f.Element, "TIMESTAMP": stamp,
			"DATATYPE": f.DataType, "INTTYPE": f.IntType(), "DECIMALS": strconv.Itoa(f.Decimals), "DESCRIPTION": f.Text,
			"TABLENGTH": strconv.Itoa(narrow.Size), "OFFSET": strconv.Itoa(narrow.Offsets[i]), "INTLEN": strconv.Itoa(narrow.Sizes[i]),
			"TABLENGTH_UC": strconv.Itoa(wide.Size), "OFFSET_UC": strconv.Itoa(wide.Offsets[i]), "INTLEN_UC": strconv.Itoa(wide.Sizes[i]),
		})
	}
	for i := range fields {
		if c.Flag("DEEP") && fields[i].Kind().Nested() {
			appendType(c, fields[i].Element, done)
		}
	}
}
