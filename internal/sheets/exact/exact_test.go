package exact_test

import (
	"math"
	"strconv"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/rfcmcp/rfc-mcp/internal/sheets/exact"
)

func TestAStoredTimeIsNotBeforeItsSecond(t *testing.T) {
	const secondsPerDay = 24 * 60 * 60
	book := excelize.NewFile()
	defer book.Close()
	for _, day := range []int64{0, 46389, 2_958_465} {
		for second := int64(0); second < secondsPerDay; second += 97 {
			if err := book.SetCellValue("Sheet1", "A1", exact.Days(day*secondsPerDay+second)); err != nil {
				t.Fatal(err)
			}
			text, _ := book.GetCellValue("Sheet1", "A1", excelize.Options{RawCellValue: true})
			stored, _ := strconv.ParseFloat(text, 64)
			want := float64(day*secondsPerDay+second) / secondsPerDay
			if stored < math.Nextafter(want, 0) || stored > want+0.001/secondsPerDay {
				t.Fatalf("second %d of day %d is stored as %s", second, day, text)
			}
		}
	}
}
