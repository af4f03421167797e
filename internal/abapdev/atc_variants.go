package abapdev

import (
	"context"
	"slices"
	"strings"

	"github.com/rfcmcp/rfc-mcp/guard"
	"github.com/rfcmcp/rfc-mcp/internal/abapdev/access"
	"github.com/rfcmcp/rfc-mcp/internal/adt"
	"github.com/rfcmcp/rfc-mcp/internal/adt/check"
	"github.com/rfcmcp/rfc-mcp/internal/errtext"
	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/readtable/filter"
)

// staticVariants are variants that SAP delivers without ABAP Unit. We cannot see which checks
// a variant has. DEFAULT is not here, because a site can put its own variant in that place.
var staticVariants = []string{"FUNCTIONAL_DB", "PERFORMANCE_DB", "S4HANA_READINESS"}

// isStaticVariant also knows the variants for one target release, such as S4HANA_READINESS_2023.
func isStaticVariant(name string) bool {
	release, isForRelease := strings.CutPrefix(name, "S4HANA_READINESS_")
	return slices.Contains(staticVariants, name) || (isForRelease && len(release) == len("2023") && rfc.AllDigits(release))
}

// ATCVariants lists the check variants whose names contain a text. The system's default is first.
func (s *Service) ATCVariants(ctx context.Context, text string) ([]string, error) {
	variants, err := access.Read(ctx, s.system, "atc_variants", s.variants)
	wanted := strings.Trim(rfc.Name(text), "*")
	return slices.DeleteFunc(variants, func(name string) bool { return !strings.Contains(name, wanted) }), err
}

// checkVariant refuses an ATC variant that the system is not known to have. SAP accepts
// any name, and the run would then pass without the checks that the caller wanted.
func (s *Service) checkVariant(ctx context.Context, d adt.Doer, variant string) error {
	if variant == "" {
		return nil
	}
	exact, err := check.Variants(ctx, d, variant)
	if adt.IsLinkFailure(err) {
		return err
	} else if slices.Contains(exact, variant) {
		return nil
	}
	variants, err := s.variants(ctx, d)
	if err != nil || slices.Contains(variants, variant) {
		return err
	}
	refusal := rfc.Invalid("variant", "%s", errtext.Unknown("ATC variant", variant, variants))
	refusal.Hint = "Nothing was checked. Leave variant out to use the system's default. If a variant is missing from the list, the user may lack the right to read the table SCICHKV_HD."
	return refusal
}

// variants lists the ATC variants from each source that answers. The default one is first.
func (s *Service) variants(ctx context.Context, d adt.Doer) ([]string, error) {
	settings, err := check.ReadATCSettings(ctx, d)
	if err != nil {
		return nil, err
	}
	names, err := check.Variants(ctx, d, "*")
	if adt.IsLinkFailure(err) {
		return nil, err
	}
	// A variant with a user's name beside it is that user's own, and ATC does not take it.
	rows, err := s.system.Dictionary.Rows(ctx, "SCICHKV_HD", []string{"CHECKVNAME"}, filter.Equal("CIUSER", ""))
	if err != nil && !guard.RefusedBySAP(err) {
		return nil, err
	}
	names = slices.DeleteFunc(append(names, slices.Concat(rows...)...), func(name string) bool { return name == settings.Variant })
	slices.Sort(names)
	return append([]string{settings.Variant}, slices.Compact(names)...), nil
}
