// Package cluster starts a real VictoriaLogs cluster on loopback, for tests and benchmarks: two
// storage nodes and a front.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// Program is what must be on PATH.
const Program = "victoria-logs"

// ErrNotInstalled says that it is not.
var ErrNotInstalled = errors.New(Program + " is not on PATH; docs/victorialogs.md says how to install it")

// A Cluster must be stopped.
type Cluster struct {
	URL string // of the front

	nodes     []string
	processes []*exec.Cmd
}

// Start keeps the cluster's data in dir, for as long as retention says, such as "100y".
func Start(ctx context.Context, dir, retention string) (_ *Cluster, err error) {
	if _, err := exec.LookPath(Program); err != nil {
		return nil, ErrNotInstalled
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	c := new(Cluster)
	defer func() {
		if err != nil {
			c.Stop()
		}
	}()
	for _, name := range []string{"a", "b"} {
		address, err := c.start(ctx, filepath.Join(dir, name+".log"), "-storageDataPath="+filepath.Join(dir, name), "-retentionPeriod="+retention)
		if err != nil {
			return nil, err
		}
		c.nodes = append(c.nodes, address)
	}
	front, err := c.start(ctx, filepath.Join(dir, "front.log"), "-storageNode="+strings.Join(c.nodes, ","))
	c.URL = "http://" + front
	return c, err
}

var started = regexp.MustCompile(`started server at http://([0-9.:]+)/`)

// start lets the server choose its port, and reads it from its log: a port chosen here might be
// taken by another test before the server had it.
func (c *Cluster) start(ctx context.Context, logPath string, flags ...string) (address string, _ error) {
	log, err := os.Create(logPath)
	if err != nil {
		return "", err
	}
	defer log.Close()
	process := exec.Command(Program, append(flags, "-httpListenAddr=127.0.0.1:0", "-http.maxGracefulShutdownDuration=0s")...)
	process.Stderr = log
	if err := process.Start(); err != nil {
		return "", err
	}
	c.processes = append(c.processes, process)
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		text, err := os.ReadFile(logPath)
		if m := started.FindSubmatch(text); m != nil {
			return string(m[1]), nil
		}
		if err != nil || time.Now().After(deadline) || ctx.Err() != nil {
			return "", errors.Join(fmt.Errorf("%s did not start: %s", Program, text), err)
		}
	}
}

// StopNode kills the first storage node.
func (c *Cluster) StopNode() { stop(c.processes[0]) }

// Stop kills all of the cluster.
func (c *Cluster) Stop() {
	for _, process := range c.processes {
		stop(process)
	}
}

func stop(process *exec.Cmd) {
	_ = process.Process.Kill() // it may be gone already
	_ = process.Wait()         // it reports the kill
}
