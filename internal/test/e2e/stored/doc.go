// Package stored holds samples of all that the program keeps on disk, one zip
// in testdata for each set of formats, and the tests that every later version
// must pass on them. A sample is never changed or removed. After a change of
// format, add one:
//
//	go test ./internal/test/e2e/stored -run WriteASample -sample 6
//
// What the program keeps in PostgreSQL is in a plain SQL dump beside the zip.
// The file 1.sql was written by the first released program in this way:
//
//	go test ./internal/test/e2e/stored -run WriteADump -sample 1 -program /path/to/rfc-mcp
//
// Without -program, the program of this checkout writes the dump.
package stored
