package field

import "bytes"

// The columns of an access log, as indexes of Access.Values and AccessNames.
const (
	Client = iota
	User
	Method
	Path
	Query
	Protocol
	Status
	Bytes
	Referer
	Agent
	accessColumns
)

// AccessNames are the field names of an access log's columns.
var AccessNames = [accessColumns]string{
	"client", "user", "method", "path", "query", "protocol", "status", "bytes", "referer", "agent",
}

// Access is a line of the common or combined log format:
//
//	[vhost] client ident user [time] "method path?query protocol" status bytes ["referer" "agent"] rest
//
// A column that holds only "-" is absent.
type Access struct {
	Values [accessColumns]Value
	Time   []byte // between the square brackets
	Rest   []byte // what the server's configuration added after the last column
}

// Parse reads the line into a, and reports whether it is an access log's.
func (a *Access) Parse(line []byte) bool {
	open := bytes.IndexByte(line, '[')
	for open >= 0 && !beginsAccessTime(line[open+1:]) {
		// A syslog header or an IPv6 address may have brackets too.
		next := bytes.IndexByte(line[open+1:], '[')
		if next < 0 {
			return false
		}
		open += 1 + next
	}
	if open < len("a - - ") || line[open-1] != ' ' {
		return false
	}
	length := bytes.IndexByte(line[open:], ']')
	if length < 0 || !bytes.HasPrefix(line[open+length:], []byte(`] "`)) {
		return false
	}
	request, at, whole := parseQuoted(line, open+length+2)
	if !whole || at+len(" 200 ") > len(line) || line[at] != ' ' || line[at+4] != ' ' ||
		!isDigit(line[at+1]) || !isDigit(line[at+2]) || !isDigit(line[at+3]) {
		return false
	}
	head, user := cutLastWord(line[:open-1])
	head, _ = cutLastWord(head)
	_, client := cutLastWord(head)
	if len(client) == 0 {
		return false
	}
	a.Time = line[open+1 : open+length]
	a.Values[Client], a.Values[User] = column(Plain(client)), column(Plain(user))
	a.setRequest(request)
	a.Values[Status] = Plain(line[at+1 : at+4])

	start := at + len(" 200 ")
	for at = start; at < len(line) && line[at] > ' '; {
		at++
	}
	a.Values[Bytes] = column(Plain(line[start:at]))
	for i := Referer; i <= Agent; i++ {
		var quoted Value
		if at+1 < len(line) && line[at+1] == '"' {
			quoted, at, _ = parseQuoted(line, at+1)
		}
		a.Values[i] = column(quoted)
	}
	a.Rest = line[at:]
	return true
}

// beginsAccessTime recognises 01/Mar/2026, and 2026-03-01 as some servers write it.
func beginsAccessTime(b []byte) bool {
	return len(b) > 10 && isDigit(b[0]) && isDigit(b[1]) && (b[2] == '/' || b[4] == '-' && b[7] == '-')
}

func cutLastWord(b []byte) (before, word []byte) {
	for i := len(b) - 1; i >= 0; i-- {
		if b[i] == ' ' {
			return b[:i], b[i+1:]
		}
	}
	return nil, b
}

// setRequest splits the request line. A scanner's garbage has no parts.
func (a *Access) setRequest(request Value) {
	var method, target, protocol []byte
	raw, n := request.Raw, 0
	for n < len(raw) && ('A' <= raw[n] && raw[n] <= 'Z' || raw[n] == '-') {
		n++
	}
	if n > 0 && n < len(raw) && raw[n] == ' ' {
		method, target = raw[:n], raw[n+1:]
		if before, word := cutLastWord(target); before != nil && bytes.HasPrefix(word, []byte("HTTP/")) {
			target, protocol = before, word
		}
	}
	var query []byte
	if i := bytes.IndexByte(target, '?'); i >= 0 {
		target, query = target[:i], target[i+1:]
	}
	a.Values[Method], a.Values[Protocol] = column(Plain(method)), column(Plain(protocol))
	a.Values[Path], a.Values[Query] = column(Value{target, request.Kind}), column(Value{query, request.Kind})
}

func column(v Value) Value {
	if len(v.Raw) == 0 || len(v.Raw) == 1 && v.Raw[0] == '-' {
		return Value{}
	}
	return v
}

// queryText returns the query with the question mark before it, which makes & end its values.
func (a *Access) queryText() []byte {
	path, query := a.Values[Path].Raw, a.Values[Query].Raw
	if len(path) == 0 || len(query) == 0 {
		return nil
	}
	return path[len(path) : len(path)+1+len(query)]
}
