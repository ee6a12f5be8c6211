package indexer

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/pflag"

	"github.com/rapidread/rapidread/internal/cli/terminal"
	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/remote"
	"github.com/rapidread/rapidread/internal/remote/push"
	"github.com/rapidread/rapidread/internal/remote/victoria"
)

// pushOptions are the flags of --push.
type pushOptions struct {
	server   victoria.Config
	timezone string
	follow   bool
}

func (o *pushOptions) declare(f *pflag.FlagSet) {
	f.StringVar(&o.server.URL, "push", "", "send the entries of each PATH to VictoriaLogs at `URL`, and build no index")
	f.BoolVar(&o.follow, "follow", false, "with --push, keep sending what is written, through rotation")
	f.StringVar(&o.timezone, "timezone", "", "with --push, the `ZONE` of logs that name none (default: the local one)")
	f.StringVar(&o.server.Tenant, "victorialogs-tenant", "", "with --push, the tenant, as `ACCOUNT:PROJECT`")
	f.StringVar(&o.server.CAFile, "victorialogs-ca", "", "with --push, trust the certificate authority in `FILE`")
}

func (o *pushOptions) check() error {
	if o.server.URL == "" && *o != (pushOptions{}) {
		return errors.New("--follow, --timezone, --victorialogs-tenant and --victorialogs-ca go with --push URL; add that, or leave them out")
	}
	_, err := logs.ParseRange("", "", o.timezone, time.Now())
	return err
}

// A pushRow is the JSON for --push.
type pushRow struct {
	Files     int   `json:"files"`
	Sent      int64 `json:"sent"`
	Present   int64 `json:"already_there"`
	Failed    int   `json:"failed"`
	ElapsedMS int64 `json:"elapsed_ms"`
}

func runPush(ctx context.Context, o options, paths []string, stdout, stderr terminal.Output) (status int, err error) {
	began, server := time.Now(), o.push.server
	server.Token = os.Getenv(remote.TokenVariable)
	client, err := victoria.NewClient(server)
	if err != nil {
		return exitTrouble, err
	}
	defer client.Close()
	screen := stderr
	screen.Capable = screen.Capable && !o.quiet && !o.json
	progress, stop := showProgress(screen, client.Name())
	result, err := push.Run(ctx, client, push.Options{
		Paths: paths, Timezone: o.push.timezone, Follow: o.push.follow, Progress: progress,
		Warn: func(message string) { stderr.Complain(name, "%s", message) },
	})
	stop()
	switch {
	case ctx.Err() != nil:
		stderr.Complain(name, "interrupted; run the same command to go on")
		return exitInterrupted, nil
	case err != nil:
		return exitTrouble, err
	}
	r := &runner{options: o, stdout: stdout, stderr: stderr}
	show(r, pushRow{result.Files, result.Sent, result.Present, result.Failed, time.Since(began).Milliseconds()},
		fmt.Sprintf("%s: %s sent from %s, and %s there already", client.Name(),
			terminal.Number(result.Sent), terminal.Count(int64(result.Files), "file"), terminal.Number(result.Present)))
	if result.Failed > 0 {
		return exitTrouble, nil
	}
	return exitOK, nil
}
