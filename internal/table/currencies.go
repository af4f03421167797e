package table

import (
	"context"
	"strconv"
	"strings"

	"github.com/rfcmcp/rfc-mcp/guard"
	"github.com/rfcmcp/rfc-mcp/rfc/ddic"
	"github.com/rfcmcp/rfc-mcp/rfc/readtable/filter"
)

// Currencies returns the decimals of currencies, or nil if SAP will not tell.
func (s *Service) Currencies(ctx context.Context) (ddic.Currencies, error) {
	return s.currencies.Get(ctx, "", func(ctx context.Context) (ddic.Currencies, error) {
		texts, err := s.readPairs(ctx, "TCURX", "CURRKEY", "CURRDEC")
		if texts == nil {
			return nil, err
		}
		currencies := ddic.Currencies{}
		for code, text := range texts {
			if currencies[code], err = strconv.Atoi(strings.TrimSpace(text)); err != nil {
				return nil, nil
			}
		}
		return currencies, nil
	})
}

// ISOCodes returns the ISO code of each currency key, or nil if SAP will not tell.
func (s *Service) ISOCodes(ctx context.Context) (map[string]string, error) {
	return s.isoCodes.Get(ctx, "", func(ctx context.Context) (map[string]string, error) {
		return s.readPairs(ctx, "TCURC", "WAERS", "ISOCD")
	})
}

// readPairs reads two columns of a currency table. It returns nil if SAP refuses. An
// empty answer counts as a refusal, because these tables are never empty.
func (s *Service) readPairs(ctx context.Context, table, keyColumn, valueColumn string) (map[string]string, error) {
	rows, err := s.config.Dictionary.Rows(ctx, table, []string{keyColumn, valueColumn}, filter.Filter{})
	if err != nil && !guard.RefusedBySAP(err) {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, nil
	}
	pairs := make(map[string]string, len(rows))
	for _, row := range rows {
		pairs[row[0]] = row[1]
	}
	return pairs, nil
}
