package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rfcmcp/rfc-mcp/internal/abap/files"
	"github.com/rfcmcp/rfc-mcp/internal/abap/node"
	"github.com/rfcmcp/rfc-mcp/internal/abap/rules"
	"github.com/rfcmcp/rfc-mcp/internal/app"
	"github.com/rfcmcp/rfc-mcp/internal/cli"
	"github.com/rfcmcp/rfc-mcp/internal/gcpace"
	"github.com/rfcmcp/rfc-mcp/internal/render"
	"github.com/rfcmcp/rfc-mcp/internal/tools"
	"github.com/rfcmcp/rfc-mcp/internal/tools/filetools"
)

// printedPage is what a command needs to know about a page that it has printed.
type printedPage struct {
	passed     bool
	notes      []string
	nextOffset int
}

// filesCommand makes command run a tool on the path that it is given.
// input returns the tool's input for one page, and printPage prints that page for people.
func filesCommand[In, Out any](command *cobra.Command, tool tools.Tool[In, Out],
	checkFlags func() error, input func(path string, offset int) In, printPage func(io.Writer, *Out) printedPage,
) *cobra.Command {
	command.Args = cobra.MaximumNArgs(1)
	command.Flags().Bool("json", false, "print the result as JSON")
	command.RunE = func(command *cobra.Command, paths []string) error {
		if err := checkFlags(); err != nil {
			return cli.Usagef("%w", err)
		}
		gcpace.Set(gcpace.Brief)
		options := configOptions(command)
		root, path, err := rootFor(append(paths, ".")[0])
		if err != nil {
			return err
		}
		options.Root = root
		settings, err := cli.LoadSettings(options)
		if err != nil {
			return err
		}
		return cli.WithHost(settings, func(host *app.Host) error {
			readPage := func(offset int) (*Out, error) {
				return runTool(command.Context(), tools.Env{Host: host}, tool, input(path, offset))
			}
			return printAllPages(&toolbox{command, host}, readPage, printPage)
		})
	}
	return command
}

// rootFor picks the root folder for a path. The current folder is best, since
// editors and CI expect file names relative to it.
func rootFor(path string) (root, inside string, err error) {
	if root, err = filepath.Abs(path); err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if err != nil {
		return "", "", err
	}
	if here, err := os.Getwd(); err == nil {
		here, _ = filepath.EvalSymlinks(here) // Rel refuses the "" of a failure
		if inside, err := filepath.Rel(here, root); err == nil && filepath.IsLocal(inside) {
			return here, inside, nil
		}
	}
	if info, err := os.Stat(root); err == nil && !info.IsDir() {
		return filepath.Dir(root), filepath.Base(root), nil
	}
	return root, ".", nil
}

// printAllPages goes through every page, so that no limit can hide a failure.
func printAllPages[Out any](t *toolbox, readPage func(offset int) (*Out, error), printPage func(io.Writer, *Out) printedPage) (err error) {
	out := bufio.NewWriter(t.command.OutOrStdout())
	defer func() { err = errors.Join(err, out.Flush()) }()
	for passed, offset := true, 0; ; {
		result, failure := readPage(offset)
		forPeople := io.Writer(out)
		if t.flag("json") {
			fmt.Fprintf(out, "%s\n", render.JSON(render.WithError(result, failure)))
			forPeople = io.Discard
		}
		var page printedPage
		if result != nil {
			page = printPage(forPeople, result)
		}
		for _, note := range page.notes {
			t.command.PrintErrln("rfc-mcp: note:", render.Text(note))
		}
		passed, offset = passed && page.passed, page.nextOffset
		switch {
		case failure != nil:
			return failure
		case page.nextOffset == 0 && !passed:
			return cli.ErrReported
		case page.nextOffset == 0:
			return nil
		}
	}
}

func checkCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "check [PATH]",
		Short: "Review ABAP files for likely faults and Clean ABAP style; exit 1 on a finding",
	}
	choice := command.Flags().StringSlice("rules", nil, "rule `ids` or severities to apply; -id leaves one out")
	failOn := command.Flags().String("fail-on", "info", "the least `severity` that fails: error, warning or info")
	statements := command.Flags().Int("max-method-statements", rules.DefaultMaxMethodStatements, "the limit of method-length")
	rank := func(s rules.Severity) int { return slices.Index(rules.Severities(), s) }
	checkFlags := func() error {
		if rank(rules.Severity(*failOn)) < 0 {
			return errors.New("--fail-on must be error, warning or info")
		}
		if *statements < 1 {
			return errors.New("--max-method-statements must be 1 or more")
		}
		_, err := rules.Select(*choice)
		return err
	}
	input := func(path string, offset int) filetools.CheckIn {
		return filetools.CheckIn{Path: path, Rules: *choice, MaxMethodStatements: *statements, Offset: offset}
	}
	return filesCommand(command, filetools.CheckConventions, checkFlags, input, func(out io.Writer, result *filetools.Review) printedPage {
		passed := true
		for _, f := range result.Findings {
			fmt.Fprintln(out, render.Text(fmt.Sprintf("%s:%d: %s: %s. %s [%s]", f.File, f.Line, f.Severity, f.Message, f.Suggestion, f.Rule)))
			passed = passed && rank(f.Severity) > rank(rules.Severity(*failOn))
		}
		return printedPage{passed, result.Skipped, result.NextOffset}
	})
}

func lintCommand() *cobra.Command {
	command := &cobra.Command{Use: "lint [PATH]", Short: "Run abaplint on ABAP files; exit 1 on an error"}
	input := func(path string, offset int) filetools.LintIn { return filetools.LintIn{Path: path, Offset: offset} }
	return filesCommand(command, filetools.Lint, func() error { return nil }, input, func(out io.Writer, result *node.LintReport) printedPage {
		passed := true
		for _, i := range result.Issues {
			fmt.Fprintln(out, render.Text(fmt.Sprintf("%s:%d:%d: %s: %s [%s]", i.File, i.Line, i.Column, i.Severity, i.Message, i.Rule)))
			passed = passed && i.Severity != "error"
		}
		return printedPage{passed, result.Notes, result.NextOffset}
	})
}

func testCommand() *cobra.Command {
	command := &cobra.Command{Use: "test [PATH]", Short: "Run the ABAP Unit tests in ABAP files; exit 1 unless they pass"}
	object := command.Flags().String("object", "", "run only the tests of the object of this `name`")
	runner := command.Flags().String("runner", "", "`npm` or transpiler; by default npm if there is a test script")
	checkFlags := func() error {
		if !slices.Contains([]string{"", node.NPM, node.Transpiler}, *runner) {
			return errors.New("--runner must be npm or transpiler")
		}
		return nil
	}
	input := func(path string, _ int) files.TestRun {
		return files.TestRun{Path: path, Object: *object, Runner: *runner}
	}
	return filesCommand(command, filetools.RunTests, checkFlags, input, func(out io.Writer, result *filetools.TestResult) printedPage {
		if result.Output != "" {
			fmt.Fprintln(out, render.Text(result.Output))
		}
		for i, name := range result.FailedTests {
			fmt.Fprintln(out, "FAIL", render.Text(name))
			if i < len(result.Failures) {
				fmt.Fprintln(out, "    ", render.Text(result.Failures[i].String()))
			}
		}
		if result.Ran && result.TestsSkipped > 0 {
			fmt.Fprintf(out, "%d/%d tests passed, %d skipped\n", result.TestsPassed, result.TestsTotal, result.TestsSkipped)
		} else if result.Ran {
			fmt.Fprintf(out, "%d/%d tests passed\n", result.TestsPassed, result.TestsTotal)
		}
		return printedPage{passed: result.Passed, notes: result.Notes}
	})
}

func setupAbaplintCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "setup-abaplint",
		Short: "Download the pinned abaplint and transpiler that lint and run_tests use",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return withHost(command, func(host *app.Host) error {
				dir, err := host.Node.Install(command.Context())
				if err == nil {
					_, err = fmt.Fprintln(command.OutOrStdout(), "abaplint and the transpiler are in", dir)
				}
				return err
			})
		},
	}
}
