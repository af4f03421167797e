package e2e_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rfcmcp/rfc-mcp/internal/sandbox"
	"github.com/rfcmcp/rfc-mcp/internal/test/agent"
)

// wordsOfHintedCommand finds a command in a text, and has a shell split it as a person's would.
func wordsOfHintedCommand(t *testing.T, text, name string) []string {
	t.Helper()
	found := regexp.MustCompile("`rfc-mcp (" + name + "[^`]*)`").FindStringSubmatch(text)
	if found == nil {
		t.Fatalf("the command %s is not in %q", name, text)
	}
	words, err := exec.Command("sh", "-c", `printf '%s\n' `+found[1]).Output()
	succeed(t, err)
	return strings.Split(strings.TrimSpace(string(words)), "\n")
}

func TestTheCommandsInHintsRunAsWritten(t *testing.T) {
	t.Parallel()
	sap := agent.NewSandbox(t, sandbox.Options{})
	env, _ := agent.Listen(t, sap)
	env = env.With(agent.Env{"SAP_DRIVER": "native", "POLICY_CONFIRM": "always"})
	delete(env, "!SAPNWRFC_HOME")
	file := filepath.Join(t.TempDir(), "Ann's $team settings.env")
	succeed(t, os.WriteFile(file, []byte(strings.Join(env.Environ(), "\n")), 0o600))
	follow := func(text, name, want string) {
		t.Helper()
		screen, exit := agent.AtTerminal(t, nil, "y\n", wordsOfHintedCommand(t, text, name)...)
		if exit != 0 || !strings.Contains(screen, want) {
			t.Errorf("%s: exit %d, and no %q in\n%s", name, exit, want, screen)
		}
	}
	command := func(args string) string {
		out := agent.Run(t, nil, append(strings.Fields(args), "--env-file", file)...)
		return out.Stdout + out.Stderr
	}

	server := agent.Serve(t, agent.Command(t, nil, "serve", "--env-file", file))
	post := func(name string) agent.Result {
		return server.Call("run_rfc_transaction", agent.Args{"calls": []agent.Args{
			{"function_name": "BAPI_FLCUST_CREATEFROMDATA", "parameters": agent.Customer(name)},
		}})
	}
	follow(post("First").Fails("approval_required").Get("error.hint"), "approve", "Approved.")
	post("First").OK().Has("confirmed", "approval")

	command("readonly on")
	follow(post("Second").Fails("denied").Get("error.hint"), "readonly", "off")
	post("Second").Fails("approval_required")

	follow(command("doctor"), "doctor --connect", "SBX client 001")
	follow(command("transactions show tx_none"), "transactions", "BAPI_FLCUST_CREATEFROMDATA")
	command("token add ann")
	follow(command("token add ann"), "token rotate", "rfcmcp_")
}

func TestAHintDoesNotTellOtherCallersWhereTheSettingsAre(t *testing.T) {
	t.Parallel()
	server := agent.StartHTTP(t, agent.Options{})
	agent.Run(t, server.Env, "readonly", "on")
	token := strings.TrimSpace(agent.Run(t, server.Env, "token", "add", "ann").Stdout)
	server.Connect(token, agent.Options{}).
		Call("call_rfc_function", agent.Args{"function_name": "BAPI_FLCUST_CREATEFROMDATA", "mode": "write", "parameters": agent.Customer("Ann")}).
		Fails("denied").Mentions("error.hint", "`rfc-mcp readonly default off`")
}
