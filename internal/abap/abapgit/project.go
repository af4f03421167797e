package abapgit

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/rfcmcp/rfc-mcp/rfc/fault"
)

const settingsFile = ".abapgit.xml"

// Project is the objects under one path of a workspace.
type Project struct {
	*Workspace
	// Path is the folder or file that was asked for.
	Path    string
	Objects []*Object
	// Skipped says what could not be looked into, and why.
	Skipped []string
}

// Project finds the objects under a path. In a folder with .abapgit.xml, it reads the
// starting folder. In any other folder, it reads src if that exists. If the path is a
// file, the project has only that file.
func (w *Workspace) Project(typed string) (*Project, error) {
	name, info, err := w.Resolve(typed)
	if err != nil {
		return nil, err
	}
	p := &Project{Workspace: w, Path: name}
	files := []string{name}
	repositories := repositories{workspace: w, byFolder: map[string]*repository{}}
	if info.IsDir() {
		start, err := repositories.start(name)
		if err != nil {
			return nil, err
		}
		if files, p.Skipped, err = w.Files(start); err != nil {
			return nil, err
		}
	}
	var installed []string
	for _, file := range files {
		repository, err := repositories.of(path.Dir(file))
		if err != nil {
			return nil, err
		}
		if !info.IsDir() || repository.wouldInstall(file) {
			installed = append(installed, file)
		}
	}
	p.Objects = groupFiles(installed, func(dir string) string { return repositories.byFolder[dir].packageOf(dir) })
	return p, nil
}

// ObjectsOf groups files into objects, which have no package.
func ObjectsOf(files []string) []*Object {
	return groupFiles(files, func(string) string { return "" })
}

func groupFiles(files []string, packageOf func(dir string) string) (objects []*Object) {
	byKey := map[[3]string]*Object{}
	for _, file := range files {
		name, kind, ok := ParseFileName(path.Base(file))
		if !ok {
			continue
		}
		key := [3]string{path.Dir(file), name, kind}
		if byKey[key] == nil {
			byKey[key] = newObject(name, kind, packageOf(path.Dir(file)))
			objects = append(objects, byKey[key])
		}
		byKey[key].Files = append(byKey[key].Files, file)
	}
	return objects
}

// Glob returns the paths in the project's folder whose names match a pattern, in order.
func (p *Project) Glob(pattern string) (paths []string) {
	entries, _ := fs.ReadDir(p.root.FS(), p.Path) // A file has no entries.
	for _, entry := range entries {
		if matches, _ := path.Match(pattern, entry.Name()); matches {
			paths = append(paths, path.Join(p.Path, entry.Name()))
		}
	}
	return paths
}

// Nearest looks for a file with one of the names in the project's folder, and then in each
// folder above it. It returns the path of the first that it finds, or "".
func (p *Project) Nearest(names ...string) string {
	for dir := p.Path; ; dir = path.Dir(dir) {
		for _, name := range names {
			if file := path.Join(dir, name); p.Exists(file) {
				return file
			}
		}
		if dir == "." {
			return ""
		}
	}
}

// Whole returns the repository that the project is a part of. Without .abapgit.xml, that
// is the project itself. For a single file, it is the file's folder.
func (p *Project) Whole() (*Project, error) {
	dir := p.Path
	if settings := p.Nearest(settingsFile); settings != "" {
		dir = path.Dir(settings)
	} else if len(p.Objects) == 1 && p.Objects[0].Files[0] == p.Path {
		dir = path.Dir(p.Path)
	}
	if dir == p.Path {
		return p, nil
	}
	return p.Project(dir)
}

// ErrEmpty returns the error for a check that found no source. Such a check must not look
// as if it had passed.
func (p *Project) ErrEmpty() error {
	return fault.New(fault.NotFound, "there is no ABAP source under %s", strings.Join(append([]string{p.Path}, p.Skipped...), "; ")).
		WithHint("Give the folder that holds .abapgit.xml, or files named like zcl_a.clas.abap.")
}

// maxFiles is the most files under one path.
const maxFiles = 200_000

// Files lists the files under a folder, in order. It leaves out hidden folders
// and node_modules, and does not follow links to folders.
func (w *Workspace) Files(dir string) (files, skipped []string, err error) {
	err = fs.WalkDir(w.root.FS(), dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil && name == dir:
			return describeError(name, err)
		case err != nil:
			skipped = append(skipped, describeError(name, err).Error())
		case name != dir && (entry.Name()[0] == '.' || entry.Name() == "node_modules"):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case entry.Type().IsRegular():
			files = append(files, name)
		case !entry.IsDir():
			if info, err := w.root.Stat(name); err != nil {
				skipped = append(skipped, describeError(name, err).Error())
			} else if !info.Mode().IsRegular() {
				skipped = append(skipped, name+" is a link to a folder, or not a regular file")
			} else {
				files = append(files, name)
			}
		}
		if len(files)+len(skipped) > maxFiles {
			return fault.New(fault.InvalidArgument, "there are more than %d files under %s", maxFiles, dir).WithHint("Give the path of one repository.")
		}
		return nil
	})
	return files, skipped, err
}

// Find returns the object with a name. For a function module, it returns its part of the
// group. The type is optional, and is a code such as CLAS or a label such as class. If
// several objects have the name, those with ABAP code are preferred.
func (p *Project) Find(name, objectType string) (*Object, error) {
	name = strings.ToUpper(strings.ReplaceAll(strings.TrimSpace(name), "#", "/"))
	matches := slices.DeleteFunc(slices.Clone(p.Objects), func(o *Object) bool { return o.Name != name || !o.IsOfType(objectType) })
	if len(matches) == 0 {
		for _, o := range p.Objects {
			if part := o.part(name); part != nil && (o.IsOfType(objectType) || isPartType(objectType)) {
				matches = append(matches, part)
			}
		}
	}
	if withCode := slices.DeleteFunc(slices.Clone(matches), func(o *Object) bool { return len(o.Sources()) == 0 }); len(withCode) > 0 {
		matches = withCode
	}
	switch len(matches) {
	case 0:
		return nil, fault.New(fault.NotFound, "there is no %s %s under %s", cmp.Or(objectType, "object"), name, p.Path).WithHint("%s", p.similar(name))
	case 1:
		return matches[0], nil
	}
	var places []string
	for _, o := range matches {
		places = append(places, o.Type+" in "+path.Dir(o.Files[0]))
	}
	return nil, fault.New(fault.InvalidArgument, "%s names several objects: %s", name, strings.Join(places, ", ")).
		WithHint("Add object_type, or a path that holds only one of them.")
}

// maxNameLength is well above any object's name, and bounds the search for a near one.
const maxNameLength = 120

func (p *Project) similar(name string) string {
	hint, best := "list_objects shows what is there.", len(name)/3+1
	if len(name) > maxNameLength {
		return hint
	}
	for _, o := range p.Objects {
		if distance := levenshtein.ComputeDistance(name, o.Name); distance < best {
			hint, best = "The nearest is "+o.TypeLabel+" "+o.Name+".", distance
		}
	}
	return hint
}
