package local

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/rfcmcp/rfc-mcp/internal/query/plan"
	"github.com/rfcmcp/rfc-mcp/rfc/fault"
)

const endlessNumbers = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "

func wantRefusal(t *testing.T, statement, reason string, lowerLimit func(*DB) error) {
	t.Helper()
	// The deadline only keeps a broken limit from filling the disk.
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	db, err := Open(ctx, &plan.Statement{})
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if err := lowerLimit(db); err != nil {
		t.Fatal(err)
	}
	err = db.compute(ctx, statement)
	if !fault.Is(err, fault.ResultTooLarge) || !strings.Contains(err.Error(), reason) {
		t.Errorf("got %v", err)
	}
}

func TestASortThatWouldFillTheDiskIsStopped(t *testing.T) {
	wantRefusal(t, endlessNumbers+"SELECT zeroblob(10000) FROM n ORDER BY i DESC", "more than 8 MiB", func(db *DB) error {
		db.maxSortBytes = 8 << 20
		return nil
	})
}

func TestAFullDatabaseNamesItsLimit(t *testing.T) {
	wantRefusal(t, "CREATE TABLE t AS "+endlessNumbers+"SELECT zeroblob(10000) FROM n", "more than 1024 MiB", func(db *DB) error {
		return db.exec(t.Context(), "PRAGMA max_page_count=100")
	})
}
