package calc

import (
	"cmp"
	"errors"
	"fmt"
)

// MixedUnits returns the error for a statement that would treat two currencies or units as one.
func MixedUnits(one, other, advice string) error {
	return fmt.Errorf("it would mix %q and %q. %s", min(one, other), max(one, other), advice)
}

// sameUnit takes a number, two units and the advice. It returns the number unless the units differ.
func sameUnit(args []string) (string, error) {
	if one, other := args[1], args[2]; one != other && one != "" && other != "" {
		return "", MixedUnits(one, other, args[3])
	}
	return args[0], nil
}

// ErrMissingCurrency means that an outer join has found no currency for an amount other than zero.
var ErrMissingCurrency = errors.New("the row with an amount's currency is missing, so the real amount is not known. " +
	"Leave such rows out with an inner join to that table")

// withoutCurrency takes a stored amount for which an outer join has found no currency.
func withoutCurrency(args []string) (string, error) {
	if CompareNumbers(args[0], "0") != 0 {
		return "", ErrMissingCurrency
	}
	return args[0], nil
}

func firstFilled(args []string) (string, error) { return cmp.Or(args...), nil }
