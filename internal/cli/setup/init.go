// Package setup connects a first SAP system. [Init] writes a settings file, and
// [Login] stores a password or a BTP logon in the keyring.
//
// Both test the logon once before they store anything. If SAP refuses it, they
// store nothing, because a server that kept trying a wrong password would lock
// the user.
package setup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/rfcmcp/rfc-mcp/internal/cli"
	"github.com/rfcmcp/rfc-mcp/internal/cli/clientconfig"
	"github.com/rfcmcp/rfc-mcp/internal/cli/doctor"
	"github.com/rfcmcp/rfc-mcp/internal/cli/prompt"
	"github.com/rfcmcp/rfc-mcp/internal/config"
	"github.com/rfcmcp/rfc-mcp/internal/config/login"
	"github.com/rfcmcp/rfc-mcp/internal/state/private"
	sdksetup "github.com/rfcmcp/rfc-mcp/sdk-setup"
)

// Init is one run of the init command. The exported fields are its flags.
type Init struct {
	cli.Streams
	// Host and ADTURL are addresses, in any form that people have at hand.
	Host, ADTURL string
	// Settings are NAME=value pairs. If a name is given twice, the last value counts.
	Settings []string
	// Store says where the password goes: "keyring", "file" or "auto".
	Store         string
	Force, NoTest bool

	prompter *prompt.Prompter
	draft    draft
}

// Run asks for what the flags leave open, tests the logon, and writes the settings file.
func (i *Init) Run(ctx context.Context, options config.Options) error {
	i.prompter = prompt.New(i.In, i.Err)
	path := config.FileToWrite(options)
	if err := i.applyFlags(); err != nil {
		return err
	}
	if err := i.checkOverwrite(ctx, path); err != nil {
		return err
	}
	if err := (interview{&i.draft, i.prompter, i.Err}).run(ctx); err != nil {
		return err
	}
	if !i.draft.hasRFC() {
		fmt.Fprintln(i.Err, "A web address gives the ABAP tools and tables. To call functions too, run init with --host SERVER and --adt-url ADDRESS.")
	}
	i.draft.addDefaultPolicy()
	settings, err := i.loadDraft(options)
	if err != nil {
		return err
	}
	system, password := &settings.Systems[0], ""
	if hasTwoLogons(system) {
		return errors.New("RFC and HTTP have different users or clients; set up one here, add the other to the file, and run `rfc-mcp login` for each route")
	}
	if err := i.offerNativeDriver(ctx, system); err != nil {
		return err
	}
	if err := i.confirmUnencrypted(ctx, system); err != nil {
		return err
	}
	// The password's place depends on how the system logs on without it.
	accounts, passwordSetting := system.Accounts(), "SAP_PASSWD"
	if system.RFC != nil && system.RFCAccount() == "" {
		passwordSetting = "ADT_PASSWD" // RFC logs on by other means.
	}
	if len(accounts) > 0 {
		if password, err = askPassword(ctx, i.prompter, system); err != nil {
			return err
		}
	}
	var testErr error
	if !i.NoTest && system.ADT.Key == nil {
		testErr = doctor.TestLogon(ctx, i.Out, *settings, *system)
		if errors.Is(testErr, doctor.ErrLogonRefused) {
			return fmt.Errorf("%w, so nothing was written", testErr)
		}
	}
	if err := i.write(ctx, path, accounts, passwordSetting, password); err != nil {
		return err
	}
	i.printNextStep(options, path, system, testErr)
	return testErr
}

func (i *Init) applyFlags() error {
	if !slices.Contains([]string{"auto", "keyring", "file"}, i.Store) {
		return cli.Usagef("--store takes keyring, file or auto")
	}
	for _, pair := range i.Settings {
		name, value, found := strings.Cut(pair, "=")
		if !found {
			return cli.Usagef("--set takes NAME=value")
		}
		i.draft.set(name, value)
	}
	if i.ADTURL != "" && !strings.Contains(i.ADTURL, "://") {
		i.ADTURL = "https://" + i.ADTURL
	}
	for _, given := range []struct{ flag, address string }{{"--adt-url", i.ADTURL}, {"--host", i.Host}} {
		if given.address == "" {
			continue
		}
		if err := i.draft.addAddress(given.address); err != nil {
			return cli.Usagef("%s: %w", given.flag, err)
		}
	}
	if i.draft.has("SYSTEMS", "BACKEND") {
		return cli.Usagef("init sets up one SAP system; add others to the file afterwards")
	}
	// A desktop client will not have this shell's variables, so the file must name the SDK.
	if home := os.Getenv(sdksetup.HomeVariable); home != "" && !i.draft.has(sdksetup.HomeVariable) {
		i.draft.set(sdksetup.HomeVariable, home)
	}
	return nil
}

// confirmUnencrypted stops before a password is sent over plain HTTP, unless the person
// agrees. A script is only told, because one more question would take its password's line.
func (i *Init) confirmUnencrypted(ctx context.Context, system *config.System) error {
	if !system.ADT.InClear() {
		return nil
	}
	fmt.Fprintf(i.Err, "%s is not https://, so the password and all data would cross the network unencrypted.\n", system.ADT.URL)
	if !i.prompter.AtTerminal() {
		return nil
	}
	if yes, err := i.prompter.Confirm(ctx, "Go on?"); yes || err != nil {
		return err
	}
	return errors.New("nothing was sent or written; use the system's HTTPS port, which is often 443 followed by the instance number")
}

// checkOverwrite returns an error if path holds settings that the user wants to keep.
func (i *Init) checkOverwrite(ctx context.Context, path string) error {
	if path == "" {
		return errors.New("you have no configuration folder; name a file with --env-file")
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a file", path)
	case i.Force || info.Size() == 0:
		return nil
	case i.prompter.AtTerminal():
		if yes, err := i.prompter.Confirm(ctx, path+" exists. Replace it, with its policy?"); yes || err != nil {
			return err
		}
	}
	return fmt.Errorf("%s exists and is left as it is; edit it, name another with --env-file, or replace it with --force", path)
}

// loadDraft loads the draft and no other settings, so that the logon test checks
// exactly what will be written. Only the state folder stays the usual one,
// because it remembers which passwords SAP has refused.
func (i *Init) loadDraft(options config.Options) (*config.Settings, error) {
	stateDir, err := config.StateDir(options)
	if err != nil {
		return nil, err
	}
	options.NoFile = true
	options.Environ = append([]string{config.Prefix + "STATE_DIR=" + stateDir}, i.draft.environ()...)
	settings, err := cli.LoadSettings(options)
	if err != nil {
		return nil, err
	}
	for _, warning := range settings.Warnings {
		fmt.Fprintln(i.Err, warning)
	}
	// The SDK reads its own variables from the environment.
	for _, s := range i.draft.settings {
		if !strings.HasPrefix(s.name, config.Prefix) {
			err = errors.Join(err, os.Setenv(s.name, s.value))
		}
	}
	return settings, err
}

// write writes the settings file. The password goes into the keyring or, if that
// is not wanted or not possible, into the file as passwordSetting.
func (i *Init) write(ctx context.Context, path string, accounts []string, passwordSetting, password string) error {
	var keyringErr error
	tryKeyring := password != "" && i.Store != "file"
	if tryKeyring {
		keyringErr = login.SavePassword(ctx, accounts, password)
	}
	report := "Wrote " + path + ", which only you can read."
	switch {
	case keyringErr != nil && i.Store == "keyring":
		return fmt.Errorf("nothing was written: %w", keyringErr)
	case keyringErr != nil:
		i.draft.set(passwordSetting, password)
		report += fmt.Sprintf(" The password is in it, as %v.", keyringErr)
	case tryKeyring:
		report += " The password is in the keyring."
	case password != "":
		i.draft.set(passwordSetting, password)
		report += " The password is in it."
	}
	text, err := i.draft.text()
	if err != nil {
		return errors.Join(fmt.Errorf("nothing was written: %w; keep a password with both kinds of quotes in the keyring or the environment", err), keyringErr)
	}
	if err := private.WriteFile(path, []byte(text)); err != nil {
		return err
	}
	fmt.Fprintln(i.Out, report)
	return nil
}

func (i *Init) printNextStep(options config.Options, path string, system *config.System, testErr error) {
	for _, pair := range options.Environ {
		if name, _, _ := strings.Cut(pair, "="); strings.HasPrefix(name, config.Prefix+"SAP_") || strings.HasPrefix(name, config.Prefix+"ADT_") {
			fmt.Fprintln(i.Out, name, "is set in the environment, which wins over the file.")
		}
	}
	if !i.draft.has("POLICY_TABLE_ALLOW_PATTERNS") {
		fmt.Fprintln(i.Out, "No table can be read or queried yet. The end of that file shows how to allow tables and postings.")
	}
	next, explanation := "config CLIENT --skill", "\nCLIENT is one of "+strings.Join(clientconfig.Names(), ", ")+"."
	if system.ADT.Key != nil {
		next, explanation = "login", ""
	} else if testErr != nil || i.NoTest {
		next, explanation = "doctor --connect", ""
	}
	flags := config.Options{EnvFile: path}.CommandFlags()
	fmt.Fprintln(i.Out, "Next:", flags.Complete("rfc-mcp "+next)+explanation)
}
