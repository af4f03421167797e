package guard

import (
	"context"
	"slices"

	"github.com/rfcmcp/rfc-mcp/internal/errtext"
	"github.com/rfcmcp/rfc-mcp/rfc"
)

// checkChange takes the policy's decision on a change, and adds the checks that
// every change must pass. It asks SAP only if nothing else denies the change.
func (g *Gate) checkChange(ctx context.Context, byPolicy decision) decision {
	if d := g.checkReadOnly(ctx, byPolicy); !d.isAllowed {
		return d
	}
	if d := g.checkDriver(ctx); !d.isAllowed {
		return d
	}
	return g.checkProduction(ctx)
}

func (p *Policy) checkMode() decision {
	if !p.ReadWrite {
		return deny(ruleReadOnly, "", "the policy's mode is read_only", setReadWrite)
	}
	return allow()
}

// checkReadOnly takes the policy's decision on a change, and adds the two things
// that can make a system read-only while the server runs: the caller and the switch.
func (g *Gate) checkReadOnly(ctx context.Context, byPolicy decision) decision {
	// This comes first, because a hint about the policy would not help this caller.
	if caller := CallerOf(ctx); caller.ReadOnly && !byPolicy.isFinal {
		return deny(ruleReadOnlyCaller, caller.Name, "caller {name} may only read",
			"Changes need a token that is not read-only, from the person who runs this server.")
	}
	if !byPolicy.isAllowed || g.config.ReadOnly == nil {
		return byPolicy
	}
	state, err := g.config.ReadOnly.Check(ctx)
	if err != nil {
		return undecided(err)
	}
	if state.On {
		return deny(ruleReadOnlySwitch, g.config.System, "system {name} has been switched to read-only{detail}",
			"The person who runs this server can switch it back with `rfc-mcp readonly {name} off`.").with(state.Explain(""))
	}
	return allow()
}

// checkPermit decides on the use of a permission of the ABAP toolset.
func (g *Gate) checkPermit(ctx context.Context, op *Op) decision {
	byPolicy := g.Policy().checkBoth(func(p *Policy) decision { return p.checkPermission(op.permission, op.packages) })
	if op.kind == opPermitLocal {
		return g.checkReadOnly(ctx, byPolicy)
	}
	if d := g.checkChange(ctx, byPolicy); !d.isAllowed {
		return d
	}
	if grant := g.Policy().fullRightsThrough(op.permission); grant != "" {
		if d := g.checkFullRights(ctx, grant); !d.isAllowed {
			return d
		}
	}
	return g.checkChangeOfCode(ctx, op)
}

func (p *Policy) checkPermission(permission Permission, packages []string) decision {
	if !slices.Contains(p.Permissions, permission) {
		hint := "Add {name} to {policy}PERMISSIONS."
		if !p.ReadWrite {
			hint = "Add {name} to {policy}PERMISSIONS, and set {policy}MODE=read_write."
		}
		return deny(rulePermission, string(permission), "the permission {name} is not granted", hint)
	}
	if !p.ReadWrite {
		return p.checkMode()
	}
	for _, name := range packages {
		if name = rfc.Name(name); name == "" {
			return denyAlways(rulePackage, "", "the object's package is not known", "Only objects whose package SAP reports can be changed.")
		}
		if !listed(p.Packages, name) {
			return deny(rulePackage, errtext.Clip(name), "package {name} is not among those that may be changed", "Add {name} to {policy}PACKAGES.")
		}
	}
	return allow()
}
