package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rfcmcp/rfc-mcp/internal/errtext"
)

// input is the text of the settings, and what has been found wrong with it.
// Its names are without [Prefix], but with the name of their system.
type input struct {
	values map[string]value
	// known has the names that a reader has asked for.
	known    map[string]bool
	problems []error
	warnings []string
	// systems are the names that a system may have, or patterns for them.
	systems []string
}

// value is a setting's text. dir is the folder of the file that gave it, if a file did.
type value struct{ text, dir string }

func newInput() *input { return &input{values: map[string]value{}, known: map[string]bool{}} }

func (in *input) names() []string { return slices.Sorted(maps.Keys(in.values)) }

// variables returns the environment by names in upper case.
func (o Options) variables() map[string]string {
	environ := map[string]string{}
	for _, pair := range o.Environ {
		name, text, _ := strings.Cut(pair, "=")
		environ[strings.ToUpper(name)] = text
	}
	return environ
}

// namedFile returns the settings file that a flag or the environment names, and whether one of them asks for the demo.
func (o Options) namedFile(environ map[string]string) (file string, isDemo bool) {
	file = resolve(cmp.Or(o.EnvFile, environ[Prefix+"ENV_FILE"]), "")
	return file, o.Demo || strings.EqualFold(environ[Prefix+"BACKEND"], "demo")
}

// gather reads the settings file, and then the environment over it. If the file
// has a fault, the results still hold everything that could be read.
func gather(o Options) (*Settings, *reader, error) {
	environ := o.variables()
	r := newReader(newInput(), "")
	r.known["ENV_FILE"] = true
	file, isDemo := o.namedFile(environ)
	s := &Settings{File: file, CommandFlags: o.CommandFlags(), Exports: map[string]string{}}
	isNamed := s.File != ""
	// The default file describes a real system, whose policy would spoil the demo.
	if !isNamed && !isDemo {
		s.File = DefaultFile()
	}
	var err error
	if o.NoFile {
		s.File = ""
	} else if s.File != "" {
		err = s.readFile(r, environ)
	}
	for name, text := range environ {
		if name, isOurs := strings.CutPrefix(name, Prefix); isOurs {
			r.checkVariable(name, text)
			r.values[name] = value{text: text}
		} else if isDeclared(name) && isRestriction(name) {
			r.problems = append(r.problems, fmt.Errorf("the variable %s would have no effect; name it %s%[1]s", name, Prefix))
		}
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return s, r, err
	}
	if isNamed {
		return s, r, fmt.Errorf("the settings file %s does not exist; give its full path", s.File)
	}
	s.File, s.missingFile = "", s.File
	return s, r, nil
}

func (s *Settings) readFile(r *reader, environ map[string]string) error {
	assignments, err := readEnvFile(s.File)
	dir := filepath.Dir(s.File)
	for _, a := range assignments {
		name, isOurs := strings.CutPrefix(a.name, Prefix)
		_, inEnviron := environ[a.name]
		switch {
		case isOurs:
			r.assign(name, a, dir)
		case slices.Contains(exportedPaths, name) && !inEnviron:
			s.Exports[name] = resolve(a.value, dir)
		case slices.Contains(exportedTexts, name) && !inEnviron:
			s.Exports[name] = a.value
		case isProtectionWithoutPrefix(name):
			r.problems = append(r.problems, fmt.Errorf("%s, line %d: %s is not a setting; their names start with %s", s.File, a.line, name, Prefix))
		case strings.Contains(name, "SAP_") || strings.HasPrefix(name, "ADT_") || isDeclared(name):
			r.warnings = append(r.warnings, fmt.Sprintf("%s is ignored; the names of settings start with %s", name, Prefix))
		}
	}
	return err
}

// assign takes one line of a file. If a setting has several lines, the last one
// counts. That is refused where it could lose a denial or try a wrong password, and where
// an empty line, such as one from a template, would turn a protection off.
func (r *reader) assign(name string, a assignment, dir string) {
	if earlier := r.values[name].text; earlier != "" && earlier != a.value {
		turnsOff := a.value == "" && containsAny(name, "POLICY_CONFIRM", "SNC_PARTNERNAME", "SAP_IDENTITY")
		if turnsOff || strings.Contains(name, "DENY") || isSecret(name) {
			r.fail(name, "is set again on line %d; keep one line", a.line)
		} else {
			r.warn(name, "is set again on line %d, which counts", a.line)
		}
	}
	r.values[name] = value{a.value, dir}
}

// addressSettings are those of which a system needs at least one.
var addressSettings = []string{"SAP_ASHOST", "SAP_MSHOST", "SAP_WSHOST", "SAP_DEST", "ADT_URL", "ADT_HOST", "ADT_SERVICE_KEY"}

// skipUnlistedSystems marks as known the settings of each system that has an
// address but is not in SYSTEMS. They would otherwise be reported as misspelt
// settings of another system.
func (r *reader) skipUnlistedSystems() {
	names := r.names()
	for _, name := range names {
		for _, address := range addressSettings {
			system, isAddress := strings.CutSuffix(name, "_"+address)
			if !isAddress || r.known[name] {
				continue
			}
			r.warn(system+"_*", "settings are not used, since %sSYSTEMS does not name %s", Prefix, system)
			for _, other := range names {
				if setting, found := strings.CutPrefix(other, system+"_"); found && scopeOf(setting) != Global {
					r.known[other] = true
				}
			}
		}
	}
}

// isProtection reports whether a name that is not a setting seems meant to deny something,
// to turn on encryption, to keep callers apart or to share the journal. Without it the
// user would be less safe than they think, so such a name stops the program.
func isProtection(name string) bool {
	return containsAny(name, "POLICY", "DENY", "DENIED", "BLOCK", "BLACKLIST", "FORBID", "EXCLUDE", "READ_ONLY", "READONLY",
		"SNC_PARTNERNAME", "SAP_IDENTITY", "JOURNAL_URL")
}

// isProtectionWithoutPrefix is narrower than isProtection, because other programs may
// keep names such as DB_READONLY or RESTART_POLICY in the same file.
func isProtectionWithoutPrefix(name string) bool {
	isWholeName := slices.Contains([]string{"READ_ONLY", "READONLY", "JOURNAL_URL"}, strings.TrimPrefix(name, "SAP_"))
	return isWholeName || containsAny(name, "POLICY_", "DENY_PATTERN", "SNC_PARTNERNAME", "SAP_IDENTITY")
}

func containsAny(name string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(name, word) })
}

func isDeclared(name string) bool {
	return slices.ContainsFunc(Declarations, func(d Declaration) bool { return d.Name == name })
}

// reportUnknown names the settings that nobody has read.
func (r *reader) reportUnknown() {
	for _, name := range r.names() {
		if r.known[name] {
			continue
		}
		message, meant := "is not a known setting", ""
		if near := errtext.Nearest(name, slices.Sorted(maps.Keys(r.known))); len(near) > 0 {
			meant = near[0]
			if r.known["POLICY_"+name] { // The nearest to TABLE_DENY_PATTERNS would be the list of functions.
				meant = "POLICY_" + name
			}
			message += "; did you mean " + Prefix + meant + "?"
		}
		if isProtection(name) || isProtection(meant) {
			r.fail(name, "%s", message)
		} else {
			r.warn(name, "%s", message)
		}
	}
}
