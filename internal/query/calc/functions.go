// Package calc has the scalar functions and the arithmetic of SQL statements.
//
// Every value is a text. A number is an exact decimal that keeps its count of decimals,
// and a date is YYYYMMDD. No value is ever a binary float.
package calc

import (
	"errors"
	"maps"
	"slices"
	"strings"
)

// Class is what a value is, as far as SQL cares.
type Class uint8

// The classes. Unknown is the class of NULL.
const (
	Unknown Class = iota
	Text
	Number
	Date
	Time
	// Bytes are written in hex.
	Bytes
	Condition
)

func (c Class) String() string {
	return [...]string{"NULL", "text", "a number", "a date", "a time", "bytes", "a condition"}[c]
}

// ErrNull is what a function returns if its result is NULL.
var ErrNull = errors.New("the result is NULL")

// Function is a scalar function. If an argument is NULL, so is the result.
type Function struct {
	Parameters []Class
	// Optional is how many parameters at the end may be left out.
	Optional int
	Result   Class
	// Integer is set if the result is always a whole number.
	Integer bool
	// KeepsUnit is set if the result has the currency or unit of the first argument.
	KeepsUnit bool
	// InABAP is set if ABAP SQL has the function, with the same result, when it is
	// given all parameters.
	InABAP bool
	Run    func(args []string) (string, error)
}

// These functions have no name in a statement. Operators and casts are made of them.
const (
	Add, Subtract, Multiply, Divide = "_ADD", "_SUBTRACT", "_MULTIPLY", "_DIVIDE"
	ToNumber, ToText, ToDate        = "_NUMBER", "_TEXT", "_DATE"
	// Shift multiplies a number by a power of ten.
	Shift = "_SHIFT"
	// Format writes a date or a time as STRFTIME does, and StartOf is DATE_TRUNC.
	Format, StartOf = "_FORMAT", "_START_OF"
	SecondsBetween  = "_SECONDS_BETWEEN"
	// SameUnit and FirstFilled work on the currencies or units of numbers.
	SameUnit, FirstFilled = "_SAME_UNIT", "_FIRST_FILLED"
	// WithoutCurrency fails for any amount but zero.
	WithoutCurrency = "_WITHOUT_CURRENCY"
)

var (
	oneText, twoTexts     = []Class{Text}, []Class{Text, Text}
	oneNumber, twoNumbers = []Class{Number}, []Class{Number, Number}
	textAndCount          = []Class{Text, Number}
	oneDate, dateAndCount = []Class{Date}, []Class{Date, Number}
	oneTime               = []Class{Time}
)

// Functions has every function by its name.
var Functions = map[string]Function{
	Add:        {Parameters: twoNumbers, Result: Number, Run: arithmetic(exact.Add)},
	Subtract:   {Parameters: twoNumbers, Result: Number, Run: arithmetic(exact.Sub)},
	Multiply:   {Parameters: twoNumbers, Result: Number, Run: arithmetic(exact.Mul)},
	Divide:     {Parameters: twoNumbers, Result: Number, Run: divide},
	Shift:      {Parameters: twoNumbers, Result: Number, Run: shift},
	ToNumber:   {Parameters: oneText, Result: Number, Run: toNumber},
	"ABS":      {Parameters: oneNumber, Result: Number, KeepsUnit: true, InABAP: true, Run: unary(exact.Abs)},
	"CEIL":     {Parameters: oneNumber, Result: Number, KeepsUnit: true, InABAP: true, Run: unary(exact.Ceil)},
	"FLOOR":    {Parameters: oneNumber, Result: Number, KeepsUnit: true, InABAP: true, Run: unary(exact.Floor)},
	"ROUND":    {Parameters: twoNumbers, Optional: 1, Result: Number, KeepsUnit: true, Run: round},
	"DIV":      {Parameters: twoNumbers, Result: Number, Integer: true, KeepsUnit: true, Run: arithmetic(exact.QuoInteger)},
	"MOD":      {Parameters: twoNumbers, Result: Number, KeepsUnit: true, Run: arithmetic(exact.Rem)},
	"DIVISION": {Parameters: []Class{Number, Number, Number}, Result: Number, KeepsUnit: true, Run: division},

	SameUnit:        {Parameters: []Class{Number, Text, Text, Text}, Result: Number, Run: sameUnit},
	FirstFilled:     {Parameters: twoTexts, Result: Text, Run: firstFilled},
	WithoutCurrency: {Parameters: []Class{Number}, Result: Number, Run: withoutCurrency},

	ToText:              {Parameters: oneText, Result: Text, Run: mapText(strings.Clone)},
	"UPPER":             {Parameters: oneText, Result: Text, InABAP: true, Run: mapText(strings.ToUpper)},
	"LOWER":             {Parameters: oneText, Result: Text, InABAP: true, Run: mapText(strings.ToLower)},
	"TRIM":              {Parameters: twoTexts, Optional: 1, Result: Text, Run: trim(strings.Trim)},
	"LTRIM":             {Parameters: twoTexts, Optional: 1, Result: Text, Run: trim(strings.TrimLeft)},
	"RTRIM":             {Parameters: twoTexts, Optional: 1, Result: Text, Run: trim(strings.TrimRight)},
	"LENGTH":            {Parameters: oneText, Result: Number, Integer: true, InABAP: true, Run: length},
	"INSTR":             {Parameters: twoTexts, Result: Number, Integer: true, Run: position},
	"LEFT":              {Parameters: textAndCount, Result: Text, InABAP: true, Run: left},
	"RIGHT":             {Parameters: textAndCount, Result: Text, InABAP: true, Run: right},
	"SUBSTRING":         {Parameters: []Class{Text, Number, Number}, Optional: 1, Result: Text, InABAP: true, Run: substring},
	"CONCAT":            {Parameters: twoTexts, Result: Text, InABAP: true, Run: concat},
	"CONCAT_WITH_SPACE": {Parameters: []Class{Text, Text, Number}, Result: Text, Run: concatWithSpace},
	"LPAD":              {Parameters: []Class{Text, Number, Text}, Optional: 1, Result: Text, Run: padLeft},
	"RPAD":              {Parameters: []Class{Text, Number, Text}, Optional: 1, Result: Text, Run: padRight},
	"REPLACE":           {Parameters: []Class{Text, Text, Text}, Result: Text, Run: replace},

	ToDate:              {Parameters: oneText, Result: Date, Run: toDate},
	"CURRENT_DATE":      {Result: Date, Run: today},
	"YEAR":              {Parameters: oneDate, Result: Number, Integer: true, Run: datePart(0, 4)},
	"MONTH":             {Parameters: oneDate, Result: Number, Integer: true, Run: datePart(4, 6)},
	"DAY":               {Parameters: oneDate, Result: Number, Integer: true, Run: datePart(6, 8)},
	"QUARTER":           {Parameters: oneDate, Result: Number, Integer: true, Run: quarter},
	"DATS_IS_VALID":     {Parameters: oneDate, Result: Number, Integer: true, Run: isValidDate},
	"DATS_DAYS_BETWEEN": {Parameters: []Class{Date, Date}, Result: Number, Integer: true, Run: daysBetween},
	"DATS_ADD_DAYS":     {Parameters: dateAndCount, Result: Date, Run: addDays},
	"DATS_ADD_MONTHS":   {Parameters: dateAndCount, Result: Date, Run: addMonths},
	"LAST_DAY":          {Parameters: oneDate, Result: Date, Run: lastDay},
	"WEEK":              {Parameters: oneDate, Result: Number, Integer: true, Run: formattedNumber('V')},
	"DOW":               {Parameters: oneDate, Result: Number, Integer: true, Run: formattedNumber('w')},
	StartOf:             {Parameters: []Class{Date, Text}, Result: Date, Run: startOf},
	Format:              {Parameters: twoTexts, Result: Text, Run: formatValue},

	"HOUR":         {Parameters: oneTime, Result: Number, Integer: true, Run: datePart(0, 2)},
	"MINUTE":       {Parameters: oneTime, Result: Number, Integer: true, Run: datePart(2, 4)},
	"SECOND":       {Parameters: oneTime, Result: Number, Integer: true, Run: datePart(4, 6)},
	SecondsBetween: {Parameters: []Class{Time, Time}, Result: Number, Integer: true, Run: secondsBetween},
}

// Synonyms has the names that other dialects give to functions.
var Synonyms = map[string]string{
	"SUBSTR": "SUBSTRING", "CEILING": "CEIL", "LEN": "LENGTH", "CHAR_LENGTH": "LENGTH", "IFNULL": "COALESCE", "NVL": "COALESCE",
	"GROUP_CONCAT": "STRING_AGG", "EXTRACT_YEAR": "YEAR", "EXTRACT_MONTH": "MONTH", "EXTRACT_DAY": "DAY",
	"DAYS_BETWEEN": "DATS_DAYS_BETWEEN", "ADD_DAYS": "DATS_ADD_DAYS", "ADD_MONTHS": "DATS_ADD_MONTHS",
	"NOW": "CURRENT_DATE", "TODAY": "CURRENT_DATE", "CURDATE": "CURRENT_DATE", "GETDATE": "CURRENT_DATE", "TO_VARCHAR": "TO_CHAR",
}

// Names lists the functions that a statement may name.
func Names() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(Functions)), func(name string) bool { return name[0] == '_' })
}
