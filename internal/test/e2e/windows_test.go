package e2e_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rfcmcp/rfc-mcp/internal/sandbox"
	"github.com/rfcmcp/rfc-mcp/internal/test/agent"
	"github.com/rfcmcp/rfc-mcp/internal/test/testkit"
)

// windows is a new Windows under Wine, with the program and the stand-in SDK's zip.
type windows struct {
	*testing.T
	prefix, program, sdkZip string
}

func newWindows(t *testing.T) *windows {
	if os.Getenv("RFCTEST_WINE") == "" {
		t.Skip("it needs Wine and mingw-w64, and is run by `make test-windows`")
	}
	const compiler = "x86_64-w64-mingw32-gcc"
	build := func(env []string, name string, args ...string) {
		command := exec.Command(name, args...)
		command.Dir, command.Env = testkit.Root(), append(os.Environ(), env...)
		if out, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", name, err, out)
		}
	}
	w := &windows{T: t, prefix: t.TempDir(), program: filepath.Join(t.TempDir(), "Program Files", "rfc-mcp.exe")}
	build([]string{"GOOS=windows", "GOARCH=amd64", "CGO_ENABLED=1", "CC=" + compiler}, "go", "build", "-trimpath", "-o", w.program, "./cmd/rfc-mcp")
	build(nil, "make", "standin-windows", "BUILD=build", "OUT=")
	w.sdkZip = zipOf(t, filepath.Join(testkit.Root(), "build", "nwrfcsdk-windows"))

	t.Cleanup(func() { // the server of this prefix alone
		for _, option := range []string{"--kill", "--wait"} {
			stop := exec.Command("wineserver", option)
			stop.Env = w.environ()
			_ = stop.Run()
		}
	})
	// Wine's services must not inherit a command's pipes, or it would never seem to end.
	for _, step := range [][]string{{"wineserver", "--persistent"}, {"wine", "wineboot", "--init"}} {
		command := exec.Command(step[0], step[1:]...)
		command.Env = w.environ()
		succeed(t, command.Run())
	}
	build(nil, compiler, "-shared", "-o", filepath.Join(w.prefix, "drive_c", "windows", "system32", "bcryptprimitives.dll"),
		"internal/test/e2e/testdata/processprng.c", "-ladvapi32")
	return w
}

func (w *windows) environ() []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + w.prefix, "WINEPREFIX=" + w.prefix, "LANG=C.UTF-8",
		"WINEDEBUG=-all", "WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe=",
	}
}

func (w *windows) command(args ...string) *exec.Cmd {
	command := exec.Command("wine", append([]string{w.program}, args...)...)
	command.Dir, command.Env = w.TempDir(), w.environ()
	return command
}

func (w *windows) expect(command, answers string, exit int, text string) {
	w.Helper()
	answer(w.T, w.command(strings.Fields(command)...), answers, exit, text)
}

// windowsPath is the path of one of our files under Wine.
func windowsPath(path string) string { return "Z:" + strings.ReplaceAll(path, "/", `\`) }

func TestWindowsFromTheDemoToACommit(t *testing.T) {
	w := newWindows(t)
	sap := agent.NewSandbox(t, sandbox.Options{})
	homes, err := filepath.Glob(filepath.Join(w.prefix, "drive_c", "users", "*", "AppData", "Local"))
	succeed(t, err)
	for _, home := range homes {
		agent.WatchAuditLog(t, filepath.Join(home, "rfc-mcp"))
	}
	const password = `pä#"ss`
	sap.SetPassword(password)
	_, server := agent.Listen(t, sap)

	w.expect("demo", "", 0, "3 already posted")
	w.expect("sdk install "+windowsPath(w.sdkZip), "", 0, `AppData\Local\rfc-mcp\nwrfcsdk`)
	w.expect("init --set POLICY_MODE=read_write --set POLICY_WRITE_ALLOW_PATTERNS=BAPI_FLCUST_* --set POLICY_TABLE_ALLOW_PATTERNS=SCUSTOM --adt-url "+server.ADT+" --host "+server.RFC,
		"001\r\nDEVELOPER\r\n"+password+"\r\n", 0, "The password is in the keyring")
	w.expect("doctor --connect", "", 0, "pass  adt over http")
	w.expect("config codex", "", 0, `\\AppData\\Roaming\\rfc-mcp\\.env"`)
	serveFirstCall(t, w.command("serve"))
	w.expect("call STFC_CONNECTION REQUTEXT=Grüße東京", "", 0, "Grüße東京")
	w.expect("search flight", "", 0, "BAPI_FLIGHT_GETLIST")
	w.expect("source program ZDEMO_REPORT", "", 0, "REPORT")

	create := "call " + createCustomer + " CUSTOMER_DATA.CUSTNAME=Windows CUSTOMER_DATA.CITY=Bonn CUSTOMER_DATA.COUNTR=DE --write"
	w.expect(create, "", 0, "rolled_back")
	w.expect(create+" --commit", "", 0, "committed")
	w.expect("transactions", "", 0, "committed")

	sheet, saved := filepath.Join(t.TempDir(), "Kunden.csv"), filepath.Join(t.TempDir(), "Städte.csv")
	succeed(t, os.WriteFile(sheet, []byte("CUSTOMER_DATA.CUSTNAME;CUSTOMER_DATA.CITY;CUSTOMER_DATA.COUNTR\r\nSheet;Köln;DE\r\nSheet;Bonn;DE\r\n"), 0o600))
	w.expect("load "+createCustomer+" "+windowsPath(sheet)+" --commit", "", 0, "2 posted")
	w.expect("load "+createCustomer+" "+windowsPath(sheet)+" --commit", "", 0, "2 already posted")
	answer(t, w.command("query", "SELECT city FROM scustom WHERE name = 'Sheet' ORDER BY city", "--out", windowsPath(saved)), "", 0, "row_count: 2")
	if text, err := os.ReadFile(saved); !strings.Contains(string(text), "Köln") {
		t.Errorf("the saved file is %q, %v", text, err)
	}
	native := w.command("call", "STFC_CONNECTION", "REQUTEXT=Grüße東京")
	native.Env = append(native.Env, "RFC_MCP_SAP_DRIVER=native", "RFC_MCP_SAP_PASSWD=sandbox")
	sap.SetPassword("sandbox")
	answer(t, native, "", 0, "Grüße東京")
	sap.SetPassword(password)

	w.expect("readonly on", "", 0, "readonly is on")
	w.expect(create+" --commit", "", 1, "switched to read-only")
	w.expect("audit --denied", "", 0, "read_only_switch")
	w.expect("readonly all off", "", 0, "readonly is off")
	if n, err := sap.Count("SCUSTOM", sandbox.Record{"NAME": "Windows"}); n != 1 {
		t.Errorf("%d customers, %v", n, err)
	}

	sap.SetPassword("changed")
	w.expect("call RFC_PING", "", 1, "logon_failed")
	w.expect("call RFC_PING", "", 1, "not tried")
	w.expect("login", "changed\r\n", 0, "The keyring has the password")
	w.expect("call RFC_PING", "", 0, "")
	if stats := sap.Stats(); stats.FailedLogons != 1 || stats.OpenSessions != 0 {
		t.Errorf("got %+v", stats)
	}
}
