// Package ddic is the sandbox's ABAP dictionary. It holds types, domains and the
// interfaces of function modules.
//
// Built-in content is declared as text, with one line for each field or parameter:
//
//	d.Structure("ZSTOCK", "Stock of a plant", `
//		WERKS CHAR4 key                 | Plant
//		MENGE QUAN13.3 ref=ZSTOCK-MEINS | Quantity
//		MEINS UNIT3                     | Unit`)
//
// [Dictionary.Structure] explains the notation of fields, and
// [Dictionary.ParseInterface] that of parameters. A mistake in a declaration is a bug,
// and panics.
package ddic

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// Dictionary holds the types and functions of one system. It is safe for concurrent
// use.
type Dictionary struct {
	mu        sync.RWMutex
	types     map[string]*Type
	domains   map[string][]FixedValue
	functions map[string]*Function
	groups    map[string]string
	includes  map[string]int
	version   atomic.Int64
	// typeVersions and functionVersions have the version at which each was last put.
	typeVersions, functionVersions map[string]int64
}

// New returns an empty dictionary.
func New() *Dictionary {
	return &Dictionary{
		types: map[string]*Type{}, domains: map[string][]FixedValue{}, functions: map[string]*Function{},
		groups: map[string]string{}, includes: map[string]int{},
		typeVersions: map[string]int64{}, functionVersions: map[string]int64{},
	}
}

// Version returns a number that grows with every change. Caches use it to notice
// changes.
func (d *Dictionary) Version() int64 { return d.version.Load() }

func (d *Dictionary) change(do func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	do()
	d.version.Add(1)
}

// Type finds a type, or returns nil.
func (d *Dictionary) Type(name string) *Type {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return d.types[name]
}

// Types lists all types by name.
func (d *Dictionary) Types() []*Type {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return slices.SortedFunc(maps.Values(d.types), func(a, b *Type) int { return strings.Compare(a.Name, b.Name) })
}

// PutType adds or replaces a type.
func (d *Dictionary) PutType(t *Type) {
	d.change(func() { d.types[t.Name], d.typeVersions[t.Name] = t, d.Version() })
}

// TypeChanged is when a type was last activated. Each change of the dictionary takes a second.
func (d *Dictionary) TypeChanged(name string) time.Time { return d.timeOf(d.typeVersions, name) }

// FunctionChanged is like [Dictionary.TypeChanged]. A change of its types does not move it.
func (d *Dictionary) FunctionChanged(name string) time.Time {
	return d.timeOf(d.functionVersions, name)
}

func (d *Dictionary) timeOf(versions map[string]int64, name string) time.Time {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return time.Date(2020, 1, 1, 0, 0, int(versions[name]), 0, time.UTC)
}

// RowType returns the row type of a table type. For any other type, it returns the
// type itself.
func (d *Dictionary) RowType(name string) *Type {
	t := d.Type(name)
	if t != nil && t.Class == ClassTableType {
		return d.Type(t.Row)
	}
	return t
}

// Function finds a function module, or returns nil.
func (d *Dictionary) Function(name string) *Function {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return d.functions[name]
}

// Functions lists all function modules by name.
func (d *Dictionary) Functions() []*Function {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return slices.SortedFunc(maps.Values(d.functions), func(a, b *Function) int { return strings.Compare(a.Name, b.Name) })
}

// PutFunction adds or replaces a function module. If the function has no include
// number, it gets the next one in its group.
func (d *Dictionary) PutFunction(f Function) {
	d.change(func() {
		if f.Include == 0 {
			f.Include = d.includes[f.Group] + 1
		}
		d.includes[f.Group] = max(d.includes[f.Group], f.Include)
		d.functions[f.Name], d.functionVersions[f.Name] = &f, d.Version()
	})
}

// RemoveFunction deletes a function module.
func (d *Dictionary) RemoveFunction(name string) { d.change(func() { delete(d.functions, name) }) }

// Group sets the short text of a function group.
func (d *Dictionary) Group(name, text string) { d.change(func() { d.groups[name] = text }) }

// Groups gives the short texts of function groups.
func (d *Dictionary) Groups() map[string]string {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return maps.Clone(d.groups)
}

// Domain sets the fixed values of a domain, from pairs of value and text.
func (d *Dictionary) Domain(name string, pairs ...string) {
	values := make([]FixedValue, 0, len(pairs)/2)
	for pair := range slices.Chunk(pairs, 2) {
		values = append(values, FixedValue{pair[0], pair[1]})
	}
	d.change(func() { d.domains[name] = values })
}

// FixedValues lists the fixed values of a domain.
func (d *Dictionary) FixedValues(domain string) []FixedValue {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return d.domains[domain]
}

// Domains lists the domains that have fixed values.
func (d *Dictionary) Domains() []string {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return slices.Sorted(maps.Keys(d.domains))
}

// Pool is the main program of a function group: SAPLGRP, or /NS/SAPLGRP.
func Pool(group string) string {
	cut := strings.LastIndexByte(group, '/') + 1
	return group[:cut] + "SAPL" + group[cut:]
}

// GroupComponents returns the application component of each function group that has
// one. In SAP, all functions of a group have the same component. If ours differ, the
// function whose name sorts first decides.
func (d *Dictionary) GroupComponents() map[string]string {
	components := map[string]string{}
	for _, f := range d.Functions() {
		if f.Component != "" && components[f.Group] == "" {
			components[f.Group] = f.Component
		}
	}
	return components
}

// ComponentPackage names the package that holds the function groups of an
// application component: PA_PA_XX for PA-PA-XX.
func ComponentPackage(component string) string { return strings.ReplaceAll(component, "-", "_") }
