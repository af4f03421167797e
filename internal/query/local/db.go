// Package local computes a statement in SQLite, over the rows that were read from SAP.
//
// Each statement has a database of its own. It is in memory while it is small, and then
// in a temporary file that SQLite deletes. Every value is TEXT or NULL. Numbers are
// compared by a collation and computed by package calc, so SQLite never makes a float.
//
// The SQL is written from the tree of package plan. Its names are made up here, and
// the only text of a user that it holds is literals, in quotes.
package local

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"iter"
	"strings"
	"sync"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/rfcmcp/rfc-mcp/internal/query/plan"
	"github.com/rfcmcp/rfc-mcp/rfc/fault"
)

// MaxBytes is the most that the rows of one statement may take.
const MaxBytes = 1 << 30

// DB is the database of one statement.
type DB struct {
	writer
	// mu lets one goroutine at a time use conn.
	mu   sync.Mutex
	pool *sql.DB
	conn *sql.Conn

	maxSortBytes int64
}

type connector struct{}

// Connect opens a database without a name, which to SQLite means a temporary one.
func (connector) Connect(context.Context) (driver.Conn, error) { return sqliteDriver().Open("") }

func (connector) Driver() driver.Driver { return sqliteDriver() }

// Open returns an empty database. The caller closes it.
func Open(ctx context.Context, s *plan.Statement) (*DB, error) {
	const pageBytes, cacheKiB = 4096, 16 << 10
	db := &DB{writer: writer{s.Currencies}, pool: sql.OpenDB(connector{}), maxSortBytes: maxSortBytes}
	var err error
	if db.conn, err = db.pool.Conn(ctx); err != nil {
		return nil, errors.Join(err, db.pool.Close())
	}
	// The transaction never ends. Otherwise each insert would commit, and so go through the whole cache.
	err = db.exec(ctx, fmt.Sprintf("PRAGMA page_size=%d; PRAGMA max_page_count=%d; PRAGMA cache_size=-%d; PRAGMA journal_mode=OFF; BEGIN",
		pageBytes, MaxBytes/pageBytes, cacheKiB))
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// Close deletes the database.
func (db *DB) Close() error { return errors.Join(db.conn.Close(), db.pool.Close()) }

func (db *DB) exec(ctx context.Context, statement string) error {
	db.mu.Lock()
	defer db.mu.Unlock()
	_, err := db.conn.ExecContext(ctx, statement)
	return explain(ctx, err)
}

// compute is exec for a statement that may sort.
func (db *DB) compute(ctx context.Context, statement string) error {
	ctx, stop := limitTemporaryFiles(ctx, db.maxSortBytes)
	defer stop()
	return db.exec(ctx, statement)
}

// explain says what an error of SQLite means for the user's statement.
func explain(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if parts := strings.Split(err.Error(), errorMark); len(parts) == 3 {
		return fault.New(fault.InvalidArgument, "sql: %s", parts[1]).WithHint("Change the statement as the message says, and run it again.")
	}
	if e, ok := errors.AsType[*sqlite.Error](err); ok && e.Code() == sqlite3.SQLITE_FULL {
		return fault.New(fault.ResultTooLarge, "the rows of the statement take more than %d MiB, or the disk of the temporary folder is full", MaxBytes>>20).
			WithHint("Select fewer columns, or narrow the statement with WHERE.")
	}
	return fault.New(fault.ResultTooLarge, "the statement could not be computed here: %v", err).WithHint("Make it simpler, or narrow it with WHERE.")
}

func (db *DB) create(ctx context.Context, table string, columns []string) error {
	return db.exec(ctx, "CREATE TABLE "+table+"("+strings.Join(columns, ",")+")")
}

// Store computes at most limit rows of a query, and keeps them in their order.
func (db *DB) Store(ctx context.Context, q *plan.Query, limit int) error {
	var columns []string
	for i, r := range q.Results {
		columns = append(columns, resultName(i)+" TEXT"+collation(r.Type))
	}
	if err := db.create(ctx, queryTable(q), columns); err != nil {
		return err
	}
	return db.compute(ctx, "INSERT INTO "+queryTable(q)+" "+db.query(q, limit))
}

// Measure counts the stored rows of a query, and finds the longest value of each result.
func (db *DB) Measure(ctx context.Context, q *plan.Query) (rows int, lengths []int, err error) {
	statement, lengths := "SELECT count(*)", make([]int, len(q.Results))
	targets := []any{&rows}
	for i := range lengths {
		statement += ",coalesce(max(length(" + resultName(i) + ")),0)"
		targets = append(targets, &lengths[i])
	}
	err = db.conn.QueryRowContext(ctx, statement+" FROM "+queryTable(q)).Scan(targets...)
	return rows, lengths, explain(ctx, err)
}

// Rows yields the first stored rows of a query, in a slice that it reuses.
func (db *DB) Rows(ctx context.Context, q *plan.Query, limit int) iter.Seq2[[]sql.NullString, error] {
	return db.rows(ctx, fmt.Sprintf("SELECT * FROM %s ORDER BY rowid LIMIT %d", queryTable(q), limit), len(q.Results))
}

func (db *DB) rows(ctx context.Context, statement string, width int) iter.Seq2[[]sql.NullString, error] {
	return func(yield func([]sql.NullString, error) bool) {
		rows, err := db.conn.QueryContext(ctx, statement)
		if err != nil {
			yield(nil, explain(ctx, err))
			return
		}
		defer rows.Close()
		cells, targets := make([]sql.NullString, width), make([]any, width)
		for i := range cells {
			targets[i] = &cells[i]
		}
		for rows.Next() {
			if err := rows.Scan(targets...); !yield(cells, err) || err != nil {
				return
			}
		}
		if err := rows.Err(); err != nil {
			yield(nil, explain(ctx, err))
		}
	}
}

// ColumnValues returns the lowest different values of a loaded column, in order and without NULL.
func (db *DB) ColumnValues(ctx context.Context, c *plan.Column, limit int) ([]string, error) {
	return db.values(ctx, columnName(c), sourceSQL(c.Source), limit)
}

// QueryValues is [DB.ColumnValues] for a query with one result, whose sources are loaded.
func (db *DB) QueryValues(ctx context.Context, q *plan.Query, limit int) ([]string, error) {
	return db.values(ctx, resultName(0), db.subquery(q), limit)
}

func (db *DB) values(ctx context.Context, column, from string, limit int) (values []string, err error) {
	ctx, stop := limitTemporaryFiles(ctx, db.maxSortBytes)
	defer stop()
	statement := fmt.Sprintf("SELECT DISTINCT %s FROM %s WHERE %[1]s IS NOT NULL ORDER BY 1 LIMIT %[3]d", column, from, limit)
	for cells, err := range db.rows(ctx, statement, 1) {
		if err != nil {
			return nil, err
		}
		values = append(values, cells[0].String)
	}
	return values, nil
}

// Highest returns the highest value of a loaded column.
func (db *DB) Highest(ctx context.Context, c *plan.Column) (value string, err error) {
	err = db.conn.QueryRowContext(ctx, "SELECT coalesce(max("+columnName(c)+"),'') FROM "+sourceSQL(c.Source)).Scan(&value)
	return value, explain(ctx, err)
}

// Index speeds up a subquery that looks for values of these columns again and again.
// SQLite makes its own indexes for joins.
func (db *DB) Index(ctx context.Context, s *plan.Source, columns []*plan.Column) error {
	return db.exec(ctx, fmt.Sprintf("CREATE INDEX i%d ON %s(%s)", s.ID, sourceSQL(s), list(columns, columnName)))
}
