// Package cluster starts a real VictoriaLogs cluster on loopback, for tests and benchmarks: two
// storage nodes and a front.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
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
	c := new(Cluster)
	defer func() {
		if err != nil {
			c.Stop()
		}
	}()
	for _, name := range []string{"a", "b"} {
		address, err := c.start(ctx, "-storageDataPath="+filepath.Join(dir, name), "-retentionPeriod="+retention)
		if err != nil {
			return nil, err
		}
		c.nodes = append(c.nodes, address)
	}
	front, err := c.start(ctx, "-storageNode="+strings.Join(c.nodes, ","))
	c.URL = "http://" + front
	return c, err
}

func (c *Cluster) start(ctx context.Context, flags ...string) (address string, _ error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	address = listener.Addr().String()
	process := exec.Command(Program, append(flags, "-httpListenAddr="+address, "-http.maxGracefulShutdownDuration=0s")...)
	if err := errors.Join(listener.Close(), process.Start()); err != nil {
		return "", err
	}
	c.processes = append(c.processes, process)
	for deadline := time.Now().Add(time.Minute); get(ctx, "http://"+address+"/health") != nil; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) || ctx.Err() != nil {
			return "", fmt.Errorf("%s did not start on %s", Program, address)
		}
	}
	return address, nil
}

func get(ctx context.Context, url string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, nil)
	if err != nil {
		return err
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	return response.Body.Close()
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
