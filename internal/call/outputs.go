package call

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rfcmcp/rfc-mcp/internal/call/amounts"
	"github.com/rfcmcp/rfc-mcp/internal/errtext"
	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/bapi"
)

// Output is one parameter that SAP returned.
type Output struct {
	Field *rfc.Field
	// Value has its amounts in the form that the caller asked for.
	Value rfc.Value
	Role  Role
	// Columns are those that the caller picked, or nil for all.
	Columns []string
	// Doubts are about the amounts in Value.
	Doubts []amounts.Doubt
}

// Role says what an output has to tell the caller. The journal stores these texts.
type Role string

// The roles.
const (
	// RoleData is for an output that has something to say, or that the caller named.
	RoleData Role = "data"
	// RoleMessages is for a return parameter. Its content is in [Result.Messages].
	RoleMessages Role = "messages"
	// RoleNothingNew is for a blank output, and for a table that came back as it was sent.
	RoleNothingNew Role = "nothing_new"
	// RoleUnasked is for an output that was requested only for its messages or currencies.
	RoleUnasked Role = "unasked"
)

// pickOutputs checks the outputs that the caller named, and notes them in p.picked.
func (p *plan) pickOutputs(problems *rfc.InvalidError) {
	if len(p.in.Outputs) == 0 {
		return
	}
	f := p.request.Function
	p.picked = map[string][]string{}
	for i, output := range p.in.Outputs {
		name, column, hasColumn := strings.Cut(rfc.Name(output), ".")
		parameter := f.Parameter(name)
		columns, seen := p.picked[name]
		isPickedWhole := seen && columns == nil
		refuse := func(reason string) { problems.Add(fmt.Sprintf("outputs[%d]", i), errtext.Clip(output)+": "+reason) }
		switch {
		case parameter == nil || !parameter.Direction.Out():
			refuse(errtext.Unknown("output", name, f.ParameterNames(rfc.Direction.Out)))
		case !hasColumn:
			p.picked[name] = nil
		case !parameter.Kind.Nested():
			refuse(name + " has no fields")
		case parameter.Type.Field(column) == nil:
			refuse(errtext.Unknown("field", column, rfc.FieldNames(parameter.Type.Fields)))
		case !isPickedWhole && !slices.Contains(columns, column):
			p.picked[name] = append(columns, column)
		}
	}
}

// maxCells bounds what one table may copy out of the SDK, unless [Config.MaxRows] allows more.
const maxCells = 8 << 20

// requestOutputs asks for what the caller wants, and always for every message.
func (p *plan) requestOutputs(maxRows int) {
	f, picked := p.request.Function, p.picked
	// The journal looks for document numbers in a write's outputs, and a later call
	// may refer to any output. The caller still sees only what they picked.
	if p.in.Write || p.in.isReferredTo {
		picked = nil
	}
	for i := range f.Parameters {
		parameter := &f.Parameters[i]
		columns, isPicked := picked[parameter.Name]
		isWanted := parameter.Direction.Out() && (picked == nil || isPicked)
		output := rfc.Output{Name: parameter.Name}
		switch {
		case bapi.IsStatusOutput(f, parameter, p.in.Write): // It is requested whole.
		case !isWanted, p.in.isFromSheet && p.loadCanDoWithout(parameter):
			continue
		case parameter.Kind == rfc.KindTable:
			width := cmp.Or(len(columns), len(parameter.Type.Fields), 1)
			output.Columns, output.MaxRows = columns, max(maxRows, maxCells/width)
		default:
			output.Columns = columns
		}
		p.request.Out = append(p.request.Out, output)
	}
	if picked != nil {
		p.amounts.RequestCurrencies(p.request, maxCells)
	}
}

// loadCanDoWithout reports whether an output has nothing for a load, which shows only
// messages and document numbers. A large BAPI has dozens of such tables, and SAP would
// have to confirm the fields of each for every document.
func (p *plan) loadCanDoWithout(output *rfc.Parameter) bool {
	_, isSent := p.request.In[output.Name]
	// A mandatory table is always part of the call, as it would be in ABAP.
	mayBeLeftOut := output.Direction == rfc.Tables && (output.Optional || isSent)
	return mayBeLeftOut && !bapi.MayListDocuments(p.request.Function, output)
}

// outputs lists what SAP returned. The list is not nil.
func (p *plan) outputs(out rfc.Params) []Output {
	shown, doubts := p.returned.Shown()
	outputs := make([]Output, 0, len(out))
	for i := range p.request.Function.Parameters {
		parameter := &p.request.Function.Parameters[i]
		name := parameter.Name
		if v, returned := out[name]; returned {
			outputs = append(outputs, Output{
				Field: &parameter.Field, Value: shown[name], Role: p.roleOf(parameter, v), Columns: p.picked[name], Doubts: doubts[name],
			})
		}
	}
	return outputs
}

// roleOf takes the value as SAP sent it.
func (p *plan) roleOf(parameter *rfc.Parameter, v rfc.Value) Role {
	_, isPicked := p.picked[parameter.Name]
	sent, wasSent := p.request.In[parameter.Name]
	switch {
	case isPicked:
		return RoleData
	case p.picked != nil:
		return RoleUnasked
	case parameter.Kind == rfc.KindTable && sent.Table.Len() > 0 && sameRows(sent.Table, v.Table):
		return RoleNothingNew
	case bapi.IsMessageOutput(p.request.Function, parameter, p.in.Write):
		return RoleMessages
	case !wasSent && parameter.Blank(v): // A value that was sent and comes back blank has changed.
		return RoleNothingNew
	default:
		return RoleData
	}
}

// sameRows reports whether a table came back as it was sent. SAP spells out the
// initial value of a cell that was sent empty or not at all.
func sameRows(sent, back *rfc.Table) bool {
	if sent.Len() != back.Len() {
		return false
	}
	for _, c := range back.AllColumns() {
		column := &back.Columns[c]
		sentColumn, initial := sent.Column(column.Name), column.Initial()
		for r := range back.Len() {
			var was rfc.Value
			if sentColumn >= 0 {
				was = sent.Cell(r, sentColumn)
			}
			is := back.Cell(r, c)
			sameText := is.Text == was.Text || (was.Text == "" && is.Text == initial)
			if !sameText || (column.Kind.Nested() && !sameRows(was.Table, is.Table)) {
				return false
			}
		}
	}
	return true
}
