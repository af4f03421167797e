package abapdev

import (
	"context"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/rfcmcp/rfc-mcp/internal/abap"
	"github.com/rfcmcp/rfc-mcp/internal/abapdev/access"
	"github.com/rfcmcp/rfc-mcp/internal/abapdev/source"
	"github.com/rfcmcp/rfc-mcp/internal/adt"
	"github.com/rfcmcp/rfc-mcp/internal/adt/repo"
)

// maxOutlinedParts is how many includes and function modules one outline reads.
const maxOutlinedParts = 200

// outlinedPart is the outline of an include or function module, or the reason why there is none.
type outlinedPart struct {
	heading, outline string
	includes         []string
}

// outlineParts outlines the includes of a program, or the includes and modules of a function
// group. Each stands below its type and name, because its line numbers count from its own start.
func (s *Service) outlineParts(ctx context.Context, main *source.Text) (string, error) {
	// ADT lists the parts of a group. Otherwise we follow the INCLUDE statements.
	isListed := main.Object.Type == repo.FunctionGroup && main.Via != source.ViaRFC
	var parts []repo.Object
	isKnown := map[repo.Object]bool{}
	follow := func(includes []string) {
		for _, name := range includes {
			if include, err := repo.ParseObject(repo.Include.Name, name, "", ""); err == nil && !isListed && !isKnown[include] {
				parts, isKnown[include] = append(parts, include), true
			}
		}
	}
	follow(abap.Parse(main.Text).Includes())
	if isListed {
		all, err := access.ReadObject(ctx, s.system, main.Object, sourcesOf)
		if err != nil {
			return "", err
		}
		parts = all[1:]
	}
	var b strings.Builder
	for done := 0; done < min(len(parts), maxOutlinedParts); {
		outlined, err := s.outlineEach(ctx, parts[done:min(len(parts), maxOutlinedParts)])
		if err != nil {
			return "", err
		}
		for _, part := range outlined {
			b.WriteString("\n" + part.heading + ":\n" + part.outline)
			follow(part.includes)
		}
		done += len(outlined)
	}
	for _, part := range parts[min(len(parts), maxOutlinedParts):] {
		fmt.Fprintf(&b, "\n%s: not read; outline it by itself\n", part)
	}
	return b.String(), nil
}

// outlineEach reads several parts at once. It fails only if the connection does.
func (s *Service) outlineEach(ctx context.Context, parts []repo.Object) ([]outlinedPart, error) {
	outlined := make([]outlinedPart, len(parts))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelReads)
	for i, o := range parts {
		group.Go(func() error {
			switch read, err := s.system.Source(ctx, o, repo.Inactive); {
			case adt.IsLinkFailure(err):
				return err
			case err != nil:
				outlined[i] = outlinedPart{heading: o.String(), outline: "not read: " + err.Error() + "\n"}
			default:
				file := abap.Parse(read.Text)
				outlined[i] = outlinedPart{read.Object.String(), outlineOfABAP(file), file.Includes()}
			}
			return nil
		})
	}
	return outlined, group.Wait()
}
