package config

import (
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
)

// CommandFlags are the flags that give a command the same settings as this process has.
// A hint that names a command needs them. Without them, the command would look for
// an approval in another state folder, or test another system.
type CommandFlags struct {
	Demo bool
	// EnvFile is empty if a command would read that file anyway.
	EnvFile string
}

// CommandFlags works even if the settings cannot be loaded.
func (o Options) CommandFlags() CommandFlags {
	file, isDemo := o.namedFile(o.variables())
	if !isDemo && file == DefaultFile() {
		file = ""
	}
	return CommandFlags{Demo: isDemo, EnvFile: file}
}

var (
	// withoutEnvFile are the commands that read no settings file.
	withoutEnvFile = []string{"demo", "sandbox"}
	// withoutDemo are the commands that do not take --demo.
	withoutDemo = []string{"demo", "sandbox", "check", "init", "journal", "lint", "login", "sdk", "setup-abaplint", "test"}
)

var quotedCommand = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("`rfc-mcp [a-z][^`]*`") })

// AddTo adds the flags to each command that a text names between backticks, as in
// "Run `rfc-mcp doctor`." It adds no flag twice.
func (f CommandFlags) AddTo(text string) string {
	if f == (CommandFlags{}) || !strings.Contains(text, "`rfc-mcp ") {
		return text
	}
	return quotedCommand().ReplaceAllStringFunc(text, func(quoted string) string {
		return "`" + f.Complete(strings.Trim(quoted, "`")) + "`"
	})
}

// Complete adds the flags to one command, such as "rfc-mcp console".
func (f CommandFlags) Complete(command string) string {
	words := strings.Fields(command)
	name := words[1]
	if name == "serve" {
		return command // A text names it as a kind of server, and not as the next step.
	}
	if f.Demo && !slices.Contains(withoutDemo, name) && !slices.Contains(words, "--demo") {
		command += " --demo"
	}
	if f.EnvFile != "" && !slices.Contains(withoutEnvFile, name) && !slices.Contains(words, "--env-file") {
		command += " --env-file " + quotePath(f.EnvFile)
	}
	return command
}

// quotePath makes a path one word for the shell.
func quotePath(path string) string {
	if runtime.GOOS == "windows" {
		return `"` + path + `"` // Both cmd and PowerShell take these quotes, and no path can contain them.
	}
	return QuoteWord(path, runtime.GOOS)
}

// QuoteWord quotes a word for a POSIX shell, or for PowerShell on Windows. PowerShell
// drops an unquoted -- when the command is a script, and npm's claude is one.
func QuoteWord(word, os string) string {
	plain := word != "" && strings.Trim(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-/.=") == ""
	switch {
	case plain && (os != "windows" || word != "--"):
		return word
	case os == "windows":
		return "'" + strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’").Replace(word) + "'"
	default:
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
}
