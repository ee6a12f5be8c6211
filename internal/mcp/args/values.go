package args

import (
	"errors"
	"fmt"
	"math/big"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/base/limits"
)

// set stores value in field, which holds the default.
func (p *param) set(field reflect.Value, value gjson.Result) error {
	if value.Type == gjson.String && value.Str == "" && p.kind != reflect.Pointer {
		if p.required {
			return fault.New(fault.Argument, "%s is empty; give it a value", p.name)
		}
		return nil
	}
	switch p.kind {
	case reflect.Bool:
		return p.setBool(field, value)
	case reflect.Int, reflect.Int64:
		return p.setInteger(field, value)
	case reflect.Slice:
		return p.setList(field, value)
	default:
		return p.setString(field, value)
	}
}

func (p *param) setBool(field reflect.Value, value gjson.Result) error {
	switch word := strings.TrimSpace(spelling(value)); {
	case strings.EqualFold(word, "true"):
		field.SetBool(true)
	case strings.EqualFold(word, "false"):
		field.SetBool(false)
	default:
		return p.mistyped("true or false", value)
	}
	return nil
}

func (p *param) setInteger(field reflect.Value, value gjson.Result) error {
	n, err := parseInteger(strings.TrimSpace(spelling(value)))
	switch {
	case errors.Is(err, strconv.ErrSyntax):
		return p.mistyped("a whole number", value)
	case err == nil && n == 0 && strings.HasPrefix(p.name, "max_"):
		return nil
	case n < p.min:
		return fault.New(fault.Range, "%s is %s; it must be at least %d", p.name, brief(value), p.min)
	case err != nil, n > p.max, field.OverflowInt(n):
		return fault.New(fault.Range, "%s is %s; it must be at most %d", p.name, brief(value), p.max)
	}
	field.SetInt(n)
	return nil
}

// decimal bounds the digits and the exponent, since big.Rat would expand 1e999999999.
var decimal = regexp.MustCompile(`^-?[0-9]{1,64}(\.[0-9]{0,64})?([eE][-+]?[0-9]{1,3})?$`)

// parseInteger is strconv.ParseInt that also takes 540.0 and 5.4e2, and never rounds.
func parseInteger(s string) (int64, error) {
	n, err := strconv.ParseInt(s, 10, 64)
	if err == nil || !decimal.MatchString(s) {
		return n, err
	}
	exact, ok := new(big.Rat).SetString(s)
	if !ok || !exact.IsInt() {
		return 0, strconv.ErrSyntax
	}
	return strconv.ParseInt(exact.Num().String(), 10, 64)
}

func (p *param) setString(field reflect.Value, value gjson.Result) error {
	s := value.Str
	switch {
	case value.Type != gjson.String:
		return p.mistyped("a string, in quotes", value)
	case p.enum != nil && !slices.Contains(p.enum, s):
		return p.mistyped("one of "+strings.Join(p.enum, ", "), value)
	case p.kind == reflect.Pointer:
		field.Set(reflect.ValueOf(new(s)))
	default:
		field.SetString(s)
	}
	return nil
}

func (p *param) setList(field reflect.Value, value gjson.Result) (err error) {
	var list []string
	// ForEach visits a lone value once, so a string serves as a list of one.
	value.ForEach(func(_, item gjson.Result) bool {
		switch {
		case item.Type != gjson.String:
			err = p.mistyped("a string or a list of strings", value)
		case len(list) == limits.Terms:
			err = fault.New(fault.TooLarge, "%s has over %d items; give fewer", p.name, limits.Terms)
		case item.Str != "":
			list = append(list, item.Str)
		}
		return err == nil
	})
	if value.IsObject() {
		return p.mistyped("a string or a list of strings", value)
	}
	field.Set(reflect.ValueOf(list))
	return err
}

func (p *param) mistyped(want string, value gjson.Result) error {
	return fault.New(fault.Argument, "%s must be %s, not %s", p.name, want, brief(value))
}

// spelling returns a value's text without the quotes that models put around numbers and booleans.
func spelling(value gjson.Result) string {
	if value.Type == gjson.String {
		return value.Str
	}
	return value.Raw
}

// brief shows enough of a value to recognise it in a message.
func brief(value gjson.Result) string {
	const most = 60
	if len(value.Raw) <= most {
		return value.Raw
	}
	return fmt.Sprintf("%.*s…", most, value.Raw)
}
