package pushdown

import (
	"slices"
	"strconv"

	"github.com/rfcmcp/rfc-mcp/internal/adt/preview"
	"github.com/rfcmcp/rfc-mcp/internal/query/calc"
	"github.com/rfcmcp/rfc-mcp/internal/query/plan"
	"github.com/rfcmcp/rfc-mcp/internal/query/syntax"
)

// Preview is a selection as ADT's data preview runs it.
//
// SAP joins, filters, and adds up by columns and currencies. Its rows become one
// source, over which SQLite computes the rest. So both routes format, round and
// refuse in the same way.
type Preview struct {
	preview.Query
	// Source stands for the rows that SAP returns.
	Source *plan.Source
	// Cells has an entry for each column of Source.
	Cells []Cell
	// IsOrdered is set if the first rows of SAP's answer give the first rows of the query.
	IsOrdered bool
	// Units is set if that order is right only among rows in one currency or unit. It selects
	// the different ones of all rows, in the column [UnitName].
	Units *preview.Query
	// MissingCurrencies is set if SAP compares amounts whose currency an outer join may not
	// find. It selects the rows that lack it. The answer is right only if there is none.
	MissingCurrencies *preview.Query

	statement *plan.Statement
	writer    abapWriter
	query     *plan.Query
	selection *plan.Selection
	// items is the list after SELECT. The item at index i has the name C and i.
	items []abap
	// units is the statement of Units.
	units abap
	// replacements turn aggregates into ones over SAP's partial results.
	replacements map[*plan.Expr]*plan.Expr
	// partials are the aggregates that SAP computes, by their text.
	partials map[abap]*plan.Column
	// sent and kept are the parts of WHERE for SAP and for SQLite.
	sent, kept []*plan.Expr
}

// Cell says where a value is in SAP's answer.
type Cell struct {
	Column *plan.Column
	Name   string
	// NullFlag, if set, names a column that is 1 where the value is NULL. The data
	// preview itself shows NULL as an empty value.
	NullFlag string
}

// ForPreview returns nil if the selection has to be computed from the rows of its tables.
func ForPreview(statement *plan.Statement, q *plan.Query, s *plan.Selection) *Preview {
	p := &Preview{
		Source: &plan.Source{ID: statement.NewID()}, statement: statement, writer: abapWriter{statement.Currencies},
		query: q, selection: s, partials: map[abap]*plan.Column{},
	}
	for _, condition := range s.Where {
		if p.writer.condition(condition) != "" {
			p.sent = append(p.sent, condition)
		} else {
			p.kept = append(p.kept, condition)
		}
	}
	isCorrelated := func(q *plan.Query) bool { return q.Correlated }
	if q.Correlated || p.writer.from(s.From) == "" || slices.ContainsFunc(plan.Subqueries(p.remaining()), isCorrelated) {
		return nil
	}
	text := p.write()
	if text == "" {
		return nil
	}
	p.Statement = text.lines()
	p.nameWhatIsRead()
	p.Units, p.MissingCurrencies = p.withStatement(p.units), p.withStatement(p.writeMissingCurrencies())
	return p
}

// withStatement returns another query of the same tables and columns, or nil if text is empty.
func (p *Preview) withStatement(text abap) *preview.Query {
	if text == "" {
		return nil
	}
	q := p.Query
	q.Statement = text.lines()
	return &q
}

// remaining returns the expressions that SQLite computes.
func (p *Preview) remaining() []*plan.Expr {
	rest := *p.selection
	rest.From, rest.Where = &plan.From{Source: p.Source}, p.kept
	return plan.Replace(p.query.Exprs(&rest), p.replacements)
}

// keys returns the columns of the tables that SQLite needs.
func (p *Preview) keys() []*plan.Column {
	sources := p.selection.From.Sources()
	return slices.DeleteFunc(plan.Columns(p.remaining()), func(c *plan.Column) bool { return !slices.Contains(sources, c.Source) })
}

func (p *Preview) write() abap {
	s := p.selection
	sapGroups := s.Grouped && p.splitAggregates()
	keys := p.keys()
	for _, c := range keys {
		cell := Cell{Column: c, Name: p.addItem(storedColumn(c))}
		if c.Source.Nullable {
			cell.NullFlag = p.addItem(words("CASE WHEN", storedColumn(c), "IS NULL THEN 1 ELSE 0 END"))
		}
		p.Cells = append(p.Cells, cell)
	}
	if len(p.items) == 0 {
		p.addItem("1")
	}

	// SAP can order and limit only if each of its rows becomes one row of the result.
	var groups []abap
	var having []*plan.Expr
	isRowForRow := !s.Grouped
	if sapGroups {
		groups = each(keys, storedColumn)
		hasFinalGroups := len(s.Groups) > 0 && p.hasOnlyGroups(keys) && !hasDate(s.Groups)
		isRowForRow = hasFinalGroups && !s.Distinct && (len(s.Having) == 0 || p.sendsHaving())
		if isRowForRow {
			having = s.Having
		}
	}
	hasWindow := plan.HasWindow(p.remaining())
	sapIsDistinct := s.Distinct && !s.Grouped && !hasWindow
	if s.Distinct {
		isRowForRow = sapIsDistinct && !hasDate(s.Items) && !slices.ContainsFunc(s.Items, func(item *plan.Expr) bool { return item.Column == nil })
	}
	var order abap
	if isRowForRow && !hasWindow && len(p.kept) == 0 && len(p.query.Selections) == 1 {
		order, p.IsOrdered = p.orderBy()
	}

	items := make([]abap, len(p.items))
	for i, item := range p.items {
		items[i] = words(item, "AS", abap(itemName(i)))
	}
	list := join(",\n", items...)
	if sapIsDistinct {
		list = words("DISTINCT", list)
	}
	text := p.writer.selection(list, s.From, p.sent, groups, having)
	if order != "" {
		text = words(text, "ORDER BY", order)
		if units := p.unitsOfOrder(); units != nil {
			p.units = p.writer.selection(words("DISTINCT", storedColumn(units[0].Column), "AS", UnitName), s.From, p.sent, groups, having)
		}
	}
	return text
}

// UnitName is the only column of [Preview.Units].
const UnitName = "C0"

// unitsOfOrder returns the currencies and units that the order has to check.
func (p *Preview) unitsOfOrder() (units []*plan.Expr) {
	for _, o := range p.query.Order {
		if o.Unit != nil && !slices.ContainsFunc(units, o.Unit.Equal) {
			units = append(units, o.Unit)
		}
	}
	return units
}

func itemName(index int) string { return "C" + strconv.Itoa(index) }

func (p *Preview) addItem(item abap) (name string) {
	i := slices.Index(p.items, item)
	if i < 0 {
		i, p.items = len(p.items), append(p.items, item)
	}
	return itemName(i)
}

// Width is the number of columns in SAP's answer.
func (p *Preview) Width() int { return len(p.items) }

// hasOnlyGroups reports whether SAP's groups by these columns are those of the selection.
func (p *Preview) hasOnlyGroups(keys []*plan.Column) bool {
	isGroup := func(c *plan.Column) bool {
		return slices.ContainsFunc(p.selection.Groups, func(group *plan.Expr) bool { return group.Column == c })
	}
	return !slices.ContainsFunc(keys, func(c *plan.Column) bool { return !isGroup(c) && !p.selection.Fixes(c) })
}

func (p *Preview) sendsHaving() bool { return p.writer.all(p.selection.Having) != "" }

// orderBy reports false if SAP cannot order the rows as the query does. Databases
// disagree on where NULL goes.
func (p *Preview) orderBy() (abap, bool) {
	if units := p.unitsOfOrder(); len(units) > 1 || (len(units) == 1 && (units[0].Column == nil || p.selection.Distinct)) {
		return "", false
	}
	var values []abap
	for i, o := range p.query.Order {
		e := o.Expr
		if stored, currency := splitAmount(e); stored != nil {
			isOrderedFirst := slices.ContainsFunc(p.query.Order[:i], func(before plan.Order) bool { return before.Expr.Column == currency })
			if e = stored; !isOrderedFirst && !p.selection.Fixes(currency) {
				e = sortableAmount(stored, currency, p.statement.Currencies)
			}
		}
		if e.Class == calc.Date && i < len(p.query.Order)-1 {
			// The blank date and the zero date must tie, so that the next value decides.
			empty := plan.NewLiteral(calc.Date, calc.EmptyDate)
			e = plan.New(syntax.Case, e.Type, plan.NewCondition("<=", e, empty), empty, e)
		}
		if values = append(values, p.writer.value(e)); values[i] == "" || mayBeNull(e) {
			return "", false
		}
	}
	entries := make([]abap, len(values))
	for i, value := range values {
		if entries[i] = abap(p.addItem(value)); p.query.Order[i].Descending {
			entries[i] = words(entries[i], "DESCENDING")
		}
	}
	return join(",\n", entries...), true
}

func mayBeNull(e *plan.Expr) bool {
	switch {
	case e.Op == plan.Null:
		return true
	case e.Column != nil:
		return e.Column.Source.Nullable
	case e.Class == calc.Condition || (e.Op == plan.Aggregate && e.Value == "COUNT"):
		return false
	case e.Op == plan.Coalesce:
		return mayBeNull(e.Args[len(e.Args)-1])
	default:
		return slices.ContainsFunc(e.Args, mayBeNull)
	}
}

// nameWhatIsRead lists for the gate every table and column that the statement may have.
func (p *Preview) nameWhatIsRead() {
	s := p.selection
	p.addTables(s.From, slices.DeleteFunc(p.query.Exprs(s), func(e *plan.Expr) bool { return slices.Contains(p.kept, e) }))
	for _, c := range plan.Columns(p.query.Exprs(s)) {
		if c.Source.Table != nil && slices.Contains(p.Tables, c.Source.Table.Name) {
			p.Columns = append(p.Columns, c.Name)
		}
	}
	// To the gate, no columns would mean all.
	p.Columns, p.IsJoin = append(p.Columns, itemName(0)), s.From.Source == nil
}

func (p *Preview) addTables(from *plan.From, exprs []*plan.Expr) {
	for _, source := range from.Sources() {
		if source.Table != nil && !slices.Contains(p.Tables, source.Table.Name) {
			p.Tables = append(p.Tables, source.Table.Name)
		}
	}
	for _, q := range plan.Subqueries(exprs) {
		for _, s := range q.Selections {
			p.addTables(s.From, q.Exprs(s))
		}
	}
}

// Apply changes the selection so that it reads from [Preview.Source].
func (p *Preview) Apply() {
	s, with := p.selection, p.replacements
	s.From, s.Where = &plan.From{Source: p.Source}, p.kept
	s.Items, s.Having = plan.Replace(s.Items, with), plan.Replace(s.Having, with)
	p.query.Order = plan.ReplaceInOrder(p.query.Order, with)
}
