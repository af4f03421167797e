package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rfcmcp/rfc-mcp/internal/cli/hints"
	"github.com/rfcmcp/rfc-mcp/internal/config"
	"github.com/rfcmcp/rfc-mcp/internal/mcpserver/guides"
	"github.com/rfcmcp/rfc-mcp/internal/tools/toolsets"
)

func TestRewordedHintsNameCommandsAndFlagsThatExist(t *testing.T) {
	root, flags := rootCommand(), ""
	for _, command := range root.Commands() {
		flags += command.Flags().FlagUsages()
	}
	// These work on several calls or on an open transaction, which no command does.
	withoutCommand := []string{"run_rfc_reads", "run_rfc_transaction", "commit_rfc_transaction", "rollback_rfc_transaction", "fetch_result"}
	for _, tool := range toolsets.New(nil, config.ToolsetRFC).Entries {
		reworded := hints.Wording{}.Text(tool.Name)
		command, _, err := root.Find(strings.Fields(strings.Trim(reworded, "`"))[1:])
		if (err != nil || command == root) && !slices.Contains(withoutCommand, tool.Name) {
			t.Errorf("%s becomes %s, which is no command", tool.Name, reworded)
		}
		for _, argument := range tool.Arguments() {
			flag := hints.Wording{}.Text(argument.Name)
			if (strings.HasPrefix(flag, "--") && !strings.Contains(flags, flag+" ")) || (hints.Wording{}).Text(flag) != flag {
				t.Errorf("%s becomes %s, which is no flag", argument.Name, flag)
			}
		}
	}
}

func TestTheGuidesNameOnlyToolsAndArgumentsThatExist(t *testing.T) {
	// These are keys and values of results, error codes, and names of includes.
	known := strings.Fields(`activation_failed approval_required approval_url bapi_error flags_for from_call internal_amounts
		invalid_argument outcome_unknown selection_texts text_symbols transaction_failed transaction_lost validated_only`)
	for _, tool := range toolsets.New(nil, config.ToolsetRFC, config.ToolsetABAP, config.ToolsetFiles).Entries {
		known = append(known, tool.Name)
		for _, argument := range tool.Arguments() {
			known = append(append(known, argument.Name), argument.Enum...)
		}
	}
	for _, file := range guides.Skill() {
		for _, name := range regexp.MustCompile(`\b[a-z]+(_[a-z]+)+\b`).FindAllString(file.Text, -1) {
			if !slices.Contains(known, name) {
				t.Errorf("%s names %s", file.Path, name)
			}
		}
	}
}

func TestAHintAddsOnlyFlagsThatTheCommandTakes(t *testing.T) {
	for _, command := range rootCommand().Commands() {
		if command.Name() == "serve" || command.Name() == "demo" {
			continue
		}
		completed := config.CommandFlags{Demo: true}.Complete(command.CommandPath())
		for _, leaf := range append(command.Commands(), command) {
			takesDemo := leaf.Flag("demo") != nil
			if leaf.Runnable() && takesDemo != strings.HasSuffix(completed, " --demo") {
				t.Errorf("%s takes --demo: %v, but a hint has %q", leaf.CommandPath(), takesDemo, completed)
			}
		}
	}
}
