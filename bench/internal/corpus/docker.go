package corpus

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"time"
)

// Docker returns a log of that many bytes in which Docker's json-file driver has stored the lines of
// the reference log. A third of them are JSON themselves.
func (c Cache) Docker(size int64) (*Log, error) {
	return c.log(fmt.Sprintf("docker-%dmib-seed%d.log", size>>20, c.Seed), "Docker json-file", func(w io.Writer) error {
		return writeLog(w, size, c.Seed, (*writer).dockerEntry)
	})
}

func (g *writer) dockerEntry() {
	g.entry()
	lines := bytes.Clone(g.line)
	stream := "stdout"
	if bytes.Count(lines, []byte("\n")) > 1 {
		stream = "stderr"
	}
	g.line = g.line[:0]
	for line := range bytes.Lines(lines) {
		quoted, _ := json.Marshal(string(line)) // a string cannot fail
		stored := g.now.Add(time.Duration(g.IntN(1000)))
		g.text(`{"log":`).text(string(quoted)).text(`,"stream":"`).text(stream).text(`","time":"`).text(stored.Format(time.RFC3339Nano)).text("\"}\n")
	}
}

// DockerErrors counts the entries of a Docker log that are errors or worse.
func (l *Log) DockerErrors() (n int64, err error) {
	err = l.read(func(r *bufio.Reader) error {
		lines := bufio.NewScanner(r)
		for lines.Scan() {
			if bytes.Contains(lines.Bytes(), []byte("Z ERROR [")) || bytes.Contains(lines.Bytes(), []byte("Z FATAL [")) {
				n++
			}
		}
		return lines.Err()
	})
	return n, err
}
