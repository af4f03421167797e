package table

import (
	"errors"
	"strings"

	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/ddic"
	"github.com/rfcmcp/rfc-mcp/rfc/fault"
)

var (
	// errNoKey means that the rows cannot be told apart. SAP's reader cuts their
	// keys, or the keys of a view repeat.
	errNoKey = errors.New("the rows have no usable key")
	// errNotSorted means that the reader takes GET_SORTED, but does not sort by the key.
	errNotSorted = errors.New("the rows are not sorted")
	// errOtherOrder means that going on from a cursor would lose a row.
	errOtherOrder = errors.New("the database orders the keys otherwise")
	// errKeptChanging means that every attempt at a page was overtaken by changes to the table.
	errKeptChanging = errors.New("the rows kept changing")
)

const narrowTheRead = "Narrow the read with where, for example by ranges of a column, until each part fits one page."

// explain adds the likely cause and the next step to the failure of a read.
func (r *Reader) explain(err error) error {
	e := fault.Of(err)
	switch {
	case errors.Is(err, errNoKey):
		return fault.New(fault.Conflict, "the next rows of %s cannot be read in a stable order: their keys repeat, or SAP's reader cuts them", r.Table).
			WithHint(narrowTheRead)
	case errors.Is(err, errNotSorted):
		return fault.New(fault.Conflict, "SAP did not sort the rows of %s by their key as it was asked to, so paging would lose some", r.Table).
			WithHint(narrowTheRead)
	case errors.Is(err, errOtherOrder):
		return fault.New(fault.Conflict, "the database orders the keys of %s otherwise than the last page did, so the cursor would lose rows", r.Table).
			WithHint("Save all rows to a file instead, or narrow the read with where until each part fits one page.")
	case errors.Is(err, errKeptChanging):
		return fault.New(fault.Conflict, "the rows of %s kept changing while one page was being read", r.Table).
			WithHint("Call again with the same arguments, or name fewer columns.")
	case e.Key == "NOT_AUTHORIZED":
		return e.WithHint("The SAP user may not read this table; an SAP administrator can grant S_TABU_NAM or S_TABU_DIS.")
	case e.Key == "OPTION_NOT_VALID":
		return e.WithHint("SAP refused the filter. Some systems refuse IN, OR, the characters { } |, or words such as SELECT even inside a value.")
	case e.Key == "FIELD_NOT_VALID", e.Key == "TABLE_WITHOUT_DATA", e.Key == "TABLE_NOT_AVAILABLE":
		r.service.config.Dictionary.Forget(r.Table)
		return e.WithHint("The table may just have changed in SAP; read it again.")
	}
	isDump := e.Code == fault.ABAPDump && e.Key != rfc.KeyNoAuthority
	if suspects := columnsThatCauseDumps(r.layout); isDump && suspects != nil {
		return e.WithHint("Older versions of RFC_READ_TABLE dump on a table with a string or float column, even one that is not selected, "+
			"and this table has %s. Read a view without it, or have SAP Note 2246160 applied.", strings.Join(suspects, ", "))
	}
	return err
}

func columnsThatCauseDumps(layout *ddic.Type) (names []string) {
	for _, field := range layout.Fields {
		if f := typeOf(&field); f.Kind == rfc.KindString || f.Kind == rfc.KindXString || f.Kind == rfc.KindFloat {
			names = append(names, f.Name+" ("+f.TypeName()+")")
		}
	}
	return names
}
