package remote

// An empty answer may come from a mistyped path or field, and must then say so.

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/logs/aggregate"
	"github.com/rapidread/rapidread/internal/logs/field"
	vl "github.com/rapidread/rapidread/internal/remote/victoria"
)

// mustExist fails if l names a file or directory of which the server has no entry.
func (l location) mustExist(ctx context.Context) error {
	if l.filter() == vl.All {
		return nil
	}
	found, err := l.has(ctx, vl.All)
	if err != nil || found {
		return err
	}
	return fault.New(fault.Missing, "%s holds no entry pushed from %.200s; it may have passed the retention period. List the files with mode files on %[1]s",
		l.root(), cmp.Or(l.path, "that file"))
}

// explainNone looks for the reason why a filter selected no entry.
func explainNone(ctx context.Context, at location, f *filter, report *api.Report) error {
	if err := at.mustExist(ctx); err != nil {
		return err
	}
	var names []string
	for _, c := range f.checks {
		names = append(names, c.Name)
	}
	_, err := reportUnknownFields(ctx, at, f, names, report)
	return err
}

// explainStats gives the reasons for a zero or a column of nulls.
func explainStats(ctx context.Context, plan *aggregate.Plan, s *side, table *api.Table) error {
	if table.Entries == 0 {
		return explainNone(ctx, s.at, s.filter, &table.Report)
	}
	absent := slices.DeleteFunc(slices.Clone(plan.Fields), func(name string) bool { return table.Missing[name] < table.Entries })
	known, err := reportUnknownFields(ctx, s.at, s.filter, absent, &table.Report)
	for _, name := range known {
		table.Notify("The field %.60q is absent, or no number, in every selected entry.", name)
	}
	return err
}

// reportUnknownFields suggests names for the stored fields that no entry in a sample has, and returns the others.
func reportUnknownFields(ctx context.Context, at location, f *filter, names []string, report *api.Report) (known []string, _ error) {
	names = slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, "@") || f.fields.IsExtracted(name) })
	if len(names) == 0 {
		return nil, nil
	}
	var stored []string
	query := vl.And(f.timeFilter(), at.filter()) + vl.DropStream + " | limit 10000 | field_names | sort by (hits desc) limit 1000"
	err := at.client.Query(ctx, query, func(row vl.Row) bool {
		stored = append(stored, string(row.Get("name")))
		return true
	})
	if err != nil || stored == nil {
		return nil, err
	}
	suggested := slices.DeleteFunc(slices.Clone(stored), vl.IsReserved)
	for _, name := range names {
		if slices.Contains(stored, name) {
			known = append(known, name)
		} else {
			report.Notify("No entry in a sample has the field %.60q; the nearest names are %s.", name, strings.Join(field.Nearest(name, suggested, 5), ", "))
		}
	}
	return known, nil
}
