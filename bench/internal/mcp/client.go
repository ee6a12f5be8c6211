// Package mcp is a thin client of rr-mcp. It shares no code with the server, and does so little
// that the time of a call is mostly the server's.
package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"sync/atomic"
)

const protocolVersion = "2025-06-18"

type request struct {
	JSONRPC string `json:"jsonrpc"`
	ID      int64  `json:"id,omitempty"` // 0 for a notification
	Method  string `json:"method"`
	Params  params `json:"params,omitzero"`
}

// params holds the fields of both initialize and tools/call.
type params struct {
	ProtocolVersion string      `json:"protocolVersion,omitempty"`
	Capabilities    *struct{}   `json:"capabilities,omitempty"`
	ClientInfo      *clientInfo `json:"clientInfo,omitempty"`
	Name            string      `json:"name,omitempty"`
	Arguments       *Args       `json:"arguments,omitempty"`
}

type clientInfo struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

type response struct {
	ID     int64  `json:"id"`
	Method string `json:"method"` // set if this is no response, but the server's own message
	Result struct {
		IsError bool `json:"isError"`
		Content []struct {
			Text string `json:"text"`
		} `json:"content"`
	} `json:"result"`
	Error *struct {
		Message string `json:"message"`
	} `json:"error"`
}

// A transport sends one message and, unless id is 0, waits for the response with that id.
type transport interface {
	exchange(ctx context.Context, id int64, message []byte) (response, error)
	close() error
}

// A Client is one session. It is safe for concurrent use.
type Client struct {
	transport transport
	lastID    atomic.Int64
}

func connect(ctx context.Context, t transport) (*Client, error) {
	c := &Client{transport: t}
	hello := params{ProtocolVersion: protocolVersion, Capabilities: &struct{}{}, ClientInfo: &clientInfo{"rapidread-bench", "1"}}
	if _, err := c.send(ctx, c.lastID.Add(1), "initialize", hello); err != nil {
		return nil, err
	}
	_, err := c.send(ctx, 0, "notifications/initialized", params{})
	return c, err
}

func (c *Client) send(ctx context.Context, id int64, method string, p params) (response, error) {
	message, err := json.Marshal(request{JSONRPC: "2.0", ID: id, Method: method, Params: p})
	if err != nil {
		return response{}, err
	}
	r, err := c.transport.exchange(ctx, id, append(message, '\n'))
	if err == nil && r.Error != nil {
		err = fmt.Errorf("%s: %s", method, r.Error.Message)
	}
	return r, err
}

// Call calls a tool and parses its result. A failed call is an error.
func (c *Client) Call(ctx context.Context, tool string, args Args) (*Result, error) {
	r, err := c.send(ctx, c.lastID.Add(1), "tools/call", params{Name: tool, Arguments: &args})
	if err != nil {
		return nil, err
	}
	if len(r.Result.Content) != 1 {
		return nil, fmt.Errorf("%s returned %d content blocks", tool, len(r.Result.Content))
	}
	text := r.Result.Content[0].Text
	result := &Result{Bytes: len(text)}
	if err := json.Unmarshal([]byte(text), result); err != nil {
		return nil, fmt.Errorf("%s returned %.200q: %w", tool, text, err)
	}
	if r.Result.IsError || !result.OK {
		return nil, fmt.Errorf("%s failed: %s", tool, text)
	}
	return result, nil
}

// Close ends the session.
func (c *Client) Close() error { return c.transport.close() }
