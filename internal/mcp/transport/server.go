// Package transport serves the tools over the Model Context Protocol, on stdio, SSE and
// streamable HTTP. It is the only package that knows the protocol.
package transport

import (
	"context"
	"encoding/json"
	"log/slog"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/rapidread/rapidread/internal/base/version"
	"github.com/rapidread/rapidread/internal/mcp/tools"
)

// A Toolbox is what a Server serves. *tools.Set implements it.
type Toolbox interface {
	List() []tools.Tool
	Instructions() string
	Call(context.Context, tools.Call) tools.Reply
}

// A Server may serve any number of clients at once.
type Server struct {
	toolbox  Toolbox
	dotted   map[string]string // each tool's name, by either spelling
	protocol *server.MCPServer
	naming   Naming
	log      *slog.Logger
	setRoots func(dirs []string) // nil unless the client is to be asked for roots
}

// New returns a server of toolbox. The log never receives a file's content.
func New(toolbox Toolbox, naming Naming, log *slog.Logger) *Server {
	s := &Server{toolbox: toolbox, dotted: map[string]string{}, naming: naming, log: log}
	hooks := s.spellingHooks()
	hooks.AddAfterInitialize(func(ctx context.Context, _ any, _ *mcp.InitializeRequest, result *mcp.InitializeResult) {
		if x, ok := ctx.Value(exchangeKey{}).(*exchange); ok && x.agreed != nil {
			x.agreed(server.ClientSessionFromContext(ctx).SessionID(), result.ProtocolVersion)
		}
	})
	s.protocol = server.NewMCPServer("rapidread", version.String(),
		server.WithInstructions(naming.spell(toolbox.Instructions(), "")),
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
	// agreed, if set, is told the protocol version of a new session.
	agreed func(session, version string)
	// withhold, if set, keeps mcp-go from writing a response.
	withhold func()

	reply tools.Reply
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
	call := tools.Call{Name: request.Params.Name, Arguments: string(request.Params.RawArguments)}
	call.ClientBytes = limitsOf(clientName(ctx)).resultBytes
	s.call(ctx, x, call, token)
	if ctx.Err() != nil && x.withhold != nil {
		x.withhold() // a cancelled call gets no response
	}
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
