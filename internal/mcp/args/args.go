// Package args derives a tool's input schema and its parser from one struct, so that the two
// cannot drift apart. Fields are string, *string (nil when absent), bool, int, int64, []string
// or embedded structs, and take these tags:
//
//	arg       the argument's name, then ",required", or ",single" to show a list as a string
//	default   its value when absent, null or "", and when 0 if its name begins with "max_"
//	min, max  a number's bounds; min is 0 unless given
//	enum      a string's values, joined by "|"
//	doc       its description; "-" on an embedded struct drops those of its fields, which another tool gives
package args

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/rapidread/rapidread/internal/base/fault"
)

// A Spec describes the arguments that fill a T. It is safe for concurrent use.
type Spec[T any] struct {
	params   []param
	defaults T
}

type param struct {
	name, doc, initial string
	index              []int
	kind               reflect.Kind
	required, single   bool
	min, max           int64
	enum               []string
}

// Declare reads T's tags. It panics on a malformed one, as regexp.MustCompile does.
func Declare[T any]() *Spec[T] {
	s := new(Spec[T])
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		if field.Anonymous {
			continue
		}
		p := declare(field)
		if reflect.TypeFor[T]().Field(field.Index[0]).Tag.Get("doc") == "-" {
			p.doc = ""
		}
		if p.initial != "" {
			target := reflect.ValueOf(&s.defaults).Elem().FieldByIndex(p.index)
			if err := p.set(target, gjson.Result{Type: gjson.String, Str: p.initial}); err != nil {
				panic(err)
			}
		}
		s.params = append(s.params, p)
	}
	return s
}

func declare(field reflect.StructField) param {
	name, option, _ := strings.Cut(field.Tag.Get("arg"), ",")
	p := param{
		name: name, doc: field.Tag.Get("doc"), initial: field.Tag.Get("default"),
		index: field.Index, kind: field.Type.Kind(),
		required: option == "required", single: option == "single",
		min: bound(field.Tag.Get("min"), 0), max: bound(field.Tag.Get("max"), math.MaxInt64),
	}
	if enum := field.Tag.Get("enum"); enum != "" {
		p.enum = strings.Split(enum, "|")
	}
	return p
}

func bound(tag string, otherwise int64) int64 {
	n, err := strconv.ParseInt(cmp.Or(tag, strconv.FormatInt(otherwise, 10)), 10, 64)
	if err != nil {
		panic(err)
	}
	return n
}

// Parse fills a T from valid JSON: an object, null or nothing. It fails with argument or range.
func (s *Spec[T]) Parse(arguments string) (*T, error) {
	object := gjson.Parse(arguments)
	if object.Type != gjson.Null && !object.IsObject() {
		return nil, fault.New(fault.Argument, "arguments must be an object with the keys %s", s.names())
	}
	parsed := s.defaults
	fields := reflect.ValueOf(&parsed).Elem()
	var given uint64
	var err error
	if object.IsObject() {
		object.ForEach(func(key, value gjson.Result) bool {
			i := s.find(key.Str)
			switch {
			case i < 0:
				err = fault.New(fault.Argument, "unknown argument %s; the valid ones are %s", brief(key), s.names())
			case value.Type == gjson.Null:
			case given&(1<<i) != 0:
				err = fault.New(fault.Argument, "%s is given twice; give it once", key.Str)
			default:
				given |= 1 << i
				err = s.params[i].set(fields.FieldByIndex(s.params[i].index), value)
			}
			return err == nil
		})
	}
	for i := 0; err == nil && i < len(s.params); i++ {
		if s.params[i].required && given&(1<<i) == 0 {
			err = fault.New(fault.Argument, "%s is required; the arguments are %s", s.params[i].name, s.names())
		}
	}
	if err != nil {
		return nil, err
	}
	return &parsed, nil
}

func (s *Spec[T]) find(name string) int {
	for i := range s.params {
		if s.params[i].name == name {
			return i
		}
	}
	return -1
}

func (s *Spec[T]) names() string {
	names := make([]string, len(s.params))
	for i, p := range s.params {
		names[i] = p.name
	}
	return strings.Join(names, ", ")
}

// A property keeps to the part of JSON Schema that every client accepts.
type property struct {
	Type        string          `json:"type"`
	Items       *property       `json:"items,omitempty"`
	Enum        []string        `json:"enum,omitempty"`
	Default     json.RawMessage `json:"default,omitempty"`
	Maximum     int64           `json:"maximum,omitempty"`
	Description string          `json:"description,omitempty"`
}

// Schema returns the JSON Schema of the arguments, in the order of T's fields.
func (s *Spec[T]) Schema() string {
	var properties, required []string
	for _, p := range s.params {
		encoded, _ := json.Marshal(p.property()) // Declare has checked the default
		properties = append(properties, fmt.Sprintf("%q:%s", p.name, encoded))
		if p.required {
			required = append(required, strconv.Quote(p.name))
		}
	}
	schema := `{"type":"object","properties":{` + strings.Join(properties, ",") + "}"
	if required != nil {
		schema += `,"required":[` + strings.Join(required, ",") + "]"
	}
	return schema + "}"
}

func (p *param) property() property {
	out := property{Type: "string", Enum: p.enum, Default: json.RawMessage(p.initial), Description: p.doc}
	switch {
	case p.kind == reflect.Bool:
		out.Type = "boolean"
	case p.kind == reflect.Int, p.kind == reflect.Int64:
		out.Type = "integer"
		if p.max != math.MaxInt64 {
			out.Maximum = p.max
		}
	case p.kind == reflect.Slice && !p.single:
		out.Type, out.Items = "array", &property{Type: "string"}
	case p.initial != "":
		out.Default = json.RawMessage(strconv.Quote(p.initial))
	}
	return out
}
