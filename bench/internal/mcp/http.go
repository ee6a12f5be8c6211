package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

const sessionHeader = "Mcp-Session-Id"

// OverHTTP opens a session, on connections of its own, with a streamable HTTP server.
func OverHTTP(ctx context.Context, url string) (*Client, error) {
	// A Transport of our own also ignores any proxy in the environment.
	return connect(ctx, &streamable{url: url, client: &http.Client{Transport: &http.Transport{}}})
}

type streamable struct {
	url     string
	client  *http.Client
	session string // written only during the handshake
}

func (s *streamable) exchange(ctx context.Context, id int64, message []byte) (response, error) {
	header, body, err := s.do(ctx, http.MethodPost, message)
	if err != nil || id == 0 {
		return response{}, err
	}
	if session := header.Get(sessionHeader); id == 1 {
		s.session = session
	}
	messages := [][]byte{body}
	if strings.HasPrefix(header.Get("Content-Type"), "text/event-stream") {
		messages = nil
		for line := range bytes.Lines(body) {
			if data, ok := bytes.CutPrefix(line, []byte("data:")); ok {
				messages = append(messages, data)
			}
		}
	}
	for _, m := range messages {
		var r response
		if json.Unmarshal(m, &r) == nil && r.Method == "" && r.ID == id {
			return r, nil
		}
	}
	return response{}, fmt.Errorf("no response to request %d in %.200q", id, body)
}

func (s *streamable) do(ctx context.Context, method string, message []byte) (http.Header, []byte, error) {
	req, err := http.NewRequestWithContext(ctx, method, s.url, bytes.NewReader(message))
	if err != nil {
		return nil, nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json, text/event-stream")
	if s.session != "" {
		req.Header.Set(sessionHeader, s.session)
		req.Header.Set("Mcp-Protocol-Version", protocolVersion)
	}
	resp, err := s.client.Do(req)
	if err != nil {
		return nil, nil, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err == nil && resp.StatusCode >= http.StatusMultipleChoices {
		err = fmt.Errorf("%s %s: %s: %.200s", method, s.url, resp.Status, body)
	}
	return resp.Header, body, err
}

func (s *streamable) close() error {
	defer s.client.CloseIdleConnections()
	if s.session == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	_, _, err := s.do(ctx, http.MethodDelete, nil)
	return err
}
