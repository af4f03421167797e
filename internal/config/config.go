// Package config reads the program's settings.
//
// [Load] reads one settings file and the environment, which wins over the file:
//
//	settings, err := config.Load(config.Options{
//		Environ:   os.Environ(),
//		AdminFile: config.AdminFilePath(),
//	})
//
// A value is used exactly as it was typed, or it is refused with the cause.
// The error lists every problem at once, and never quotes a secret.
//
// # Adding a setting
//
// Add a line to [Declarations], and read the setting by that name:
//
//	s.MaxOpen = r.integer("TRANSACTION_MAX_OPEN")
//
// The reader takes the default and the bounds from the declaration. Then write
// the reference and .env.example again:
//
//	go test ./cmd/rfc-mcp -run Reference -update
package config

import (
	"cmp"
	"errors"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rfcmcp/rfc-mcp/guard"
	"github.com/rfcmcp/rfc-mcp/internal/state/passwords"
	"github.com/rfcmcp/rfc-mcp/rfc/fault"
)

// The toolsets.
const (
	ToolsetRFC   = "rfc"
	ToolsetABAP  = "abap"
	ToolsetFiles = "files"
)

// Settings holds everything that the program was configured with.
type Settings struct {
	// File is the settings file that was read, if any.
	File string
	// CommandFlags give a command these same settings.
	CommandFlags CommandFlags
	// Demo says that the built-in sandbox takes the place of SAP.
	Demo     bool
	StateDir string
	// RealStateDir is what StateDir would be without the demo.
	RealStateDir string
	Toolsets     []string
	// SheetsDir is the folder for spreadsheets. SheetsMaxBytes bounds each caller's part of it.
	SheetsDir      string
	SheetsMaxBytes int64
	// Root is the folder of the files toolset.
	Root       string
	Files      Files
	HTTP       HTTP
	Identities Identities
	// Passwords says where the SAP passwords of callers are kept.
	Passwords passwords.Config
	// JournalURL, if set, names the PostgreSQL database of the journal and the named tokens.
	JournalURL string
	LogLevel   slog.Level
	// ReducedAudit leaves targets out of the audit log.
	ReducedAudit bool
	// OpenBrowser allows the console to open the person's browser.
	OpenBrowser bool

	// MaxRows and MaxBytes bound one result.
	MaxRows, MaxBytes int
	// MaxScanRows bounds what one SQL statement reads from SAP.
	MaxScanRows    int
	TransactionTTL time.Duration
	ApprovalTTL    time.Duration
	MaxOpen        int
	CacheTTL       time.Duration

	Systems []System
	// Policy governs what needs no system, such as running local tests.
	Policy guard.Policy

	// AdminFile is the administrator's policy file, if one is in force.
	AdminFile string

	// Exports are the file's variables for the SDK and other libraries, which
	// look for them in the process's environment.
	Exports map[string]string
	// Warnings are mistakes that do not stop the program.
	Warnings []string

	// missingFile is the default settings file, if it does not exist.
	missingFile string
}

// Options holds what the command line adds to the settings.
type Options struct {
	// Environ is the environment, as from os.Environ.
	Environ []string
	EnvFile string
	// NoFile says that no settings file is read.
	NoFile bool
	Demo   bool
	Root   string
	// ForPeople raises the default limits of a result, which are sized for a
	// model's context and not for a terminal or a file.
	ForPeople bool
	// AdminFile is the administrator's policy file, usually [AdminFilePath]. It need not exist.
	AdminFile string
}

// Load reads and checks the settings. It touches neither SAP nor the state folder.
func Load(o Options) (*Settings, error) {
	s, r, err := gather(o)
	if err != nil {
		return nil, err
	}
	admin, adminErr := readAdminFile(o.AdminFile)
	if admin != nil {
		s.AdminFile = o.AdminFile
	}
	s.Root = resolve(o.Root, "")
	s.Demo = r.choice("BACKEND") == "demo" || o.Demo
	if s.Demo {
		maps.Copy(r.defaults, demoDefaults)
	}
	if o.ForPeople {
		r.defaults["RESULT_MAX_TABLE_ROWS"] = "1000000"
		r.defaults["RESULT_MAX_SERIALIZED_BYTES"] = "1000000000"
	}
	s.readGeneral(r)
	s.readSystems(r, admin)
	s.readIni(o.Environ)
	s.readIdentities(r)
	s.readToolsets(r)
	s.readFiles(r)
	s.readHTTP(r)
	r.skipUnlistedSystems()
	r.reportUnknown()
	s.Warnings = r.warnings
	if err := errors.Join(append(r.problems, adminErr)...); err != nil {
		// A warning, such as one about a misspelt name, often explains the error.
		for _, warning := range r.warnings {
			err = errors.Join(err, errors.New(warning))
		}
		return nil, err
	}
	return s, nil
}

func (s *Settings) readGeneral(r *reader) {
	s.readStateDir(r)
	s.SheetsDir = cmp.Or(r.path("SHEETS_DIR"), filepath.Join(s.StateDir, "sheets"))
	s.SheetsMaxBytes = int64(r.integer("SHEETS_MAX_MEGABYTES")) << 20
	// slog knows the level "warning" as "warn". A faulty level is already reported.
	_ = s.LogLevel.UnmarshalText([]byte(strings.Replace(r.choice("LOG_LEVEL"), "warning", "warn", 1)))
	s.ReducedAudit = r.choice("AUDIT_LEVEL") == "reduced"
	s.OpenBrowser = r.flag("CONSOLE_OPEN_BROWSER")
	s.MaxRows = r.integer("RESULT_MAX_TABLE_ROWS")
	s.MaxScanRows = r.integer("QUERY_MAX_SCAN_ROWS")
	s.MaxBytes = r.integer("RESULT_MAX_SERIALIZED_BYTES")
	s.ApprovalTTL = r.seconds("APPROVAL_TTL_SECONDS")
	s.TransactionTTL = r.seconds("TRANSACTION_TTL_SECONDS")
	s.MaxOpen = r.integer("TRANSACTION_MAX_OPEN")
	s.CacheTTL = r.seconds("DISCOVERY_CACHE_TTL_SECONDS")
}

func (s *Settings) readToolsets(r *reader) {
	s.Toolsets = r.list("TOOLSETS")
	if len(s.Toolsets) == 0 {
		s.Toolsets = []string{ToolsetRFC}
	}
	switch {
	case s.Root != "" && len(s.Systems) == 0:
		s.Toolsets = []string{ToolsetFiles}
	case s.Root != "" && !s.Serves(ToolsetFiles):
		s.Toolsets = append(s.Toolsets, ToolsetFiles)
	}
}

// Serves reports whether a toolset is switched on.
func (s *Settings) Serves(toolset string) bool { return slices.Contains(s.Toolsets, toolset) }

// NoSystem explains that no SAP system is set, and where the program looked for settings.
func (s *Settings) NoSystem() error {
	places := "the environment"
	if file := cmp.Or(s.File, s.missingFile); file != "" {
		places += " or in " + file
	}
	hint := "Run `rfc-mcp init`, or set " + Prefix + "SAP_ASHOST, _SYSNR, _CLIENT, _USER and _PASSWD (see .env.example), or try the sandbox with --demo."
	if _, err := os.Stat(".env"); err == nil && s.File != resolve(".env", "") {
		hint = "The .env in this folder is not read unasked; if it is yours, pass --env-file .env. " + hint
	}
	return fault.New(fault.Unavailable, "no SAP system is set in %s", places).WithHint("%s", hint)
}
