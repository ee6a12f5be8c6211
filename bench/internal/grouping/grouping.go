// Package grouping compares the templates of a log with the groups in which its lines are labelled.
package grouping

import (
	"context"
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rapidread/rapidread/internal/content/chunk"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/logs/entry"
	"github.com/rapidread/rapidread/internal/logs/template"
)

const labelsSuffix = "_structured.csv"

// A Score is the result for one log.
type Score struct {
	Path                     string
	Lines, Groups, Templates int
	// Accuracy is the share of lines whose template holds exactly the lines of their group.
	Accuracy float64
}

// Measure scores each labelled log in dir.
func Measure(ctx context.Context, dir string) ([]Score, error) {
	files, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var scores []Score
	for _, file := range files {
		if name, isLabels := strings.CutSuffix(file.Name(), labelsSuffix); isLabels {
			score, err := measureLog(ctx, filepath.Join(dir, name))
			if err != nil {
				return nil, err
			}
			scores = append(scores, score)
		}
	}
	if len(scores) == 0 {
		return nil, fmt.Errorf("%s has no labels; each NAME.log needs a NAME.log%s", dir, labelsSuffix)
	}
	return scores, nil
}

func measureLog(ctx context.Context, path string) (Score, error) {
	labels, err := readLabels(path + labelsSuffix)
	if err != nil {
		return Score{}, err
	}
	templates, count, err := templateOfEachLine(ctx, path)
	if err != nil {
		return Score{}, err
	}
	if len(templates) != len(labels) {
		return Score{}, fmt.Errorf("%s has %d lines but %d labels; give one row for each line", path, len(templates), len(labels))
	}
	type pair struct {
		label    string
		template int
	}
	inGroup, inTemplate, inBoth := map[string]int{}, map[int]int{}, map[pair]int{}
	for i, label := range labels {
		inGroup[label]++
		inTemplate[templates[i]]++
		inBoth[pair{label, templates[i]}]++
	}
	right := 0
	for p, n := range inBoth {
		if p.template != noTemplate && n == inGroup[p.label] && n == inTemplate[p.template] {
			right += n
		}
	}
	return Score{path, len(labels), len(inGroup), count, float64(right) / float64(len(labels))}, nil
}

func readLabels(path string) ([]string, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	rows, err := csv.NewReader(f).ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(rows) < 2 || !slices.Contains(rows[0], "EventId") {
		return nil, fmt.Errorf("%s needs a header with the column EventId, and a row for each line", path)
	}
	column, labels := slices.Index(rows[0], "EventId"), []string(nil)
	for _, row := range rows[1:] {
		labels = append(labels, row[column])
	}
	return labels, nil
}

// noTemplate marks a line that was read as the continuation of an entry. Such a line counts as wrong.
const noTemplate = -1

// templateOfEachLine reads a log as a summary does, and numbers its templates.
func templateOfEachLine(ctx context.Context, path string) (ofLine []int, count int, err error) {
	stored, err := osfile.Open(path)
	if err != nil {
		return nil, 0, err
	}
	text, err := source.New(stored, source.Options{})
	if err != nil {
		return nil, 0, err
	}
	defer text.Close()
	log, err := entry.Open(ctx, text, entry.Options{})
	if err != nil {
		return nil, 0, err
	}
	masker, shapes := new(template.Masker), template.NewSet(math.MaxInt32/8)
	err = log.Each(ctx, chunk.Range{From: text.Start(), To: math.MaxInt64, Aligned: true}, func(e *entry.Entry) bool {
		shape, filed := shapes.Add(masker.Of(e), 0)
		if !filed {
			shape = noTemplate
		}
		ofLine = append(append(ofLine, shape), slices.Repeat([]int{noTemplate}, e.Lines()-1)...)
		return true
	})
	templates, ofShape := shapes.Templates(), map[int]int{noTemplate: noTemplate}
	for i, t := range templates {
		for _, shape := range t.Members {
			ofShape[shape] = i
		}
	}
	for i, shape := range ofLine {
		ofLine[i] = ofShape[shape]
	}
	return ofLine, len(templates), err
}
