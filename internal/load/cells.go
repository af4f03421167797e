package load

import (
	"errors"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/rfcmcp/rfc-mcp/internal/load/sheet"
	"github.com/rfcmcp/rfc-mcp/internal/load/spelling"
	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/ddic"
)

const (
	// clearMark in a cell empties its field. A blank cell leaves the field alone.
	clearMark = "#CLEAR"
	// fixMark stands in a result file before a damaged value, which as a text would look sound.
	fixMark = "#FIX "
)

// errorWords are in English, German, French, Spanish, Italian, Portuguese, Dutch and Russian.
var errorWords = strings.Fields(`DIV/0 NAME VALUE REF NUM NULL SPILL CALC FIELD BLOCKED CONNECT BUSY UNKNOWN PYTHON
	WERT BEZUG ZAHL ÜBERLAUF KALK VALEUR NOM NOMBRE NUL VALOR NULO VALORE NOME RIF NULLO NÚM
	WAARDE NAAM VERW GETAL LEEG DEEL/0 ЗНАЧ ИМЯ ССЫЛКА ЧИСЛО ПУСТО ДЕЛ/0`)

var (
	// excelError matches the errors of formulas, and a cell that was too narrow. A workbook
	// has them in English, and a CSV file in the language of the Excel that saved it.
	excelError = regexp.MustCompile(`^(#(N/[ABD]|NV|Н/Д|GETTING_DATA)|#[¡¿]?(` + strings.Join(errorWords, "|") + `)[!?]|#{4,}|Err:\d{3})$`)
	// shortened is how Excel writes a long number into a CSV file.
	shortened = regexp.MustCompile(`^\d([.,]\d+)?E\+\d\d+$`)
	// garbled matches what no language writes, but what other text looks like in Western letters:
	// Москва as Ìîñêâà, Wałęsa as Wa³êsa, and Müller as MÃ¼ller.
	garbled = regexp.MustCompile(`[À-ÃÅ-ÕØ-ÛÝÞà-ãå-õø-ûý-ÿ]{5}|[^\PLm][³¹]\p{Ll}|Ã[¡£¤§¨©±³¶¼]`)
)

func isGarbled(text string) bool {
	isASCII := utf8.RuneCountInString(text) == len(text)
	return !isASCII && garbled.MatchString(text)
}

// damageOf says why a cell cannot be trusted, whatever its column.
func damageOf(cell sheet.Cell) error {
	wholeDigits, _, _ := strings.Cut(strings.TrimLeft(cell.Text, "-0"), ".")
	switch {
	case cell.Kind == sheet.NoValue:
		return errors.New("has no saved result; open the file in a spreadsheet and save it")
	case cell.Kind == sheet.Percent:
		return errors.New("is shown as a percentage, so it is not clear whether that number or a hundred times it is meant; format it as a number")
	case cell.Kind == sheet.Number && len(wholeDigits) > sheet.ExcelDigits:
		return errors.New("is a number of more than 15 digits, which Excel has rounded; format the cell as text and type it again")
	case shortened.MatchString(cell.Text):
		return errors.New("is a long number that Excel has rounded; format the cell as text and type it again")
	case excelError.MatchString(cell.Text):
		return errors.New("is an error of the spreadsheet, and no value")
	case strings.HasPrefix(cell.Text, fixMark):
		return errors.New("was damaged in the file that this one came from; type the right value")
	case strings.ContainsRune(cell.Text, utf8.RuneError):
		return errors.New("has a character that was lost in an earlier conversion; type it again")
	case isGarbled(cell.Text):
		return errors.New(`has letters that were read in the wrong code page; save the original as "CSV UTF-8" or as .xlsx`)
	default:
		return nil
	}
}

var errBecameDate = errors.New("is a date cell, but the field is no date; Excel may have converted what was typed")

// read returns a cell's value in the spelling that [rfc.Field.Parse] takes.
func (c *column) read(cell sheet.Cell, marks *spelling.Marks) (string, error) {
	if c.isNumeric() && cell.Kind == sheet.Text {
		if number, ok := spelling.Scientific(cell.Text); ok {
			return number, nil
		}
	}
	if err := damageOf(cell); err != nil {
		return "", err
	}
	switch kind := c.field.Kind; {
	case cell.Merged && c.table != "":
		return "", errors.New("is merged with the row above, so it is not clear whether it counts again; unmerge it")
	case strings.EqualFold(cell.Text, clearMark):
		return "", nil
	case kind == rfc.KindDate:
		return spelling.Date(cell.Text)
	case kind == rfc.KindTime:
		return spelling.Time(cell.Text)
	case kind == rfc.KindUTCLong:
		return strings.Replace(cell.Text, " ", "T", 1), nil
	case cell.Kind == sheet.Date && !c.isCustom:
		return "", errBecameDate
	case c.isNumeric() && cell.Kind == sheet.Number:
		return cell.Text, nil
	case c.isNumeric() && c.hasNoThousandths():
		return marks.Amount(cell.Text)
	case c.isNumeric():
		return marks.Number(cell.Text)
	case kind == rfc.KindChar:
		return c.readText(cell.Text)
	default:
		return cell.Text, nil
	}
}

// truthValues are how spreadsheets write the two states of a flag.
var truthValues = map[string]string{"TRUE": "X", "WAHR": "X", "FALSE": "", "FALSCH": ""}

func (c *column) readText(text string) (string, error) {
	if flag, isTruth := truthValues[strings.ToUpper(text)]; isTruth && c.field.Length == 1 {
		return flag, nil
	}
	if strings.ContainsFunc(text, unicode.IsControl) {
		return "", errors.New("has a line break or a tab, which this field cannot hold")
	}
	// A Mac may write ü as u and two dots, which SAP would count as two characters.
	if text = norm.NFC.String(text); c.holdsCodes() {
		return strings.ToUpper(text), nil
	}
	return text, nil
}

// holdsCodes reports whether the field holds keys or codes that SAP keeps in upper case.
// SAP's screens convert those, and RFC does not. Languages and units have both cases.
func (c *column) holdsCodes() bool {
	e := &c.entry
	hasBothCases := e.Lowercase || e.Exit == "ISOLA" || e.Exit == "CUNIT" || e.DataType == "LANG" || e.DataType == "UNIT"
	isCode := e.CheckTable != "" || e.HasFixedValues || e.DataType == "CUKY" || c.isPaddedKey()
	return c.isKeyword || (isCode && !hasBothCases)
}

// isPaddedKey reports whether leading zeros make no difference to what the field names.
func (c *column) isPaddedKey() bool {
	return c.field.Kind == rfc.KindNumc || c.entry.Exit == "ALPHA" || ddic.IsMaterialExit(c.entry.Exit)
}

// canonical returns one spelling for all spellings of a value that [column.read] has returned.
func (c *column) canonical(value string) string {
	switch kind := c.field.Kind; {
	case c.isNumeric():
		return canonicalNumber(value)
	case c.isPaddedKey() && rfc.AllDigits(value):
		return strings.TrimLeft(value, "0")
	case (kind == rfc.KindDate || kind == rfc.KindTime) && strings.Trim(value, "0") == "":
		return ""
	case kind == rfc.KindChar:
		return strings.ReplaceAll(value, "\u00a0", " ")
	case kind == rfc.KindRaw:
		return strings.ToUpper(value)
	case kind == rfc.KindUTCLong:
		if parsed, err := c.field.Parse(value); err == nil {
			return parsed
		}
	}
	return value
}

// canonicalNumber drops the zeros that do not change a number. Zero becomes "".
func canonicalNumber(number string) string {
	digits, isNegative := strings.CutPrefix(number, "-")
	whole, fraction, _ := strings.Cut(digits, ".")
	digits = strings.TrimSuffix(strings.TrimLeft(whole, "0")+"."+strings.TrimRight(fraction, "0"), ".")
	if isNegative && digits != "" {
		return "-" + digits
	}
	return digits
}
