package abapdev

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/rfcmcp/rfc-mcp/internal/abapdev/access"
	"github.com/rfcmcp/rfc-mcp/internal/abapdev/edit"
	"github.com/rfcmcp/rfc-mcp/internal/adt"
	"github.com/rfcmcp/rfc-mcp/internal/adt/repo"
	"github.com/rfcmcp/rfc-mcp/rfc"
)

// ListedObject is an object in a list.
type ListedObject struct {
	Name        string `json:"name"`
	Type        string `json:"type"`
	Package     string `json:"package"`
	Description string `json:"description"`
}

func listObjects(refs []adt.Ref) []ListedObject {
	list := make([]ListedObject, len(refs))
	for i, r := range refs {
		list[i] = ListedObject{r.Name, repo.TypeName(r.Type), r.Package, r.Description}
	}
	return list
}

// Search finds objects by a name pattern with *, and reports whether there are
// more than limit. If a name without * matches nothing, it is taken as part of a name.
func (s *Service) Search(ctx context.Context, pattern string, filter repo.Filter, limit int) (objects []ListedObject, more bool, err error) {
	pattern = rfc.Name(pattern)
	const longest = 120
	if pattern == "" || len(pattern) > longest {
		return nil, false, rfc.Invalid("query", "must be a name or a pattern such as ZCL_*, of at most %d bytes", longest)
	}
	refs, err := access.Read(ctx, s.system, "search "+pattern, func(ctx context.Context, d adt.Doer) (refs []adt.Ref, err error) {
		search := repo.Search
		if filter.Type == repo.BAdI {
			search = s.system.Directory.SearchBAdIs
		}
		refs, more, err = search(ctx, d, pattern, filter, limit)
		if err == nil && len(refs) == 0 && !strings.Contains(pattern, "*") {
			refs, more, err = search(ctx, d, "*"+pattern+"*", filter, limit)
		}
		return refs, err
	})
	// One of the first hits is often changed next. Knowing its package saves a request then.
	const remembered = 20
	for _, ref := range refs[:min(len(refs), remembered)] {
		if o, known := repo.ObjectAt(ref.URI); known && o.Name == ref.Name && o.Include == "" {
			s.system.Directory.Remember(o, ref.Package)
		}
	}
	return listObjects(refs), more, err
}

// Package lists the objects that lie directly in a package.
func (s *Service) Package(ctx context.Context, name string) ([]ListedObject, error) {
	return access.Read(ctx, s.system, auditTarget("package", name), func(ctx context.Context, d adt.Doer) ([]ListedObject, error) {
		name, err := repo.ParseName("name", name)
		if err != nil {
			return nil, err
		}
		refs, err := repo.Children(ctx, d, repo.Object{Type: repo.Package, Name: name})
		return listObjects(refs), err
	})
}

// PackageTree lists up to 500 objects of a package and its subpackages, from offset on.
func (s *Service) PackageTree(ctx context.Context, name string, offset int) ([]ListedObject, Position, error) {
	const size = 500
	var more bool
	refs, err := access.Read(ctx, s.system, auditTarget("package_tree", name), func(ctx context.Context, d adt.Doer) (refs []adt.Ref, err error) {
		if name, err = repo.ParseName("name", name); err == nil {
			refs, more, err = repo.Walk(ctx, d, name, offset+size)
		}
		return refs, err
	})
	objects, position := window(listObjects(refs), offset, size)
	if more {
		position = Position{NextOffset: len(refs)}
	}
	return objects, position, err
}

// auditTarget names an operation and its subject, which may be empty, for the audit log.
func auditTarget(operation, subject string) string {
	return strings.TrimSpace(operation + " " + subject)
}

// InactiveObjects lists the user's inactive objects.
func (s *Service) InactiveObjects(ctx context.Context) ([]edit.InactiveObject, error) {
	return access.Read(ctx, s.system, "inactive", edit.ListInactive)
}

// Users lists the system's users, each as its id and full name, that contain a word.
func (s *Service) Users(ctx context.Context, word string) ([]string, error) {
	names, err := access.Read(ctx, s.system, auditTarget("users", word), repo.Users)
	var users []string
	for _, id := range slices.Sorted(maps.Keys(names)) {
		users = append(users, strings.TrimSpace(id+" "+names[id]))
	}
	return containing(users, word), err
}

// Features lists the features of the system's ADT whose titles contain a word.
func (s *Service) Features(ctx context.Context, word string) ([]string, error) {
	titles, err := access.Read(ctx, s.system, auditTarget("features", word), repo.Features)
	return containing(titles, word), err
}

func containing(items []string, word string) []string {
	return slices.DeleteFunc(items, func(item string) bool { return !strings.Contains(strings.ToUpper(item), rfc.Name(word)) })
}

// CreatableTypes lists the types of object that can be created on the system.
func (s *Service) CreatableTypes(ctx context.Context) ([]repo.CreatableType, error) {
	return access.Read(ctx, s.system, "types", repo.CreatableTypes)
}

// Components lists the installed software components.
func (s *Service) Components(ctx context.Context) ([]repo.Component, error) {
	return access.Read(ctx, s.system, "components", repo.Components)
}

// SystemInfo describes the system and the logon.
type SystemInfo struct {
	// Release is that of SAP_BASIS.
	Release string `json:"release"`
	Client  string `json:"client"`
	User    string `json:"user,omitempty"`
	// Details are about the server, the kernel and the database. Only newer releases give them.
	Details map[string]string `json:"details,omitempty"`
}

// SystemInfo describes the system.
func (s *Service) SystemInfo(ctx context.Context) (*SystemInfo, error) {
	return access.Read(ctx, s.system, "system", func(ctx context.Context, d adt.Doer) (*SystemInfo, error) {
		components, err := repo.Components(ctx, d)
		if err != nil {
			return nil, err
		}
		info := &SystemInfo{Client: s.system.Client, User: s.system.User(ctx)}
		if i := slices.IndexFunc(components, func(c repo.Component) bool { return c.Name == "SAP_BASIS" }); i >= 0 {
			info.Release = components[i].Release
		}
		info.Details, err = repo.SystemDetails(ctx, d)
		if adt.NotFound(err) || adt.HasStatus(err, http.StatusNotImplemented) {
			return info, nil
		}
		return info, err
	})
}
