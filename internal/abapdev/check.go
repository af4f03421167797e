package abapdev

import (
	"context"
	"strings"

	"github.com/rfcmcp/rfc-mcp/guard"
	"github.com/rfcmcp/rfc-mcp/internal/abapdev/access"
	"github.com/rfcmcp/rfc-mcp/internal/adt"
	"github.com/rfcmcp/rfc-mcp/internal/adt/check"
	"github.com/rfcmcp/rfc-mcp/internal/adt/repo"
	"github.com/rfcmcp/rfc-mcp/internal/errtext"
	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/fault"
)

// CheckRequest says which checks to run on an object or a package.
type CheckRequest struct {
	Object            repo.Object
	Syntax, Unit, ATC bool
	// Unsaved, if set, is checked for syntax in place of the saved source.
	Unsaved string
	// Coverage measures which statements the unit tests run.
	Coverage bool
	// Variant is the ATC check variant. The default is the system's.
	Variant string
}

// CheckResult is what the checks found.
type CheckResult struct {
	// Passed is true if no finding is an error.
	Passed   bool            `json:"passed"`
	Findings []check.Finding `json:"findings"`
	// MoreFindings counts the findings that a tool had to leave out.
	MoreFindings int `json:"more_findings,omitzero"`
	// Version is the one that the syntax check saw. The other checks see the active version.
	Version  repo.Version      `json:"version,omitempty"`
	Unit     *check.UnitResult `json:"unit,omitempty"`
	Worklist string            `json:"atc_id,omitempty"`
}

func (r *CheckResult) add(checkName string, findings ...check.Finding) {
	for _, f := range findings {
		f.Check = checkName
		r.Findings = append(r.Findings, f)
	}
}

// keepRefusal turns SAP's refusal of one check into an error finding, so that the results
// of the others are not lost. It returns false if the whole request has to fail.
func (r *CheckResult) keepRefusal(checkName string, err error, req CheckRequest) bool {
	hasOtherChecks := req.Syntax || (req.Unit && req.ATC)
	if !hasOtherChecks || !adt.IsRefusal(err) {
		return false
	}
	r.add(checkName, check.Finding{Severity: check.Error, Message: "did not run: " + err.Error()})
	return true
}

// Check runs the syntax check, ABAP Unit and ATC. Unit tests run code, so they need the
// permission exec. So does ATC, unless its variant is known to have no unit tests.
func (s *Service) Check(ctx context.Context, req CheckRequest) (*CheckResult, error) {
	needsSaved := req.Unit || req.ATC
	switch {
	case !req.Syntax && !needsSaved:
		return nil, rfc.Invalid("checks", "must name a check")
	case req.Unsaved != "" && needsSaved:
		return nil, rfc.Invalid("source", "goes only with the syntax check; unit and atc see saved code")
	case req.Unsaved != "" && req.Object.Type.Form == repo.Document:
		return nil, rfc.Invalid("source", "SAP checks a %s only as saved; edit it with activate=false first", req.Object.Type.Name)
	}
	if needsSaved && req.Object.Type == repo.Package {
		req.Syntax = false // SAP has no syntax check for a package.
	}
	req.Variant = rfc.Name(req.Variant)
	mayRunTests := req.Unit || (req.ATC && !isStaticVariant(req.Variant))
	if !mayRunTests {
		if req.ATC {
			if err := s.system.Gate.Check(ctx, guard.ATC(req.Object.String())); err != nil {
				return nil, err
			}
		}
		return access.LongRead(ctx, s.system, req.Object.String(), func(ctx context.Context, d adt.Doer) (*CheckResult, error) {
			return s.runChecks(ctx, d, req)
		})
	}
	result, err := access.Change(ctx, s.system, guard.Exec, req.Object.String(), nil, func(ctx context.Context, c *adt.Client) (*CheckResult, error) {
		return s.runChecks(ctx, c, req)
	})
	if !req.Unit && fault.Is(err, fault.Denied) {
		denial := fault.Of(err)
		return nil, denial.WithHint("An ATC variant can run unit tests, which may change data. %s SAP's variants %s only read the code.",
			denial.Hint, strings.Join(staticVariants, ", "))
	}
	return result, err
}

func (s *Service) runChecks(ctx context.Context, d adt.Doer, req CheckRequest) (*CheckResult, error) {
	o, err := s.system.Directory.Locate(ctx, d, req.Object)
	if err != nil {
		return nil, err
	}
	if req.ATC {
		if err := s.checkVariant(ctx, d, req.Variant); err != nil {
			return nil, err
		}
	}
	result := &CheckResult{}
	latest, err := s.checkSyntax(ctx, d, o, req, result)
	if err != nil {
		return nil, err
	}
	stale := check.Finding{Severity: check.Warning, Message: "ran on the active version; the changes that are still inactive were not part of it"}
	hasInactive := latest == repo.Inactive && o.Type != repo.Package
	if hasInactive && req.Unit {
		result.add("unit", stale)
	}
	if hasInactive && req.ATC {
		result.add("atc", stale)
	}
	if req.Unit {
		if result.Unit, err = runUnitTests(ctx, d, o, req.Coverage); err == nil {
			result.add("unit", result.Unit.Findings...)
		} else if !result.keepRefusal("unit", err, req) {
			return nil, err
		}
	}
	if req.ATC {
		if worklist, err := check.ATC(ctx, d, o, req.Variant); err == nil {
			result.Worklist = worklist.ID
			result.add("atc", withSourceLines(ctx, d, worklist.Findings(o))...)
		} else if !result.keepRefusal("atc", err, req) {
			return nil, err
		}
	}
	result.Passed = check.Passed(result.Findings)
	return result, nil
}

// checkSyntax runs the syntax check if it was asked for, and returns the object's
// latest version. It always fails for an object that does not exist, because a
// test run would find nothing wrong with such an object.
func (s *Service) checkSyntax(ctx context.Context, d adt.Doer, o repo.Object, req CheckRequest, result *CheckResult) (repo.Version, error) {
	if !req.Syntax {
		metadata, err := repo.ReadMetadata(ctx, d, o)
		if err != nil {
			return "", err
		}
		return metadata.Latest(), nil
	}
	likely := repo.Active
	if cached := s.system.CachedSource(o); cached != nil && cached.Version == repo.Inactive {
		likely = repo.Inactive
	}
	findings, latest, err := check.Syntax(ctx, d, o, likely, repo.WithLF(req.Unsaved))
	result.add("syntax", findings...)
	if req.Unsaved == "" {
		result.Version = latest
	}
	return latest, err
}

// ATCSettings returns the default check variant and the reasons for an exemption.
func (s *Service) ATCSettings(ctx context.Context) (*check.ATCSettings, error) {
	return access.Read(ctx, s.system, "atc_settings", check.ReadATCSettings)
}

// ATCResults lists the findings of an earlier ATC run. id is that of the run, or of one of its findings.
func (s *Service) ATCResults(ctx context.Context, id string) ([]check.Finding, error) {
	return access.Read(ctx, s.system, auditTarget("atc_results", id), func(ctx context.Context, d adt.Doer) ([]check.Finding, error) {
		worklist, err := check.ReadWorklist(ctx, d, id)
		if err != nil {
			return nil, err
		}
		if worklist.IsUnused() {
			return nil, fault.New(fault.NotFound, "ATC has no run with the id %s", errtext.Clip(id)).WithHint("Give the atc_id of check_abap_object, or run the check again.")
		}
		return withSourceLines(ctx, d, worklist.Findings(repo.Object{})), nil
	})
}

// ATCFinding is one finding with SAP's explanation and the source around it.
type ATCFinding struct {
	Documentation string `json:"documentation"`
	Check         string `json:"check"`
	Message       string `json:"message"`
	Priority      string `json:"priority"`
	Excerpt
}

// ATCFinding explains one of the findings that [Service.ATCResults] lists.
func (s *Service) ATCFinding(ctx context.Context, id string) (ATCFinding, error) {
	return access.Read(ctx, s.system, auditTarget("atc_finding", id), func(ctx context.Context, d adt.Doer) (ATCFinding, error) {
		f, err := check.ReadFinding(ctx, d, id)
		if err != nil {
			return ATCFinding{}, err
		}
		documentation, err := f.Documentation(ctx, d)
		if err != nil {
			return ATCFinding{}, err
		}
		return ATCFinding{documentation, f.Check, f.Message, f.Priority, excerptAt(ctx, d, withSourceLine(ctx, d, f.Location), repo.Active)}, nil
	})
}

// RequestExemption asks an approver to accept an ATC finding, and returns SAP's message.
func (s *Service) RequestExemption(ctx context.Context, id string, e check.Exemption) (string, error) {
	var finding *check.ATCFinding
	prepare := func(ctx context.Context, p *access.Plan) (err error) {
		if e.Approver, err = ParseUser("approver", e.Approver); err != nil {
			return err
		}
		if e.Approver == "" || e.Justification == "" {
			return rfc.Invalid("approver", "and justification are required")
		}
		if finding, err = check.ReadFinding(ctx, p, id); err != nil {
			return err
		}
		p.Describe("ask %s to exempt %q, because %q?", e.Approver, finding.Message, e.Justification)
		return p.AddPackages(ctx, finding.Package)
	}
	return access.Change(ctx, s.system, guard.Exec, "request_exemption "+id, prepare, func(ctx context.Context, c *adt.Client) (string, error) {
		return check.RequestExemption(ctx, c, finding, e)
	})
}
