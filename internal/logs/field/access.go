package field

import "bytes"

// The columns of an access log, for Access.Column and as indexes of AccessNames.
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
// Parse finds only what makes a line one. Each column is cut out when it is asked for.
type Access struct {
	line []byte
	// Where the time's opening bracket, the request's text and the status begin.
	time, request, status int
	kind                  Kind // of the request
}

// Parse starts on a line, and reports whether it is an access log's.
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
	end := open + len("[01/Mar/2026:14:05:02 +0000")
	if end >= len(line) || line[end] != ']' {
		end = open + bytes.IndexByte(line[open:], ']')
	}
	if end < open || end+3 > len(line) || string(line[end:end+3]) != `] "` {
		return false
	}
	request, at, whole := parseQuoted(line, end+2)
	if !whole || at+len(" 200 ") > len(line) || line[at] != ' ' || line[at+4] != ' ' ||
		!isDigit(line[at+1]) || !isDigit(line[at+2]) || !isDigit(line[at+3]) {
		return false
	}
	a.line, a.time, a.request, a.status, a.kind = line, open, end+3, at+1, request.Kind
	return true
}

// beginsAccessTime recognises 01/Mar/2026, and 2026-03-01 as some servers write it.
func beginsAccessTime(b []byte) bool {
	return len(b) > 10 && isDigit(b[0]) && isDigit(b[1]) && (b[2] == '/' || b[4] == '-' && b[7] == '-')
}

// Column returns one column. One that is empty or holds only "-" is absent.
func (a *Access) Column(column int) Value {
	v := Value{Kind: String}
	switch column {
	case Client:
		head, _ := cutLastWord(a.line[:a.time-1])
		head, _ = cutLastWord(head)
		_, v.Raw = cutLastWord(head)
	case User:
		_, v.Raw = cutLastWord(a.line[:a.time-1])
	case Method:
		v.Raw, _, _ = a.requestParts()
	case Path, Query:
		_, v.Raw, _ = a.requestParts()
		mark := bytes.IndexByte(v.Raw, '?')
		if mark < 0 {
			mark = len(v.Raw)
		}
		v.Kind = a.kind
		if column == Path {
			v.Raw = v.Raw[:mark]
		} else {
			v.Raw = v.Raw[min(mark+1, len(v.Raw)):]
		}
	case Protocol:
		_, _, v.Raw = a.requestParts()
	case Status:
		v.Raw = a.line[a.status : a.status+3]
	case Bytes:
		v.Raw = a.line[a.status+4 : a.bytesEnd()]
	case Referer:
		v, _ = a.quotedAfter(a.bytesEnd())
	case Agent:
		_, end := a.quotedAfter(a.bytesEnd())
		v, _ = a.quotedAfter(end)
	}
	if len(v.Raw) == 0 || len(v.Raw) == 1 && v.Raw[0] == '-' {
		return Value{}
	}
	return v
}

// Rest returns what the server's configuration added after the last column.
func (a *Access) Rest() []byte {
	_, end := a.quotedAfter(a.bytesEnd())
	_, end = a.quotedAfter(end)
	return a.line[end:]
}

func (a *Access) bytesEnd() int {
	line, end := a.line, a.status+len("200 ")
	for end < len(line) && line[end] > ' ' {
		end++
	}
	return end
}

// quotedAfter reads the quoted column that follows a space at line[at], if there is one.
func (a *Access) quotedAfter(at int) (v Value, end int) {
	if at+1 >= len(a.line) || a.line[at+1] != '"' {
		return Value{}, at
	}
	v, end, _ = parseQuoted(a.line, at+1)
	return v, end
}

func cutLastWord(b []byte) (before, word []byte) {
	for i := len(b) - 1; i >= 0; i-- {
		if b[i] == ' ' {
			return b[:i], b[i+1:]
		}
	}
	return nil, b
}

// requestParts splits the request line. A scanner's garbage has no parts.
func (a *Access) requestParts() (method, target, protocol []byte) {
	request, n := a.line[a.request:a.status-2], 0
	for n < len(request) && (request[n]-'A' <= 'Z'-'A' || request[n] == '-') {
		n++
	}
	if n == 0 || n == len(request) || request[n] != ' ' {
		return nil, nil, nil
	}
	method, target = request[:n], request[n+1:]
	for _, length := range [...]int{len(" HTTP/1.1"), len(" HTTP/2")} {
		if at := len(target) - length; at >= 0 && string(target[at:at+6]) == " HTTP/" {
			return method, target[:at], target[at+1:]
		}
	}
	return method, target, nil
}

// queryText returns the query with the question mark before it, which makes & end its values.
func (a *Access) queryText() []byte {
	_, target, _ := a.requestParts()
	if mark := bytes.IndexByte(target, '?'); mark >= 0 {
		return target[mark:]
	}
	return nil
}
