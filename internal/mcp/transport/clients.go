package transport

import (
	"context"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// A clientLimits is what a client is known not to accept.
type clientLimits struct {
	// rejectsDots is true of a client that rejects or hides a tool with a dot in its name.
	rejectsDots bool
	// resultBytes is the longest result that it shows whole, or 0. It cuts a longer one, or moves
	// it to a file, and either way the model loses the cursor.
	resultBytes int
}

var vsCode = clientLimits{rejectsDots: true, resultBytes: 8000} // it spills past 8 KB

// knownClients is searched in order for a part of the client's name, in lower case and with
// hyphens for spaces. The limits are from each client's documentation and source, less a margin.
var knownClients = []struct {
	part string
	clientLimits
}{
	{"claude-code", clientLimits{resultBytes: 48_000}},              // 50,000 characters
	{"gemini-cli", clientLimits{resultBytes: 38_000}},               // 40,000 characters
	{"codex", clientLimits{rejectsDots: true, resultBytes: 24_000}}, // 10,000 tokens, and logs are dense in them
	{"visual-studio-code", vsCode},
	{"code---oss", vsCode},
	{"vscodium", vsCode},
	{"claude-ai", clientLimits{rejectsDots: true}},
	{"cursor", clientLimits{rejectsDots: true}},
	{"windsurf", clientLimits{rejectsDots: true}},
	{"copilot", clientLimits{rejectsDots: true}},
}

func limitsOf(client string) clientLimits {
	client = strings.ReplaceAll(strings.ToLower(client), " ", "-")
	for _, known := range knownClients {
		if strings.Contains(client, known.part) {
			return known.clientLimits
		}
	}
	return clientLimits{}
}

// clientName returns the name from the handshake. Where the protocol has none, mcp-go has put the
// name that came with the request into the session.
func clientName(ctx context.Context) string {
	if session, ok := server.ClientSessionFromContext(ctx).(server.SessionWithClientInfo); ok {
		return session.GetClientInfo().Name
	}
	return ""
}

// A Naming says how tools are spelled when they are listed. Both spellings can always be called.
type Naming string

// The namings.
const (
	NamesAuto       Naming = "auto" // dotted, except for clients known to reject dots
	NamesDotted     Naming = "dotted"
	NamesUnderscore Naming = "underscore"
)

// spell writes the tool names in text as the named client should see them.
func (n Naming) spell(text, client string) string {
	if n == NamesUnderscore || n == NamesAuto && limitsOf(client).rejectsDots {
		return underscored(text)
	}
	return text
}

func underscored(text string) string { return strings.ReplaceAll(text, "rr.", "rr_") }

// firstTools are those of the first release, in the order in which it listed them.
var firstTools = []string{
	"read", "rr.follow", "rr.index", "rr.make_cursor", "rr.read_bytes", "rr.read_lines", "rr.read_next", "rr.read_tail",
	"rr.search", "rr.search_then_page", "rr.stat", "rr.summarize",
}

// listRank puts newer tools last, so that the released ones keep their places in the list.
func listRank(name string) int {
	if slices.Contains(firstTools, name) {
		return 0
	}
	return 1
}

// spellingHooks make mcp-go list and accept the tools under the names that each client needs.
func (s *Server) spellingHooks() *server.Hooks {
	hooks := new(server.Hooks)
	hooks.AddBeforeCallTool(func(_ context.Context, _ any, request *mcp.CallToolRequest) {
		if name, ok := s.dotted[request.Params.Name]; ok {
			request.Params.Name = name
		}
	})
	hooks.AddAfterListTools(func(ctx context.Context, _ any, _ *mcp.ListToolsRequest, result *mcp.ListToolsResult) {
		client := clientName(ctx)
		slices.SortStableFunc(result.Tools, func(a, b mcp.Tool) int { return listRank(a.Name) - listRank(b.Name) })
		for i := range result.Tools {
			tool := &result.Tools[i]
			tool.Name, tool.Description = s.naming.spell(tool.Name, client), s.naming.spell(tool.Description, client)
		}
	})
	hooks.AddAfterInitialize(func(_ context.Context, _ any, request *mcp.InitializeRequest, result *mcp.InitializeResult) {
		result.Instructions = s.naming.spell(result.Instructions, request.Params.ClientInfo.Name)
	})
	hooks.AddAfterDiscover(func(ctx context.Context, _ any, _ *mcp.DiscoverRequest, result *mcp.DiscoverResult) {
		result.Instructions = s.naming.spell(result.Instructions, clientName(ctx))
	})
	return hooks
}
