// Package transport serves the tools over the Model Context Protocol, on stdio, SSE and
// streamable HTTP. It is the only package that knows the protocol.
package transport

import (
	"context"
	"encoding/json"
	"log/slog"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/rapidread/rapidread/internal/base/version"
	"github.com/rapidread/rapidread/internal/mcp/tools"
)

// A Toolbox is what a Server serves. *tools.Set implements it.
type Toolbox interface {
	List() []tools.Tool
	Call(context.Context, tools.Call) tools.Reply
}

// A Server may serve any number of clients at once.
type Server struct {
	toolbox  Toolbox
	dotted   map[string]string // each tool's name, by either spelling
	protocol *server.MCPServer
	naming   Naming
	log      *slog.Logger
}

// New returns a server of toolbox. The log never receives a file's content.
func New(toolbox Toolbox, naming Naming, log *slog.Logger) *Server {
	s := &Server{toolbox: toolbox, dotted: map[string]string{}, naming: naming, log: log}
	hooks := new(server.Hooks)
	hooks.AddBeforeCallTool(s.acceptEitherSpelling)
	hooks.AddAfterListTools(s.respellTools)
	hooks.AddAfterInitialize(s.respellInstructions)
	s.protocol = server.NewMCPServer("rapidread", version.String(),
		server.WithInstructions(naming.spell(tools.Instructions, "")),
		server.WithToolCapabilities(false), server.WithHooks(hooks), server.WithRecovery())
	for _, tool := range toolbox.List() {
		s.dotted[tool.Name], s.dotted[underscored(tool.Name)] = tool.Name, tool.Name
		s.protocol.AddTool(mcp.Tool{
			Name: tool.Name, Description: tool.Description, RawInputSchema: json.RawMessage(tool.Schema),
			Annotations: mcp.ToolAnnotation{ReadOnlyHint: new(true), DestructiveHint: new(false), OpenWorldHint: new(false)},
		}, s.handleCall)
	}
	return s
}

// An exchange is one request, from its arrival until its response has been written.
type exchange struct {
	// notify sends a progress notification. If nil, mcp-go's session does.
	notify func(progressParams)
	reply  tools.Reply
}

type exchangeKey struct{}

// finish gives back the memory that the reply was admitted with.
func (x *exchange) finish() { x.reply.Release() }

func (s *Server) handleCall(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	x := ctx.Value(exchangeKey{}).(*exchange)
	var token json.RawMessage
	if meta := request.Params.Meta; meta != nil && meta.ProgressToken != nil {
		token, _ = json.Marshal(meta.ProgressToken) // it was decoded from JSON
	}
	s.call(ctx, x, tools.Call{Name: request.Params.Name, Arguments: string(request.Params.RawArguments)}, token)
	result := mcp.NewToolResultText(x.reply.Text)
	result.IsError = x.reply.Failed
	return result, nil
}

// call leaves the tool's reply in x, and reports progress meanwhile if there is a token.
func (s *Server) call(ctx context.Context, x *exchange, call tools.Call, token json.RawMessage) {
	if len(token) > 0 {
		notify := x.notify
		if notify == nil {
			notify = func(p progressParams) {
				// Progress is a courtesy, so a client that does not keep up just misses some.
				_ = s.protocol.SendNotificationToClient(ctx, progressMethod, p.fields())
			}
		}
		p := startProgress(token, notify)
		defer p.stop()
		call.Progress = p.report
	}
	x.reply = s.toolbox.Call(ctx, call)
}

// A Naming says how tools are spelled when they are listed. Both spellings can always be called.
type Naming string

// The namings.
const (
	NamesAuto       Naming = "auto" // dotted, except for clients known to reject dots
	NamesDotted     Naming = "dotted"
	NamesUnderscore Naming = "underscore"
)

// dotShyClients are parts of the names of clients that reject or hide a tool with a dot.
var dotShyClients = []string{"claude-ai", "cursor", "windsurf", "copilot", "codex"}

// spell writes the tool names in text as the named client should see them.
func (n Naming) spell(text, client string) string {
	shy := n == NamesUnderscore
	for _, part := range dotShyClients {
		shy = shy || n == NamesAuto && strings.Contains(strings.ToLower(client), part)
	}
	if shy {
		return underscored(text)
	}
	return text
}

func underscored(text string) string { return strings.ReplaceAll(text, "rr.", "rr_") }

func (s *Server) acceptEitherSpelling(_ context.Context, _ any, request *mcp.CallToolRequest) {
	if name, ok := s.dotted[request.Params.Name]; ok {
		request.Params.Name = name
	}
}

func (s *Server) respellTools(ctx context.Context, _ any, _ *mcp.ListToolsRequest, result *mcp.ListToolsResult) {
	var client string
	if session, ok := server.ClientSessionFromContext(ctx).(server.SessionWithClientInfo); ok {
		client = session.GetClientInfo().Name
	}
	for i := range result.Tools {
		tool := &result.Tools[i]
		tool.Name, tool.Description = s.naming.spell(tool.Name, client), s.naming.spell(tool.Description, client)
	}
}

func (s *Server) respellInstructions(_ context.Context, _ any, request *mcp.InitializeRequest, result *mcp.InitializeResult) {
	result.Instructions = s.naming.spell(result.Instructions, request.Params.ClientInfo.Name)
}
