// Package readconfig loads the settings of the read tool from TPCLAW's configuration block.
package readconfig

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
)

const (
	rootDirVariable = "${global.root_dir}"
	maxFileBytes    = 1 << 20
)

// Settings are the read tool's. Zero stands for a key that was left out.
type Settings struct {
	WorkDir          string
	MaxReadLines     int
	MaxSearchResults int
	DefaultPattern   string
	// Unknown lists the keys that mean nothing here, for the caller to warn of.
	Unknown []string
}

// Load reads a file that holds {"type":"builtin","name":"read","config":{...}} or the inner object.
func Load(path, rootDir string) (Settings, error) {
	f, err := os.Open(path)
	if err != nil {
		return Settings{}, fmt.Errorf("cannot read the configuration: %w", err)
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxFileBytes+1))
	if err != nil {
		return Settings{}, fmt.Errorf("cannot read the configuration: %w", err)
	}
	settings, err := parse(data, rootDir)
	if err != nil {
		return Settings{}, fmt.Errorf("%s: %w", path, err)
	}
	return settings, nil
}

// Expand puts rootDir in the place of ${global.root_dir}, and refuses other variables.
func Expand(workDir, rootDir string) (string, error) {
	if strings.Contains(strings.ReplaceAll(workDir, rootDirVariable, ""), "${") {
		return "", fmt.Errorf("workDir %q holds an unknown variable; only %s is expanded", workDir, rootDirVariable)
	}
	return strings.ReplaceAll(workDir, rootDirVariable, rootDir), nil
}

func parse(data []byte, rootDir string) (Settings, error) {
	if len(data) > maxFileBytes {
		return Settings{}, errors.New("over 1 MiB, so not a tool's configuration; give the read tool's block alone")
	}
	keys, err := innerObject(bytes.TrimPrefix(data, []byte("\ufeff")))
	if err != nil {
		return Settings{}, err
	}
	var s Settings
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		switch key {
		case "workDir":
			s.WorkDir, err = text(keys[key])
		case "defaultPattern":
			s.DefaultPattern, err = text(keys[key])
		case "maxReadLines":
			s.MaxReadLines, err = count(keys[key])
		case "maxSearchResults":
			s.MaxSearchResults, err = count(keys[key])
		default:
			s.Unknown = append(s.Unknown, key)
		}
		if err != nil {
			return Settings{}, fmt.Errorf("%s %w", key, err)
		}
	}
	s.WorkDir, err = Expand(s.WorkDir, rootDir)
	return s, err
}

func innerObject(data []byte) (map[string]json.RawMessage, error) {
	var keys map[string]json.RawMessage
	if err := json.Unmarshal(data, &keys); err != nil {
		return nil, fmt.Errorf(`want a JSON object such as {"workDir":"."}: %w`, err)
	}
	if keys["config"] == nil && keys["name"] == nil {
		return keys, nil
	}
	var block struct {
		Name   string                     `json:"name"`
		Config map[string]json.RawMessage `json:"config"`
	}
	if json.Unmarshal(data, &block) != nil {
		return nil, errors.New(`"name" must be a string and "config" an object`)
	}
	if block.Name != "" && block.Name != "read" {
		return nil, fmt.Errorf(`this block configures the tool %q; give the one named "read"`, block.Name)
	}
	return block.Config, nil
}

func text(raw json.RawMessage) (s string, err error) {
	if json.Unmarshal(raw, &s) != nil {
		return "", errors.New("must be a string")
	}
	return s, nil
}

func count(raw json.RawMessage) (int, error) {
	if string(raw) == "null" {
		return 0, nil
	}
	n, err := strconv.Atoi(strings.Trim(string(raw), `"`))
	if err != nil || n < 0 {
		return 0, errors.New("must be a whole number, or 0 for the default")
	}
	return n, nil
}
