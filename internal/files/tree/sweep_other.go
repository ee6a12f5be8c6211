//go:build !linux

package tree

// Only Linux queues a notification before the writer's call returns. Elsewhere there is no watcher
// and no directory is trusted, so each snapshot lists and examines everything.

type watcher struct{}

func newWatcher() *watcher { return nil }

func (*watcher) add(*node, dirHandle) bool { return false }
func (*watcher) remove(*node)              {}
func (*watcher) deliver(*mirror)           {}
func (*watcher) close()                    {}

func (*watcher) mounted(dirHandle, string) bool { return false }

func (dirHandle) fileSystem() fileSystem { return foreign }

func (d dirHandle) descend(rel string, _ bool) (dirHandle, error) { return d.descendStepwise(rel) }
