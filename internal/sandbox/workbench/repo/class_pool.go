package repo

import (
	"slices"

	"github.com/rfcmcp/rfc-mcp/internal/sandbox/workbench/syntax"
)

// includes are the generated includes of one version of a class.
type includes struct {
	// text is the main source that they were cut from.
	text     string
	bySuffix map[string][]string
}

// poolPart returns one generated include of the main source. The caller may change the lines.
func (o *Object) poolPart(main *Version, suffix string) ([]string, bool) {
	if o.Type == Interface {
		if suffix == "IP" {
			return []string{"INTERFACE-POOL.", "INCLUDE " + PoolProgram(o.Name, "IU") + "."}, true
		}
		return Lines(main.Text), suffix == "IU"
	}
	if o.includes == nil || o.includes.text != main.Text {
		o.includes = &includes{main.Text, o.cutIntoIncludes(main)}
	}
	if suffix == "CP" && o.includes.bySuffix != nil {
		return classPool(o), true // It depends on the other sources too.
	}
	lines, found := o.includes.bySuffix[suffix]
	return slices.Clone(lines), found
}

// cutIntoIncludes returns the sections and the methods, or nil if main does not define the class.
func (o *Object) cutIntoIncludes(main *Version) map[string][]string {
	class := o.Outline(main)
	if class == nil {
		return nil
	}
	lines := Lines(main.Text)
	bySuffix := map[string][]string{
		"CU": section(lines, class, "public"), "CO": section(lines, class, "protected"), "CI": section(lines, class, "private"),
	}
	numbers := o.methodNumbers()
	for _, m := range class.Members {
		if number := numbers[m.Name]; number > 0 && m.Implementation != nil {
			bySuffix[methodSuffix(number)] = lines[m.Implementation.Block.Start.Line-1 : m.Implementation.Block.End.Line]
		}
	}
	return bySuffix
}

// methodNumbers returns the number of each method's include.
func (o *Object) methodNumbers() map[string]int {
	numbers := make(map[string]int, len(o.Methods))
	for i, name := range o.Methods {
		numbers[name] = i + 1
	}
	return numbers
}

// numberMethods gives each new method of the active version an include, and frees none for reuse.
func (o *Object) numberMethods() {
	numbers := o.methodNumbers()
	o.Methods, o.includes = make([]string, len(o.Methods)), nil
	class := o.Outline(o.Sources[Main].Active())
	if class == nil {
		return
	}
	for _, m := range class.Members {
		switch number := numbers[m.Name]; {
		case m.Implementation == nil:
		case number > 0:
			o.Methods[number-1] = m.Name
		default:
			o.Methods = append(o.Methods, m.Name)
		}
	}
}

func classPool(o *Object) []string {
	include := func(suffix string) string { return "INCLUDE " + PoolProgram(o.Name, suffix) + "." }
	lines := []string{
		"CLASS-POOL.", include("CCDEF"), include("CU"), include("CO"), include("CI"), "ENDCLASS.",
		include("CCMAC"), include("CCIMP"),
	}
	if o.Sources["testclasses"] != nil {
		lines = append(lines, include("CCAU"))
	}
	return append(lines, "CLASS "+o.Name+" IMPLEMENTATION.", "  INCLUDE METHODS.", "ENDCLASS.")
}

// section returns one visibility section. The public one begins with the CLASS
// statement, and none holds the ENDCLASS.
func section(lines []string, class *syntax.Class, visibility string) []string {
	from, to := class.Sections[visibility], class.Definition.Block.End.Line
	for other, line := range class.Sections {
		if line > from && other != "public" {
			to = min(to, line)
		}
	}
	if visibility == "public" {
		from = 1
	}
	if from == 0 {
		return nil
	}
	return lines[from-1 : max(from, to)-1]
}
