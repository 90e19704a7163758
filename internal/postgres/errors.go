package postgres

import (
	"errors"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// SQLState returns the code of an error from Postgres, or "" for any other error.
func SQLState(err error) string {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		return pgErr.Code
	}
	return ""
}

// Unstorable reports whether Postgres refused a value itself, as it always will: NUL in text, say, or too long a key.
func Unstorable(err error) bool {
	code := SQLState(err)
	return strings.HasPrefix(code, "22") || code == "54000"
}

// TimedOut reports whether the server's statement_timeout ended a statement.
func TimedOut(err error) bool { return SQLState(err) == "57014" }

// NoTable reports whether a statement named a table that doesn't exist.
func NoTable(err error) bool { return SQLState(err) == "42P01" }

// Clashes reports whether setting up met a table of the same name that isn't Natter's, or a schema given in the URL.
func Clashes(err error) bool {
	code := SQLState(err)
	return strings.HasPrefix(code, "42") && code != "42501" || code == "3F000"
}

// Misconfigured reports whether setting up failed in a way that waiting won't cure.
func Misconfigured(err error) bool {
	if errors.Is(err, errEncoding) || Clashes(err) {
		return true
	}
	// With sslmode=prefer, a server that takes only TLS also refuses the plain attempt, whatever was wrong with the first.
	if errors.Is(err, pgconn.ErrStandbyConnection) || errors.Is(err, pgconn.ErrReadOnlyConnection) {
		return false
	}
	code := SQLState(err)
	if code == "08P01" { // PgBouncer gives this one code to all of its errors.
		return strings.Contains(err.Error(), "unsupported startup parameter")
	}
	return strings.HasPrefix(code, "28") || strings.HasPrefix(code, "22") || code == "3D000" || code == "42501" || code == "0A000"
}

// Violates reports whether a statement would have put a second row under one key of this unique index.
func Violates(err error, index string) bool {
	pgErr, ok := errors.AsType[*pgconn.PgError](err)
	return ok && pgErr.Code == "23505" && strings.HasPrefix(pgErr.ConstraintName, index) // Citus adds a number to the name.
}
