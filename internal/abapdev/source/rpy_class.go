package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/rfcmcp/rfc-mcp/internal/adt/repo"
	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/fault"
	"github.com/rfcmcp/rfc-mcp/rfc/readtable"
	"github.com/rfcmcp/rfc-mcp/rfc/readtable/filter"
)

// classPart is the name of one of the includes that SAP keeps a class in.
func classPart(class, suffix string) string {
	return class + strings.Repeat("=", max(0, 30-len(class))) + suffix
}

// class puts a class together from its includes: the public (CU), protected (CO) and
// private (CI) sections, and one include for each method. An interface is one include (IU).
//
// Newer releases also have the whole source in the include CS. It is not used, because it is
// only a copy: SAP may leave it as it was when a method changes, and renew it later.
func (r rpy) class(ctx context.Context, o repo.Object) (string, error) {
	first := cmp.Or(repo.SuffixOfInclude(o.Include), "CU")
	if o.Type == repo.Interface {
		first = "IU"
	}
	read := rpy.report
	text, err := read(r, ctx, classPart(o.Name, first))
	if errors.Is(err, errNoProgram) || rfc.HasKey(err, "CANCELLED") {
		// Some releases do not give the includes of classes to RPY_PROGRAM_READ.
		if has, _ := r.has(ctx, "SIW_RFC_READ_REPORT"); has {
			read = rpy.rawReport
			text, err = read(r, ctx, classPart(o.Name, first))
		}
	}
	if err != nil || first != "CU" {
		return text, err
	}
	methods, err := r.methodParts(ctx, o.Name)
	if err != nil {
		return "", err
	}
	parts, err := r.readParts(ctx, o, append([]string{classPart(o.Name, "CO"), classPart(o.Name, "CI")}, methods...), read)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%s%s%sENDCLASS.\n\nCLASS %s IMPLEMENTATION.\n\n%sENDCLASS.\n",
		text, parts[0], parts[1], o.Name, strings.Join(append(parts[2:], ""), "\n")), nil
}

// readParts reads includes of a class. SAP gives one for each call, so they are read in
// batches, each on one session. The pool decides how many batches run at once.
func (r rpy) readParts(ctx context.Context, o repo.Object, names []string, read func(rpy, context.Context, string) (string, error)) ([]string, error) {
	const parallelBatches = 8
	size := batchSize(len(names))
	texts := make([]string, len(names))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelBatches)
	for start := 0; start < len(names); start += size {
		group.Go(func() error {
			return r.withSession(ctx, func(session rfc.Invoker) (err error) {
				for i := start; i < min(start+size, len(names)); i++ {
					texts[i], err = read(rpy{sap: session}, ctx, names[i])
					isMethod := strings.HasPrefix(names[i], classPart(o.Name, "CM"))
					switch {
					case errors.Is(err, errNoProgram) && isMethod:
						return fault.New(fault.Unavailable, "the include %s of %s cannot be read", names[i], o)
					case errors.Is(err, errNoProgram): // A class need not have every section.
					case err != nil:
						return err
					}
				}
				return nil
			})
		})
	}
	return texts, group.Wait()
}

// batchSize spreads includes evenly over the sessions of a pool of the default size, so
// that no session is idle while another works through a last batch.
func batchSize(includes int) int {
	// A batch keeps other reads waiting, so it must not be long.
	const sessions, longestBatch = 4, 20
	rounds := divideUp(includes, sessions*longestBatch)
	return divideUp(includes, sessions*rounds)
}

func divideUp(a, b int) int { return (a + b - 1) / b }

func (r rpy) rawReport(ctx context.Context, name string) (string, error) {
	out, err := r.sap.Invoke(ctx, "SIW_RFC_READ_REPORT", rfc.Args{"I_NAME": name}, "E_TAB_CODE")
	text := firstText(out, "E_TAB_CODE")
	if rfc.Failed(err, rfc.FailureException) || (err == nil && text == "") {
		err = errNoProgram
	}
	return text, err
}

// methodParts lists the includes of a class's methods. It takes them from the include
// list of the class's main program or, if that is empty, from table TMDIR.
func (r rpy) methodParts(ctx context.Context, class string) ([]string, error) {
	var parts []string
	prefix := classPart(class, "CM")
	out, err := r.readProgram(ctx, classPart(class, "CP"), "X", "INCLUDE_TAB")
	if err != nil && !errors.Is(err, errNoProgram) && !rfc.HasKey(err, "CANCELLED") {
		return nil, err
	}
	for row := range out["INCLUDE_TAB"].Table.Rows() {
		if name := row.Text("INCLNAME"); strings.HasPrefix(name, prefix) {
			parts = append(parts, name)
		}
	}
	if len(parts) == 0 {
		rows, err := readtable.Text(ctx, r.sap, readtable.Query{Table: "TMDIR", Columns: []string{"METHODINDX", "METHODNAME"}, Where: filter.Equal("CLASSNAME", class)})
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			if index, err := strconv.ParseInt(strings.TrimSpace(row[0]), 10, 32); err == nil && row[1] != "" {
				parts = append(parts, prefix+fmt.Sprintf("%03s", strings.ToUpper(strconv.FormatInt(index, 36))))
			}
		}
	}
	slices.Sort(parts)
	return slices.Compact(parts), nil
}
