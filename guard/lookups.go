package guard

import (
	"context"
	"errors"
	"slices"

	"github.com/rfcmcp/rfc-mcp/guard/internal/metadata"
	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/ddic"
	"github.com/rfcmcp/rfc-mcp/rfc/readtable"
	"github.com/rfcmcp/rfc-mcp/rfc/readtable/filter"
)

// The program may use these for itself. They describe the system and its
// programs, and hold no business data. doctor prints them as what the SAP role must
// allow, so they hold nothing that the code does not use.
var (
	lookupFunctions = []string{
		"RFC_PING", "RFC_SYSTEM_INFO", "RFC_FUNCTION_SEARCH", "RFC_GET_FUNCTION_INTERFACE", "RFC_METADATA_GET",
		"RFC_METADATA_GET_TIMESTAMP", "DDIF_FIELDINFO_GET", "BAPI_MONITOR_GETLIST", "DOCU_GET", "BAPI_MESSAGE_GETDETAIL",
		"RPY_PROGRAM_READ", "RPY_FUNCTIONMODULE_READ", "RPY_FUNCTIONMODULE_READ_NEW", "SIW_RFC_READ_REPORT",
	}
	lookupTables = []string{
		"T000", "T002", "TCURC", "TCURX", "TFDIR", "TFTIT", "FUPARAREF", "RODIR",
		"DD02L", "DD02T", "DD03L", "DD03T", "DD04L", "DD04T", "DD05S", "DD07L", "DD07T", "DD08L", "DD26S", "DD27S",
		"DDLDEPENDENCY", "TADIR", "TDEVC", "DF14L", "TMDIR", "SCICHKV_HD",
		// These describe the objects that ADT does not serve.
		"DD01L", "DD01T", "DD25L", "DD25T", "DD28S", "DD30L", "DD30T", "DD31S", "DD32S", "DD40L", "TSTC", "TSTCT", "TSTCP", "TSTCA",
		"BADI_SPOT", "BADI_IMPL", "ENHINCINX", "SXS_INTER", "SXC_EXIT", "SXC_CLASS", "SXC_ATTR",
	}
)

// LookupFunctions lists the functions that [Gate.Lookups] may call, besides
// RFC_READ_TABLE. The SAP user's role has to allow them.
func LookupFunctions() []string { return slices.Clone(lookupFunctions) }

// LookupTables lists the tables that [Gate.Lookups] may read.
func LookupTables() []string { return slices.Clone(lookupTables) }

// RefusedBySAP reports whether SAP answered a look-up with a no. A caller can
// often do without such a look-up. Any other error is a failure to report.
func RefusedBySAP(err error) bool { return metadata.IsRefusal(err) }

// Lookups returns the way for the program's own look-ups. They are recorded, but
// they need no entry in the policy. It runs only [LookupFunctions], and reads
// only [LookupTables].
func (g *Gate) Lookups() ddic.Source { return lookups{g} }

// WithLookupSession runs work with look-ups that share one session. That is reset once at
// the end, and not after each call, which halves the round trips. Other reads may have to
// wait for the session, so work should make few calls, one at a time.
func (g *Gate) WithLookupSession(ctx context.Context, work func(rfc.Invoker) error) error {
	pool, err := g.pool()
	if err != nil {
		return err
	}
	return pool.WithSession(ctx, func(session *rfc.Session) error { return work(sessionLookups{g, session}) })
}

type sessionLookups struct {
	gate    *Gate
	session *rfc.Session
}

func (l sessionLookups) Describe(ctx context.Context, name string) (*rfc.Function, error) {
	return l.session.Describe(ctx, name)
}

func (l sessionLookups) Invoke(ctx context.Context, name string, args rfc.Args, outputs ...string) (out rfc.Params, err error) {
	err = l.gate.Do(ctx, lookupIf(slices.Contains(lookupFunctions, name), name), func(ctx context.Context) error {
		out, err = l.session.Invoke(ctx, name, args, outputs...)
		return err
	})
	return out, err
}

type lookups struct{ gate *Gate }

func (l lookups) Describe(ctx context.Context, name string) (*rfc.Function, error) {
	pool, err := l.gate.pool()
	if err != nil {
		return nil, err
	}
	if name == readtable.Function {
		return l.gate.describeTableReader(ctx, pool)
	}
	return pool.Describe(ctx, name)
}

func (l lookups) Invoke(ctx context.Context, name string, args rfc.Args, outputs ...string) (rfc.Params, error) {
	op := lookupIf(slices.Contains(lookupFunctions, name), name)
	if name == readtable.Function {
		table, _ := readtable.Selection(args)
		op = lookupIf(slices.Contains(lookupTables, table), l.gate.TableReader()+" "+table)
	}
	return invoker{l, op}.Invoke(ctx, name, args, outputs...)
}

func (l lookups) Rows(ctx context.Context, table string, columns []string, where filter.Filter) ([][]string, error) {
	return l.gate.LookUpRows(ctx, readtable.Query{Table: table, Columns: columns, Where: where})
}

// LookUpRows reads one of the [LookupTables], as [Gate.Lookups] does, but within the
// query's limit. The rows are in no particular order.
func (g *Gate) LookUpRows(ctx context.Context, q readtable.Query) (rows [][]string, err error) {
	user := &g.config.User
	if user.Pool != nil || user.SQL == nil {
		return readtable.Text(ctx, lookups{g}, q)
	}
	statement, err := filter.Select(q.Table, q.Columns, q.Where, nil)
	if err != nil {
		return nil, rfc.Invalid("where", "%v", err)
	}
	err = g.Do(ctx, lookupIf(slices.Contains(lookupTables, q.Table), q.Table), func(ctx context.Context) error {
		rows, err = user.SQL.Select(ctx, statement, q.Columns, q.Limit)
		return err
	})
	return rows, err
}

func (g *Gate) readCDSSource(ctx context.Context, name string) (source string, err error) {
	read := g.config.User.CDSSource
	if read == nil {
		return "", errors.ErrUnsupported
	}
	err = g.Do(ctx, Lookup("cds_view "+name), func(ctx context.Context) error {
		source, err = read(ctx, name)
		return err
	})
	return source, err
}

func lookupIf(isListed bool, target string) Op {
	if !isListed {
		return Op{kind: opUnlistedLookup, target: target}
	}
	return Lookup(target)
}

// invoker sends calls that the program has built itself, each as the same op. A call
// of RFC_READ_TABLE goes to [Gate.TableReader].
type invoker struct {
	lookups
	op Op
}

func (i invoker) Invoke(ctx context.Context, name string, args rfc.Args, outputs ...string) (out rfc.Params, err error) {
	pool, err := i.gate.pool()
	if err != nil {
		return nil, err
	}
	readsTable := name == readtable.Function
	if readsTable && i.gate.TableReader() != name {
		if _, err := i.gate.describeTableReader(ctx, pool); err != nil {
			return nil, err
		}
		name = i.gate.TableReader()
	}
	send := pool.Invoke
	if i.op.kind == opLookup {
		send = pool.Lookup // A look-up must not wait behind the long reads of callers.
	}
	err = i.gate.Do(ctx, i.op, func(ctx context.Context) error {
		out, err = send(ctx, name, args, outputs...)
		return err
	})
	if readsTable && i.gate.isEmptySelection(ctx, args, err) {
		return rfc.Params{}, nil
	}
	return out, err
}
