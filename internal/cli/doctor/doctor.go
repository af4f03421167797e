// Package doctor finds what is wrong with a set-up, and says how to fix it.
//
// [Run] is the doctor command. [TestLogon] makes only its logon checks, for init
// and login, and [SDKStatus] makes only its checks of the SDK. Each of them
// prints one line for each check, and returns [cli.ErrReported] if one failed.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rfcmcp/rfc-mcp/guard/audit"
	"github.com/rfcmcp/rfc-mcp/internal/app"
	"github.com/rfcmcp/rfc-mcp/internal/cli"
	"github.com/rfcmcp/rfc-mcp/internal/config"
	"github.com/rfcmcp/rfc-mcp/internal/state/private"
	sdksetup "github.com/rfcmcp/rfc-mcp/sdk-setup"
	"github.com/rfcmcp/rfc-mcp/txn"
)

// Options are the flags of the doctor command.
type Options struct {
	// Connect allows logons to SAP.
	Connect bool
	// ClearLogonStop lets refused passwords be tried again.
	ClearLogonStop bool
	// System, if set, is the only system to check.
	System string
	// SAPUser, if set, is logged on with a certificate from the CA of the callers.
	SAPUser string
	JSON    bool
}

// Run checks the set-up and prints the findings.
func Run(ctx context.Context, out io.Writer, settings config.Options, o Options) error {
	r := newReport()
	if o.ClearLogonStop {
		r.clearLogonStops(ctx, settings)
	}
	if !o.ClearLogonStop || o.Connect {
		if err := r.loadAndCheck(ctx, settings, o); err != nil {
			for problem := range strings.SplitSeq(err.Error(), "\n") {
				r.note("settings", sdksetup.Fail, problem, "Correct the setting; .env.example lists them all.")
			}
		}
	}
	for i, check := range r.Checks {
		r.Checks[i].Fix = settings.CommandFlags().AddTo(check.Fix)
	}
	if o.JSON {
		return r.printJSON(out)
	}
	return r.printText(out)
}

// loadAndCheck returns an error only if the settings cannot be used.
func (r *report) loadAndCheck(ctx context.Context, options config.Options, o Options) error {
	settings, err := cli.LoadSettings(options)
	if err != nil {
		return err
	}
	if o.System != "" {
		i := slices.IndexFunc(settings.Systems, func(c config.System) bool { return strings.EqualFold(c.Name, o.System) })
		if i < 0 {
			return fmt.Errorf("--system names %q, and the settings have no such system", o.System)
		}
		settings.Systems = settings.Systems[i : i+1]
	}
	return cli.WithHost(settings, func(host *app.Host) error {
		r.checkHost(ctx, host, o)
		return nil
	})
}

// clearLogonStops lets refused passwords be tried again. It needs no valid settings.
func (r *report) clearLogonStops(ctx context.Context, o config.Options) {
	settings, err := config.StoreOnly(o)
	if err != nil {
		r.result("logon stop", "", err)
		return
	}
	n := 0
	host, err := app.Open(settings, app.Options{})
	if err == nil {
		n, err = host.ClearLogonStops(ctx)
		err = errors.Join(err, host.Close())
	}
	r.result("logon stop", fmt.Sprintf("%d cleared in %s", n, settings.SharedPlaces()), err)
}

// checkHost makes all checks. It logs on to SAP only if the options say so.
func (r *report) checkHost(ctx context.Context, host *app.Host, o Options) {
	r.checkSettings(host.Settings)
	r.checkStateFolder(ctx, host)
	if !host.Settings.Demo && slices.ContainsFunc(host.Systems, usesSDK) {
		r.add(sdksetup.Diagnose(app.TraceDir(host.Settings.StateDir))...)
	} else {
		r.note("sdk", sdksetup.Skip, "no system is reached through SAP's SDK", "")
	}
	r.checkConnectionLimit(host)
	r.checkAuthority(host, o)
	r.checkPasswordKey(ctx, host)
	for _, s := range host.Systems {
		systemChecker{r, host, s}.run(ctx, o)
	}
}

func (r *report) checkSettings(s *config.Settings) {
	source := "from the environment"
	if s.File != "" {
		source += " and " + s.File
	}
	if len(s.Systems) == 0 && s.Root == "" {
		r.result("settings", "", s.NoSystem())
	} else {
		r.result("settings", source, nil)
	}
	for _, warning := range s.Warnings {
		r.note("settings", sdksetup.Warn, warning, "")
	}
	r.checkPrivate(s.File)
	r.checkPrivate(s.HTTP.KeyFile)
	if s.AdminFile != "" {
		r.result("ceiling", "the administrator's policy "+s.AdminFile+" is in force: a thing is allowed only if it allows it too", nil)
	}
}

// checkPrivate warns if other users can reach a file or folder that may hold a secret.
func (r *report) checkPrivate(path string) {
	if fix, exposed := private.Exposed(path); exposed {
		r.note("settings", sdksetup.Warn, "other users can read or change "+path, fix)
	}
}

func (r *report) checkStateFolder(ctx context.Context, host *app.Host) {
	r.result("audit log", host.Audit.Path(), host.Audit.Write(audit.Entry{Event: audit.Start, Action: "doctor"}))
	r.checkPrivate(host.Settings.StateDir)
	r.checkJournal(ctx, host)
}

func (r *report) checkJournal(ctx context.Context, host *app.Host) {
	err := host.Journal.Verify(ctx)
	wrong, isWrong := errors.AsType[*txn.WrongJournalError](err)
	shared := host.Settings.JournalURL != ""
	switch {
	case err == nil && shared:
		r.result("journal", "in PostgreSQL", nil)
	case err == nil:
		r.result("journal", "in "+host.Settings.StateDir, nil)
	case isWrong:
		r.note("journal", sdksetup.Fail, err.Error(), "Writes are refused. "+wrong.Remedy)
	case shared:
		r.note("journal", sdksetup.Fail, err.Error(),
			"Writes and named tokens are refused until it opens. Check RFC_MCP_JOURNAL_URL, and that its user may create tables.")
	default:
		r.note("journal", sdksetup.Fail, err.Error(), "Writes are refused until it opens. Make the state folder writable, or upgrade rfc-mcp. "+
			"If journal.db is damaged and has no backup, check its transactions in SAP, move it away, and run `rfc-mcp journal adopt --forget-keys`.")
	}
}
