package load

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/rfcmcp/rfc-mcp/internal/call"
	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/bapi"
	"github.com/rfcmcp/rfc-mcp/rfc/fault"
	"github.com/rfcmcp/rfc-mcp/txn"
)

// outcome is what became of a document.
type outcome struct {
	status Status
	// number is that of the document in SAP, if it has or may have one.
	number string
	// message is for a document that has no problems.
	message  string
	problems []Problem
	// wasRefused is set if SAP answered with an error, and certainly saved nothing.
	wasRefused bool
	// hasOtherKey is set if this is the outcome of the key in a receipt, and not of the document's own.
	hasOtherKey bool
}

// outcomeOfCall describes a document that has been sent. success is its status if err is nil.
func outcomeOfCall(success Status, result *call.DocumentResult, err error, values *content) outcome {
	record := &result.Record
	if err == nil && success == Valid {
		return outcome{status: Valid, message: warningsOf(result.Messages)}
	}
	if err == nil {
		return outcome{status: Posted, number: numberOf(record), message: warningsOf(result.Messages)}
	}
	problems := problemsOf(result, err, values)
	if record.ID != "" && !record.SavedNothing() {
		return outcome{status: Unknown, number: numberOf(record), problems: []Problem{unknownProblem(record, values.firstRow)}}
	}
	switch code := fault.Of(err).Code; {
	case concernsAll(err):
		return outcome{status: NotRun, problems: problems}
	case code == fault.BAPIError || code == fault.ABAPException || code == fault.ABAPDump:
		return outcome{status: Failed, problems: problems, wasRefused: true}
	case code == fault.TransactionFailed || code == fault.InvalidArgument:
		return outcome{status: Failed, problems: problems}
	default:
		return outcome{status: NotRun, problems: problems}
	}
}

// outcomeOfEarlier describes a document whose key another transaction holds.
func outcomeOfEarlier(earlier *txn.Earlier, row int, hasRef bool) outcome {
	number := numberOf(&earlier.Record)
	posted := wasPosted(earlier)
	refuse := func(message string) outcome {
		return outcome{status: Failed, number: number, problems: []Problem{{Row: row, Message: message}}}
	}
	switch {
	case earlier.State == txn.Open:
		return refuse("another load is just posting this document with other values")
	case earlier.IsInDoubt():
		return outcome{status: Unknown, number: number, problems: []Problem{unknownProblem(&earlier.Record, row)}}
	case !earlier.SameSystem:
		return refuse(posted + " to a system " + earlier.Logon + " at another address or on another database; only if that is another system, use another batch")
	case earlier.SameCalls:
		return outcome{status: AlreadyPosted, number: number, message: posted}
	case hasRef:
		return refuse("this REF " + posted + " with other values; change that document in SAP, or give a new document another REF or batch")
	default:
		return refuse("this row " + posted + ", but with a text such as 007 in place of 7, which a spreadsheet may have changed; " +
			"if it is meant as another document, load it under another batch")
	}
}

func wasPosted(earlier *txn.Earlier) string {
	text := "was posted on " + earlier.Started.Local().Format(time.DateOnly)
	if number := numberOf(&earlier.Record); number != "" {
		text += " as " + number
	}
	return text
}

func unknownProblem(record *txn.Record, row int) Problem {
	const message = "SAP may have saved it. Look there, then run `rfc-mcp transactions resolve %s --saved`, or the same with --not-saved. The cause: %s"
	return Problem{Row: row, Message: fmt.Sprintf(message, record.ID, record.Reason)}
}

func numberOf(record *txn.Record) string { return strings.Join(record.Documents, " ") }

func warningsOf(messages bapi.Messages) string {
	var warnings []string
	for _, m := range messages {
		if m.Type == "W" {
			warnings = append(warnings, m.String())
		}
	}
	return strings.Join(warnings, "; ")
}

// problemsOf puts each of SAP's errors at the cell that it names.
func problemsOf(result *call.DocumentResult, err error, values *content) (problems []Problem) {
	var general []string
	for _, m := range result.Messages {
		if !m.Failed() {
			continue
		}
		if p := values.locateMessage(m); p.Column != "" {
			p.Message = m.String()
			problems = append(problems, p)
		} else {
			general = append(general, m.String())
		}
	}
	// Beside others, a message that names no place often says no more than "Not saved".
	switch text := strings.Join(general, "; "); {
	case problems == nil:
		problems = []Problem{{Row: values.firstRow, Message: cmp.Or(text, fault.Of(err).Message)}}
	case text != "":
		problems[len(problems)-1].Message += "; " + text
	}
	// Of the guesses at the cause, only those about the spelling of a value help in a sheet.
	for _, guess := range result.Diagnosis {
		if strings.Contains(guess, "RFC ") || strings.Contains(guess, "leading zeros") {
			problems[0].Message += ". " + rowIndex.ReplaceAllString(guess, "")
			break
		}
	}
	return problems
}

// locateMessage finds the place of a message. SAP often names a parameter that the function lacks.
func (c *content) locateMessage(m bapi.Message) Problem {
	path := rfc.Name(m.Parameter)
	lines, isTable := c.tables[path]
	if isTable && (m.Row > 0 || len(lines) == 1) {
		path += fmt.Sprintf("[%d]", max(m.Row-1, 0)) // SAP counts rows from 1.
	}
	if m.Field != "" {
		path += "." + rfc.Name(m.Field)
	}
	p, address := c.locate(path)
	if address == "" && !isTable {
		p.Column = ""
	}
	return p
}
