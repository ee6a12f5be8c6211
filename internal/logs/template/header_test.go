package template

import (
	"testing"

	"github.com/rapidread/rapidread/internal/logs"
)

func TestShapes(t *testing.T) {
	for _, c := range []struct {
		level         logs.Level
		message, want string
	}{
		// Whole headers, as when no time is recognised.
		{logs.Error, "[Sun Mar 01 14:05:06 2026] [error] [client 10.0.0.1] no index in /srv/www", "no index in /srv/www"},
		{logs.Info, "2026-03-01 14:05:06,123 INFO [IPC handler 3 on 8020] org.shop.v2.Cart: saved cart 7", "saved cart <*>"},
		{logs.Warn, "2026-03-01 14:05:06,123 - WARN  [Peer[id=1]/0:0:0:1:2181:Sender@77] - worker leaves", "worker leaves"},
		{logs.Info, "2026-03-01 14:05:06.123  INFO 71 --- [           main] o.s.web.Server  : started in 2.1 sec", "started in <*>"},
		{logs.Info, "2026-03-01 14:05:06,123 - worker - INFO - job done", "job done"},
		{logs.Info, "2026-03-01 14:05:06, Info          Setup    opened session 3_14", "Setup opened session <*>"},
		{logs.Fatal, "LABEL 1772373906 2026.03.01 R1-N0:J2 2026-03-01-14.05.06.1 NULL HW CORE FATAL parity lost", "parity lost"},
		{0, "- 1772373906 2026.03.01 gate Mar 1 14:05:06 local@gate /opt/bin/mond[16]: no answer from [A8]", "no answer from [<*>]"},
		{0, "Mar  1 14:05:06 gate Web Browser[41]: tab closed", "tab closed"},
		{0, "Mar  1 14:05:06 gate kernel: eth0: link up", "eth0: link up"},
		{0, "Mar  1 14:05:06 gate su(pam)[41]: session closed", "session closed"},
		{0, "20260301-14:5:6:606|Step_Counter|30002312|onStep 3579", "onStep <*>"},
		{0, "4711 fan7 chassis temperature 1772373906 1 normal", "<*> normal"},
		{0, "[03.01 14:05:06] mail.exe *64 - closed, 2048 bytes (2.00 KB) sent in <1 sec", "closed, <*> bytes sent in <*>"},
		{0, `10.0.0.1 - - [01/Mar/2026:14:05:06 +0000] "GET /a/7 HTTP/1.1" 503 12`, `"GET /a/<*> HTTP/<*>" 503 <*>`},
		// What is left of a header.
		{logs.Info, "[gateway] req=7f3a served", "req=<*> served"},
		{0, "gate sshd[41]: Accepted key", "Accepted key"},
		{logs.Error, "[main] shop.Pay: ERROR IN PAYMENT", "ERROR IN PAYMENT"},
		{0, "gate init[1] (db.web): exited", "(db.web): exited"},
		// No header.
		{logs.Info, "ERROR count is 0", "ERROR count is <*>"},
		{logs.Error, "Error reading file", "Error reading file"},
		{logs.Error, "java.io.IOException: Broken pipe", "java.io.IOException: Broken pipe"},
		{0, "clock set to 14:05:06 by ntp", "clock set to <*> by ntp"},
		{0, "10.0.0.1 joined at 14:05:06 again", "<*> joined at <*> again"},
		{0, "5 retries left", "<*> retries left"},
		{0, "upload stalled - retrying", "upload stalled - retrying"},
		{0, "[FAILED] mount of /data", "[FAILED] mount of /data"},
		{0, "db: connection lost", "db: connection lost"},
		{0, "cache enabled......1", "cache enabled......<*>"},
		{0, "[ready]", "[ready]"},
	} {
		if got := new(Masker).Shape([]byte(c.message), c.level).String(); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.message, got, c.want)
		}
	}
}
