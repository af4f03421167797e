package repo

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rfcmcp/rfc-mcp/internal/sandbox/workbench/syntax"
)

// Version is one state of a source. Lines end in a line feed. For the types
// that ADT edits as XML, Text is the content of the document's root.
type Version struct {
	Text   string
	Author string
	At     time.Time
	// Request is the transport request that recorded the change, if any.
	Request string
}

// Source is a text with its history.
type Source struct {
	// Revisions holds every version that was activated; the last is active.
	Revisions []Version
	Inactive  *Version
}

// Active returns the active version, or nil if there has never been one.
func (s *Source) Active() *Version {
	if len(s.Revisions) == 0 {
		return nil
	}
	return &s.Revisions[len(s.Revisions)-1]
}

// Latest returns the inactive version if there is one, else the active one.
func (s *Source) Latest() *Version {
	if s.Inactive != nil {
		return s.Inactive
	}
	return s.Active()
}

// Object is a repository object.
type Object struct {
	Key
	// Package is the package that holds the object; a package holds itself.
	Package string
	// Parent is the group of a module or group include, or a package's super package.
	Parent      string
	Description string
	Author      string
	Created     time.Time
	Sources     map[string]*Source

	// Number is a module's include number in its group.
	Number int
	Remote bool
	// InactiveRemote, if set, replaces Remote at the next activation.
	InactiveRemote *bool    `json:",omitempty"`
	Texts          TextPool `json:",omitzero"`
	// Methods holds a class's method names. The method at index i is in include number
	// i+1. A method never changes its number, so a deleted one leaves an empty name.
	Methods []string
	// BuiltIn marks an object that mirrors a part of the sandbox written in Go.
	BuiltIn bool

	// includes is nil until a generated include of the class is read.
	includes *includes
}

// InGroup reports whether the object is a part of a function group.
func (o *Object) InGroup() bool { return o.Type == FunctionModule || o.Type == GroupInclude }

// Local reports whether changes to the object need no transport request.
func (o *Object) Local() bool { return strings.HasPrefix(o.Package, "$") }

// SourceNames lists the object's sources in alphabetical order.
func (o *Object) SourceNames() []string { return slices.Sorted(maps.Keys(o.Sources)) }

// HasInactive reports whether any source awaits activation.
func (o *Object) HasInactive() bool {
	for _, s := range o.Sources {
		if s.Inactive != nil {
			return true
		}
	}
	return false
}

// Write saves the inactive version of a source.
func (o *Object) Write(source, text, author, request string) {
	if o.Sources == nil {
		o.Sources = map[string]*Source{}
	}
	at := time.Now().UTC().Truncate(time.Second)
	s := o.Sources[source]
	if s == nil {
		s = &Source{}
		o.Sources[source] = s
	} else if last := s.Latest().At; !at.After(last) {
		// An ETag is a time in seconds, and no two versions may share one.
		at = last.Add(time.Second)
	}
	s.Inactive = &Version{Text: strings.ReplaceAll(text, "\r\n", "\n"), Author: author, At: at, Request: request}
}

// Activate makes every inactive source the active one.
func (o *Object) Activate() {
	for _, s := range o.Sources {
		if s.Inactive != nil {
			s.Revisions, s.Inactive = append(s.Revisions, *s.Inactive), nil
		}
	}
	if o.InactiveRemote != nil {
		o.Remote, o.InactiveRemote = *o.InactiveRemote, nil
	}
	if o.Type == Class {
		o.numberMethods()
	}
}

// IsRemote reports whether a module is remote-enabled in a version of its main source.
func (o *Object) IsRemote(v *Version) bool {
	if o.InactiveRemote != nil && v != o.Sources[Main].Active() {
		return *o.InactiveRemote
	}
	return o.Remote
}

// Outline describes the global class or interface in one version of the main
// source. It returns nil if the source does not define it.
func (o *Object) Outline(v *Version) *syntax.Class {
	for _, c := range syntax.Outline(v.Text) {
		if c.Name == o.Name && c.Definition != nil {
			return c
		}
	}
	return nil
}

// Lines splits a text into its lines.
func Lines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}
