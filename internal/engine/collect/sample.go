package collect

import (
	"context"

	"github.com/rapidread/rapidread/internal/engine/pipeline"
	"github.com/rapidread/rapidread/internal/logs/field"
)

// maxSampledNames bounds a FieldSample, for logs that use ids as keys.
const maxSampledNames = 2000

// A FieldSample says which fields some entries have.
type FieldSample struct {
	Entries int64
	Names   []string // in the order of their appearance
	Fields  map[string]SampledField
}

// A SampledField is what was seen of one field.
type SampledField struct {
	Example string // its first value, cut short
	Numeric bool   // some value is a number, or an array, which may hold one
}

func (s *FieldSample) add(name string, f SampledField) {
	known, ok := s.Fields[name]
	switch {
	case ok:
		s.Fields[name] = SampledField{known.Example, known.Numeric || f.Numeric}
	case len(s.Names) < maxSampledNames:
		s.Names, s.Fields[name] = append(s.Names, name), f
	}
}

type sampler struct {
	sample *FieldSample
	enough int64
}

// SampleFields looks at the selected entries, file by file, until it has seen enough of them.
// The query's MaxPerFile bounds the work in each file.
func SampleFields(scope *pipeline.Scope, enough int64) (*FieldSample, error) {
	s := sampler{&FieldSample{Fields: map[string]SampledField{}}, enough}
	return s.sample, pipeline.Run(scope, s)
}

func (sampler) Needs() pipeline.Needs { return pipeline.Needs{Entries: true} }

func (sampler) ScanChunk(ctx context.Context, c *pipeline.Chunk) *FieldSample {
	const exampleBytes = 40
	part := &FieldSample{Fields: map[string]SampledField{}}
	for e, fields := range c.EntryFields(ctx) {
		part.Entries++
		fields.Walk(e, func(name []byte, v field.Value) {
			_, numeric := v.Number()
			numeric = numeric || v.Kind == field.Array
			if known, ok := part.Fields[string(name)]; !ok || numeric && !known.Numeric {
				part.add(string(name), SampledField{string(v.Raw[:min(len(v.Raw), exampleBytes)]), numeric})
			}
		})
	}
	return part
}

func (s sampler) Merge(_ *pipeline.Chunk, part *FieldSample) (pipeline.Step, error) {
	if part != nil {
		s.sample.Entries += part.Entries
		for _, name := range part.Names {
			s.sample.add(name, part.Fields[name])
		}
	}
	return pipeline.Continue, nil
}

func (s sampler) EndFile(*pipeline.File) (pipeline.Step, error) {
	if s.sample.Entries >= s.enough {
		return pipeline.Stop, nil
	}
	return pipeline.Continue, nil
}
