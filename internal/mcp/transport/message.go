package transport

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/tidwall/gjson"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/base/limits"
)

// A message is one JSON-RPC message from a client, parsed just enough to route it.
type message struct {
	raw    string
	id     gjson.Result // exists only if it is a string or a number
	method string
	params gjson.Result
	// regular says that the message names version 2.0, and has no member but the usual four.
	regular bool
}

func parseMessage(raw []byte) message {
	m := message{raw: string(raw)}
	// gjson trusts its input, and its own validator has no limit on depth.
	if !json.Valid(raw) {
		return m
	}
	members := 0
	gjson.Parse(m.raw).ForEach(func(key, value gjson.Result) bool {
		members++
		switch key.Str {
		case "jsonrpc":
			m.regular = value.Str == mcp.JSONRPC_VERSION
		case "id":
			m.id = asID(value)
		case "method":
			m.method = value.Str
		case "params":
			m.params = value
		}
		return true
	})
	m.regular = m.regular && members == 4
	return m
}

func asID(value gjson.Result) gjson.Result {
	if value.Type != gjson.String && value.Type != gjson.Number {
		return gjson.Result{}
	}
	return value
}

// idKey is equal for equal ids, however a string's characters were escaped.
func idKey(id gjson.Result) string {
	if id.Type == gjson.String {
		return `"` + id.Str
	}
	return id.Raw
}

// A plainCall is a tools/call that needs nothing of the protocol but its progress token.
type plainCall struct{ name, arguments, token string }

// plainCall returns false for any message that only mcp-go can judge.
func (m *message) plainCall() (call plainCall, ok bool) {
	if !m.regular || !m.id.Exists() || m.method != string(mcp.MethodToolsCall) || !m.params.IsObject() {
		return call, false
	}
	m.params.ForEach(func(key, value gjson.Result) bool {
		ok = true
		switch key.Str {
		case "name":
			call.name = value.Str
		case "arguments":
			call.arguments = value.Raw
		case "_meta":
			call.token = asID(value.Get("progressToken")).Raw
			ok = value.IsObject() && !value.Get(protocolVersionPath).Exists()
		default:
			ok = false
		}
		return ok
	})
	return call, ok
}

var protocolVersionPath = gjson.Escape(mcp.MetaKeyProtocolVersion)

// appendToolResult appends the response that mcp-go would encode for a tool's text, at a tenth of
// the cost. The text is compact JSON, so quotes and backslashes are all there is to escape.
func appendToolResult(dst []byte, id, text string, failed bool, moreMembers []byte) []byte {
	dst = append(append(dst, `{"jsonrpc":"2.0","id":`...), id...)
	dst = append(dst, `,"result":{"content":[{"type":"text","text":"`...)
	start := 0
	for i := range len(text) {
		if text[i] == '"' || text[i] == '\\' {
			dst = append(append(dst, text[start:i]...), '\\')
			start = i
		}
	}
	dst = append(append(dst, text[start:]...), `"}]`...)
	if failed {
		dst = append(dst, `,"isError":true`...)
	}
	return append(append(dst, moreMembers...), "}}"...)
}

// resultMembers returns what the protocol's version added to a result, each after a comma.
func resultMembers(result mcp.Result) []byte {
	object, _ := json.Marshal(result) // mcp-go filled it with strings
	if len(object) <= len("{}") {
		return nil
	}
	object[0] = ','
	return object[:len(object)-1]
}

// appendError appends a JSON-RPC error. Its id is raw JSON, or "" if unknown.
func appendError(dst []byte, id string, code int, text string) []byte {
	if id == "" {
		id = "null"
	}
	quoted, _ := json.Marshal(text) // strings always encode
	return fmt.Appendf(dst, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%s}}`, id, code, quoted)
}

var tooLargeText = fmt.Sprintf("%s: the request is over %d MiB; send shorter arguments", fault.TooLarge, limits.RequestBytes>>20)

var trailingID = regexp.MustCompile(`[,{]\s*"id"\s*:\s*(-?[0-9]+|"[^"\\]*")\s*(,\s*"\w+"\s*:\s*"[\w./]*"\s*)*}\s*$`)

// oversizedID finds the id of a request too long to keep, which clients put before the
// parameters or after them. Without it, the client's call would wait for ever.
func oversizedID(head, tail []byte) string {
	id := asID(gjson.GetBytes(head, "id")).Raw
	if last := trailingID.FindSubmatch(tail); id == "" && last != nil {
		id = string(last[1])
	}
	if !json.Valid([]byte(id)) || strings.HasSuffix(string(head), id) {
		return ""
	}
	return id
}
