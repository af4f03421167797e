// Package clientconfig writes the configuration with which an MCP client starts
// the server, in that client's own format. It also installs the agent skill.
// [Command] is the config command.
package clientconfig

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rfcmcp/rfc-mcp/internal/config"
)

// Server says how to start the server. It holds no secret.
type Server struct {
	// Name is the client's name for the server.
	Name    string
	Command string
	Args    []string
	Env     map[string]string
	// Passed names variables that the server needs from the client's own environment.
	Passed []string
	// OS is the system that the client runs on, as in runtime.GOOS.
	OS string
}

// Client is an MCP client.
type Client struct {
	Name string
	// Config returns the text for the client's file. Place says where that file is.
	Config, Place func(Server) string
}

const claudeCode, claudeDesktop = "claude-code", "claude-desktop"

// All lists the clients.
func All() []Client {
	return []Client{
		{claudeCode, jsonConfig("mcpServers", "stdio"), claudeCodePlace},
		{claudeDesktop, jsonConfig("mcpServers", ""), claudeDesktopPlace},
		{"vscode", jsonConfig("servers", "stdio"), func(Server) string {
			return "Merge this into .vscode/mcp.json, or into the file that the command \"MCP: Open User Configuration\" opens."
		}},
		{"cursor", jsonConfig("mcpServers", "stdio"), func(Server) string {
			return "Merge this into .cursor/mcp.json, in your home folder or in a project."
		}},
		{"codex", codexConfig, func(Server) string { return "Add this to .codex/config.toml in your home folder." }},
		{"other", jsonConfig("mcpServers", ""), func(Server) string {
			return "Most clients take this form. Otherwise add a server of the type stdio, with this command, these arguments and these variables."
		}},
	}
}

// Find returns the named client. Case, blanks and dashes do not count.
func Find(name string) (Client, bool) {
	plain := strings.NewReplacer("-", "", "_", "", " ", "").Replace
	if strings.EqualFold(name, "generic") {
		name = "other"
	}
	for _, c := range All() {
		if strings.EqualFold(plain(c.Name), plain(name)) {
			return c, true
		}
	}
	return Client{}, false
}

func jsonConfig(section, transport string) func(Server) string {
	type entry struct {
		Type    string            `json:"type,omitempty"`
		Command string            `json:"command"`
		Args    []string          `json:"args"`
		Env     map[string]string `json:"env,omitempty"`
	}
	return func(s Server) string {
		return asJSON(map[string]map[string]entry{section: {s.Name: {transport, s.Command, s.Args, s.Env}}}, jsontext.WithIndent("  ")) + "\n"
	}
}

func asJSON[T any](v T, options ...json.Options) string {
	text, _ := json.Marshal(v, append(options, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))...) // Strings, and lists and maps of them, always marshal.
	return string(text)
}

// codexToolTimeout is in seconds. Codex's default of one minute would end a call
// before the server can report its outcome.
const codexToolTimeout = 600

// codexConfig writes TOML. Its strings and arrays can be written as in JSON.
func codexConfig(s Server) string {
	// Codex starts a server with few variables, and without these the server
	// would not find its state folder, the keyring, or the screen for a browser.
	passed := map[string][]string{
		"windows": {"APPDATA", "LOCALAPPDATA", "SYSTEMROOT"},
		"linux":   {"DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY"},
	}[s.OS]
	var text strings.Builder
	fmt.Fprintf(&text, "[mcp_servers.%s]\ncommand = %s\nargs = %s\nenv_vars = %s\ntool_timeout_sec = %d\n",
		s.Name, asJSON(s.Command), asJSON(s.Args), asJSON(append(passed, s.Passed...)), codexToolTimeout)
	if len(s.Env) > 0 {
		fmt.Fprintf(&text, "\n[mcp_servers.%s.env]\n", s.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		fmt.Fprintf(&text, "%s = %s\n", asJSON(name), asJSON(s.Env[name]))
	}
	return text.String()
}

func claudeDesktopPlace(s Server) string {
	folder := map[string]string{"windows": `%APPDATA%\Claude\`, "darwin": "~/Library/Application Support/Claude/"}[s.OS]
	return "Merge this into " + folder + "claude_desktop_config.json (Settings, Developer, Edit Config), and restart Claude."
}

func claudeCodePlace(s Server) string {
	// --env takes any number of values, so another option must follow it.
	words := []string{"claude", "mcp", "add"}
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		words = append(words, "--env", name+"="+s.Env[name])
	}
	words = slices.Concat(words, []string{"--transport", "stdio", "--scope", "user", s.Name, "--", s.Command}, s.Args)
	for i, word := range words {
		words[i] = config.QuoteWord(word, s.OS)
	}
	shell := ""
	if s.OS == "windows" {
		shell = " in PowerShell"
	}
	return "Merge this into a project's .mcp.json. Or, for all your projects, run" + shell + ":\n\n  " + strings.Join(words, " ")
}
