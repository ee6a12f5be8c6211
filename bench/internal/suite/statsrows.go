package suite

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/rapidread/rapidread/bench/internal/corpus"
	"github.com/rapidread/rapidread/bench/internal/mcp"
	"github.com/rapidread/rapidread/bench/internal/peer"
	"github.com/rapidread/rapidread/bench/internal/report"
)

// A statsLab is the lab of a log with known fields.
type statsLab struct {
	*lab
	dialect
}

// A dialect is what a format calls the fields of the rows, and how DuckDB reads them fastest.
type dialect struct {
	route, status, measure, account string
	// table is a query with those four columns, over the file %s. DuckDB computes only those in use.
	table string
}

const asLines = `read_csv(%s, columns = {line: 'VARCHAR'}, delim = '\t', quote = '', escape = '', header = false, auto_detect = false)`

// pair reads a key's value. DuckDB does this faster than regexp_extract.
func pair(key string) string { return "split_part(split_part(line, ' " + key + "=', 2), ' ', 1)" }

var dialects = map[corpus.Format]dialect{
	corpus.NestedJSON: {"req.route", "res.status", "took", "account.id",
		`SELECT req.route AS route, res.status AS status, took AS measure, account.id AS account FROM read_ndjson(%s, ` +
			`columns = {req: 'STRUCT(route VARCHAR)', res: 'STRUCT(status INTEGER)', took: 'DOUBLE', account: 'STRUCT(id VARCHAR)'})`},
	corpus.Logfmt: {"route", "status", "took", "account",
		`SELECT ` + pair("route") + ` AS route, ` + pair("status") + `::INTEGER AS status, ` + pair("took") + `::DOUBLE AS measure, ` +
			pair("account") + ` AS account FROM ` + asLines},
	corpus.AccessLog: {"path", "status", "bytes", "user",
		`SELECT split_part(split_part(request, ' ', 2), '?', 1) AS route, status, bytes AS measure, account FROM read_csv(%s, ` +
			`columns = {client: 'VARCHAR', ident: 'VARCHAR', account: 'VARCHAR', time: 'VARCHAR', zone: 'VARCHAR', request: 'VARCHAR', ` +
			`status: 'INTEGER', bytes: 'INTEGER', referer: 'VARCHAR', agent: 'VARCHAR'}, delim = ' ', quote = '"', header = false, auto_detect = false)`},
}

var statsRows = []entry[*statsLab]{
	{"stats-p95", "Count and p95 by two fields", (*statsLab).percentileRace},
	{"stats-where", "The same, of one entry in 100,000", (*statsLab).whereRace},
}

var groupRows = []entry[*statsLab]{
	{"stats-groups", "Top 10 of all sessions", (*statsLab).groupsRace},
}

// WantsRequests reports whether any chosen row runs on a log of requests.
func (s *Suite) WantsRequests() bool { return slices.ContainsFunc(names(statsRows), s.wants) }

// WantsSessions reports whether any chosen row runs on the log of sessions.
func (s *Suite) WantsSessions() bool { return slices.ContainsFunc(names(groupRows), s.wants) }

// Requests runs the chosen rows of statistics on a log of requests.
func (s *Suite) Requests(ctx context.Context, log *corpus.Log, format corpus.Format) (report.Corpus, error) {
	return s.statistics(ctx, log, statsRows, dialects[format])
}

// Sessions runs the chosen rows of statistics on the log of sessions.
func (s *Suite) Sessions(ctx context.Context, log *corpus.Log) (report.Corpus, error) {
	return s.statistics(ctx, log, groupRows, dialect{table: `FROM read_ndjson(%s, columns = {session: 'VARCHAR', took: 'INTEGER'})`})
}

func (s *Suite) statistics(ctx context.Context, log *corpus.Log, rows []entry[*statsLab], d dialect) (report.Corpus, error) {
	c := report.Corpus{Name: log.Name, Bytes: log.Size, Files: 1}
	if len(s.Peers.Only(peer.DuckDB)) == 0 {
		c.Note = "DuckDB did not run, so statistics with and without the index were checked only against each other."
	}
	err := measureRows(ctx, s, &c, log.Path, rows, func(s *session) (*statsLab, error) {
		lab, err := s.newLab(log.Path, false)
		return &statsLab{lab, d}, err
	})
	return c, err
}

// A statsQuestion is one question in both languages. Its rows end with a count and a figure.
type statsQuestion struct {
	args mcp.Args
	sql  string // over the table t
}

func (l *statsLab) percentiles(account string) statsQuestion {
	q := statsQuestion{args: mcp.Args{GroupBy: []string{l.route, l.status}, Metrics: []string{"count", "p95(" + l.measure + ")"}, Top: 1000}}
	condition := ""
	if account != "" {
		q.args.Where, condition = []string{l.account + "=" + account}, "WHERE account = '"+account+"' "
	}
	q.sql = "SELECT route, status, count(*), quantile_disc(measure, 0.95) FROM t " + condition + "GROUP BY ALL"
	return q
}

func (l *statsLab) percentileRace(context.Context) (*race, error) {
	return l.statsRace([]setup{unindexed}, l.percentiles("")), nil
}

func (l *statsLab) whereRace(context.Context) (*race, error) {
	rng := rand.New(rand.NewPCG(l.rowSeed, 0))
	var qs []statsQuestion
	for range min(l.Queries, l.Runs) {
		qs = append(qs, l.percentiles(corpus.Account(rng.IntN(corpus.Accounts))))
	}
	return l.statsRace([]setup{indexed, unindexed}, qs...), nil
}

func (l *statsLab) groupsRace(context.Context) (*race, error) {
	return l.statsRace([]setup{unindexed}, statsQuestion{
		mcp.Args{GroupBy: []string{"session"}, Metrics: []string{"count", "sum(took)"}, Top: corpus.BusySessions},
		fmt.Sprintf("SELECT session, count(*), sum(took)::BIGINT FROM t GROUP BY ALL ORDER BY 2 DESC, 1 LIMIT %d", corpus.BusySessions),
	}), nil
}

// statsRace puts each question once to the servers and DuckDB; a single one, several times.
func (l *statsLab) statsRace(setups []setup, qs ...statsQuestion) *race {
	r := &race{lab: l.lab, trials: len(qs), distinct: len(qs) > 1}
	if !r.distinct {
		r.trials = l.Runs
	}
	for _, setup := range setups {
		r.contenders = append(r.contenders, l.served(setup, func(ctx context.Context, c client, trial int, s *sample) error {
			args := qs[trial%len(qs)].args
			args.Path, args.TimeoutMS = l.path, noTimeout
			result, err := c.search(ctx, "rr.stats", args, s)
			if err == nil {
				s.answer, err = tableAnswer(result.Rows)
			}
			return err
		}))
	}
	table := fmt.Sprintf(l.table, "'"+strings.ReplaceAll(l.path, "'", "''")+"'")
	for _, p := range l.Peers.Only(peer.DuckDB) {
		r.contenders = append(r.contenders, contender{name: p.Name, role: rival, run: func(ctx context.Context, trial int) (sample, error) {
			return execute(ctx, p.SQL("WITH t AS ("+table+") "+qs[trial%len(qs)].sql), parseSQL)
		}})
	}
	return r
}

// parseSQL reads rows of tab-separated values.
func parseSQL(out string) (answer, error) {
	var rows [][]string
	for row := range strings.Lines(out) {
		rows = append(rows, strings.Split(strings.TrimRight(row, "\r\n"), "\t"))
	}
	return rowsAnswer(rows)
}

func tableAnswer(cells [][]json.RawMessage) (answer, error) {
	rows := make([][]string, len(cells))
	for i, row := range cells {
		for _, cell := range row {
			rows[i] = append(rows[i], strings.Trim(string(cell), `"`))
		}
	}
	return rowsAnswer(rows)
}

// rowsAnswer makes a line of each row's group and count, and a figure of its last value.
func rowsAnswer(rows [][]string) (a answer, err error) {
	slices.SortFunc(rows, slices.Compare)
	for _, row := range rows {
		keys := len(row) - 2
		if keys < 1 {
			return a, fmt.Errorf("cannot parse the row %.200q", row)
		}
		count, err1 := strconv.ParseInt(row[keys], 10, 64)
		figure, err2 := strconv.ParseFloat(row[keys+1], 64)
		if err1 != nil || err2 != nil {
			return a, fmt.Errorf("cannot parse the row %.200q", row)
		}
		a.lines, a.figures = append(a.lines, line{path: strings.Join(row[:keys], " "), number: count}), append(a.figures, figure)
	}
	return a, nil
}
