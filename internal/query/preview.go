package query

import (
	"context"
	"database/sql"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/rfcmcp/rfc-mcp/internal/adt"
	"github.com/rfcmcp/rfc-mcp/internal/adt/preview"
	"github.com/rfcmcp/rfc-mcp/internal/query/calc"
	"github.com/rfcmcp/rfc-mcp/internal/query/plan"
	"github.com/rfcmcp/rfc-mcp/internal/query/pushdown"
	"github.com/rfcmcp/rfc-mcp/internal/query/syntax"
	"github.com/rfcmcp/rfc-mcp/internal/table"
	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/fault"
)

// previewRows is the most rows that one answer of the data preview is asked for. It has no pages.
func (r *run) previewRows(columns int) int {
	const maxCells, fewestRows = 200_000, 2000
	return min(max(maxCells/columns, fewestRows), r.maxRows)
}

// loadByPreview lets SAP compute a selection. It reports false if the tables have to be
// scanned instead: there is no data preview, SAP refuses the statement, or the answer is too long.
func (r *run) loadByPreview(ctx context.Context, q *plan.Query, s *plan.Selection) (bool, error) {
	if time.Now().UnixNano() < r.noPreviewUntil.Load() {
		return false, nil
	}
	p := pushdown.ForPreview(r.statement, q, s)
	if p == nil {
		return false, nil
	}
	limit, isEnough := r.previewRows(p.Width()), false
	if needed := r.limitOf(q) + q.Offset; p.IsOrdered && r.limitOf(q) != syntax.NoLimit && needed <= limit {
		limit, isEnough = needed, true
	}
	answer, _, err := r.config.Preview(ctx, &p.Query, limit)
	if err != nil {
		return false, r.unlessScanMayWork(err)
	}
	if answer.More && (!isEnough || answer.Len() < limit) {
		return false, nil
	}
	if answer.More && p.Units != nil {
		if hasOne, err := r.hasOneUnit(ctx, p.Units, q.Order[0]); !hasOne {
			return false, err
		}
	}
	if p.MissingCurrencies != nil {
		missing, _, err := r.config.Preview(ctx, p.MissingCurrencies, 1)
		if err != nil {
			return false, r.unlessScanMayWork(err)
		}
		if missing.Len() > 0 {
			return false, rfc.Invalid("sql", "%v", calc.ErrMissingCurrency)
		}
	}
	if err := r.loadAnswer(ctx, p.Source, p.Cells, answer); err != nil {
		return false, err
	}
	p.Apply()
	return true, nil
}

// hasOneUnit asks whether the rows that SAP has ordered and left out are in the currency or
// unit of the rest. If not, and the first entry of the order compares them, it refuses the statement.
func (r *run) hasOneUnit(ctx context.Context, q *preview.Query, first plan.Order) (bool, error) {
	const blankAndTwoOthers = 3
	answer, _, err := r.config.Preview(ctx, q, blankAndTwoOthers)
	if err != nil {
		return false, r.unlessScanMayWork(err)
	}
	units, err := answer.Cells(pushdown.UnitName)
	if err != nil {
		return false, err
	}
	units = strings.Fields(strings.Join(units, " "))
	if len(units) > 1 && first.Unit != nil {
		return false, rfc.Invalid("sql", "%v", calc.MixedUnits(units[0], units[1], first.Advice))
	}
	return len(units) <= 1, nil
}

// unlessScanMayWork returns nil for an error that concerns only the data preview or this
// statement. The table reader makes its own checks of the user's authorizations.
func (r *run) unlessScanMayWork(err error) error {
	isMissing := errors.As(err, new(*adt.MissingError)) || adt.NotFound(err) || adt.HasStatus(err, http.StatusNotImplemented) ||
		rfc.HasKey(err, rfc.KeyNoAuthority) || fault.Of(err).Key == adt.KeyUnreachable
	if isMissing {
		r.noPreviewUntil.Store(time.Now().Add(r.config.TTL).UnixNano())
	}
	// The check of which system answers at ADT_URL comes first, and its error has only a code and a key.
	isUnavailable := fault.Is(err, fault.Unavailable)
	if isMissing || isUnavailable || adt.IsRefusal(err) || rfc.HasKey(err, adt.KeyBadReply) || rfc.Failed(err, rfc.FailureDump) {
		return nil
	}
	return err
}

// loadAnswer creates the table of a source from an answer of the data preview.
func (r *run) loadAnswer(ctx context.Context, source *plan.Source, cells []pushdown.Cell, answer *preview.Result) error {
	var columns []*plan.Column
	values, nullFlags := make([][]string, len(cells)), make([][]string, len(cells))
	for i, cell := range cells {
		columns = append(columns, cell.Column)
		var err, flagErr error
		if values[i], err = answer.Cells(cell.Name); cell.NullFlag != "" {
			nullFlags[i], flagErr = answer.Cells(cell.NullFlag)
		}
		if err := errors.Join(err, flagErr); err != nil {
			return err
		}
	}
	if err := r.db.Create(ctx, source, columns); err != nil {
		return err
	}
	loader, row := r.db.Loader(source, len(columns)), make([]sql.NullString, len(columns))
	for at := range answer.Len() {
		for i, c := range columns {
			if row[i].Valid = nullFlags[i] == nil || strings.TrimSpace(nullFlags[i][at]) != "1"; !row[i].Valid {
				continue
			}
			var ok bool
			if row[i].String, ok = decodePreview(c, values[i][at]); !ok {
				return adt.BadReply("the data preview gave %q, which is not %s", adt.Excerpt(values[i][at]), c.Class)
			}
		}
		if err := errors.Join(r.countRow(ctx, "the data preview"), loader.Add(ctx, row)); err != nil {
			return err
		}
	}
	return loader.Flush(ctx)
}

func decodePreview(c *plan.Column, text string) (value string, ok bool) {
	switch {
	case c.Class == calc.Number && strings.TrimSpace(text) == "":
		return "0", true
	case c.Class == calc.Number && (c.Field == nil || c.Field.DataType == ""):
		number, err := calc.ParseNumber(text)
		return calc.WithDecimals(number, c.Decimals), err == nil
	case c.Field == nil:
		return strings.TrimRight(text, " "), true
	default:
		cell := table.PreviewCell(c.Field, text)
		return c.FromStored(cell.String), cell.Valid
	}
}
