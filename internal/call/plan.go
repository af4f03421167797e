package call

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"

	"github.com/rfcmcp/rfc-mcp/guard"
	"github.com/rfcmcp/rfc-mcp/internal/call/amounts"
	"github.com/rfcmcp/rfc-mcp/internal/call/extension"
	"github.com/rfcmcp/rfc-mcp/internal/call/flags"
	"github.com/rfcmcp/rfc-mcp/internal/call/notes"
	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/bapi"
	"github.com/rfcmcp/rfc-mcp/rfc/bapi/changeflags"
	"github.com/rfcmcp/rfc-mcp/rfc/ddic"
	"github.com/rfcmcp/rfc-mcp/txn"
)

// plan is a call that has been checked and is ready for the gate.
type plan struct {
	in      Input
	request *rfc.Request
	// behavior says whether the function waits for the commit, and how it can be tested.
	behavior bapi.CommitBehavior
	// test says how a dry run tests the call, and is "" for a real one.
	test string
	// hasCustomFields is set if the caller named fields that must be packed into EXTENSIONIN.
	hasCustomFields bool
	// inBatch marks a call of a batch.
	inBatch bool
	// picked holds the outputs that the caller named, with their columns if
	// only some were. It is nil if the caller named none.
	picked map[string][]string
	// mostRows, if not 0, is the limit that boundReader has set.
	mostRows int
	amounts  amounts.Converter
	// flags is nil for a read.
	flags *flags.Call
	// returned is what SAP returned, for later calls of a batch to refer to.
	returned *amounts.Returned

	notes.Notes
}

func (p *plan) name() string { return p.request.Function.Name }

// op is what the gate checks.
func (p *plan) op() guard.Op { return guard.Call(p.request, p.in.Write) }

// step is the call as a transaction takes it.
func (p *plan) step() txn.Step {
	return txn.Step{Request: p.request, Write: p.in.Write, Test: p.in.DryRun}
}

// prepare checks a call and converts its input, without sending it. The name is
// checked first, so that a refused function costs no round trip. converter is a
// new one, or that of the same call when it was last prepared.
func (s *Service) prepare(ctx context.Context, in Input, converter amounts.Converter) (*plan, error) {
	if err := s.config.Gate.Check(ctx, guard.Function(in.Function, in.Write)); err != nil {
		return nil, err
	}
	f, waitForGate, err := s.config.Gate.Describe(ctx, in.Function, in.Write, s.config.Functions.Function)
	defer waitForGate()
	if err != nil {
		return nil, err
	}
	converter.Form, converter.IsFormFixed = in.Amounts, in.isFromSheet
	p := &plan{in: in, request: &rfc.Request{Function: f}, behavior: bapi.CommitBehaviorOf(f), amounts: converter}

	// The first call of a function needs several look-ups in SAP, which run side by side.
	lookUpAmounts := func() { p.amounts.LookUp(ctx, s.amounts, f) }
	if err := p.decode(lookUpAmounts); err != nil {
		return nil, err
	}
	if p.hasCustomFields {
		options := extension.Options{Dictionary: s.config.Dictionary, Write: in.Write, FillChangeFlags: in.FillChangeFlags, Notes: &p.Notes}
		if err := extension.Pack(ctx, p.request, options); err != nil {
			return nil, err
		}
	}
	if err := s.convertKeysAndFlags(ctx, p, lookUpAmounts); err != nil {
		return nil, err
	}
	if err := p.amounts.Store(p.request, &p.Notes); err != nil {
		return nil, err
	}

	p.requestOutputs(s.config.MaxRows)
	p.boundReader(s.config.MaxRows)
	// The switch is set for reads too: a list may allow such a function by name.
	if flag := p.behavior.Switch; flag != "" {
		p.setFlag([]string{flag}, p.behavior.Hold, "keeps the function from committing by itself")
	}
	step := p.step()
	step.IgnoreCheckFlag = s.config.Gate.Policy().IgnoresCheckFlag(f.Name)
	return p, step.Check()
}

// decode checks the caller's parameters and outputs against the interface.
func (p *plan) decode(lookUpAmounts func()) (err error) {
	f := p.request.Function
	if p.in.FillChangeFlags {
		f = flags.Optional(f)
	}
	if p.request.In, err = p.in.decode(f); err != nil {
		if widened := extension.Widen(f, p.in.Args, p.in.Parameters); widened != f {
			f, p.hasCustomFields = widened, true
			p.request.In, err = p.in.decode(f)
		}
	}
	if err != nil {
		lookUpAmounts()
		p.request.In, err = p.amounts.DecodeWide(f, p.in.decode, err)
	}
	problems := &rfc.InvalidError{}
	if err != nil && !errors.As(err, &problems) {
		return err
	}
	p.pickOutputs(problems)
	if problems.Err() != nil {
		problems.Hint = fmt.Sprintf("Nothing was sent. Correct the values named; get_rfc_function_interface(%q) shows names and types.", f.Name)
	}
	return problems.Err()
}

// convertKeysAndFlags pads the keys, derives the X structures if the caller asked
// for that, and names the fields of a write that stay without a flag. It runs
// meanwhile while it waits for SAP.
func (s *Service) convertKeysAndFlags(ctx context.Context, p *plan, meanwhile func()) error {
	if !p.in.Write && !p.in.FillChangeFlags {
		return s.padKeys(ctx, p, meanwhile)
	}
	var forFlags sync.WaitGroup
	decoded := maps.Clone(p.request.In)
	forFlags.Go(func() {
		p.flags = s.flagRoles.LookUp(ctx, p.request.Function, decoded, p.in.FillChangeFlags)
	})
	err := s.padKeys(ctx, p, meanwhile)
	forFlags.Wait()
	hasOnlyCustomFlags := p.hasCustomFields && len(changeflags.Pairs(p.request.Function)) == 0
	if err == nil && p.in.FillChangeFlags && !hasOnlyCustomFlags {
		err = p.flags.Derive(p.request, &p.Notes)
	}
	if err == nil && p.in.Write {
		p.flags.HintIgnored(p.request, &p.Notes)
	}
	return err
}

// setFlag sets a parameter, or the one field of a structure, to X or blank.
func (p *plan) setFlag(path []string, to, reason string) {
	parameter := p.request.Function.Parameter(path[0])
	was, given := p.request.In[path[0]]
	flag := rfc.Value{Text: to}
	if len(path) > 1 {
		was = was.Struct().Value(path[1])
		structure := rfc.NewTable(parameter.Type.Fields)
		structure.Add(flag)
		flag = rfc.Value{Table: structure}
	} else if !given && to == "" && bapi.DefaultIsSet(parameter) {
		was.Text = "X"
	}
	p.request.In[path[0]] = flag
	if was.Text != to {
		p.Adjust(ddic.Adjustment{Path: strings.Join(path, "."), From: was.Text, To: to, Reason: reason})
	}
}
