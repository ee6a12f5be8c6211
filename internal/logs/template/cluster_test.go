package template

import (
	"slices"
	"strings"
	"testing"
)

// templatesOf returns each template of some messages, followed by its varying words if it has any.
func templatesOf(messages ...string) (texts []string) {
	m, set := new(Masker), NewSet(1<<20)
	for _, message := range messages {
		set.Add(m.Shape([]byte(message), 0), 0)
	}
	for _, t := range set.Templates() {
		texts = append(texts, strings.TrimSuffix(t.String()+" ~ "+set.Words(t), " ~ "))
	}
	return texts
}

func each(format, words string) (messages []string) {
	for word := range strings.FieldsSeq(words) {
		messages = append(messages, strings.ReplaceAll(format, "%s", word))
	}
	return messages
}

func TestWhatIsJoined(t *testing.T) {
	const eight = "red green blue cyan pink teal grey black"
	for name, c := range map[string]struct{ messages, want []string }{
		"verbs are events":    {each("job 7 %s", "started stopped paused resumed"), each("job <*> %s", "started stopped paused resumed")},
		"so are lone words":   {each("%s", eight), each("%s", eight)},
		"and HTTP methods":    {each(`"%s /a HTTP/1.1" 200`, "GET PUT POST DELETE"), each(`"%s /a HTTP/<*>" <*>`, "GET PUT POST DELETE")},
		"a few plain words":   {each("the lamp is %s", "red green blue"), each("the lamp is %s", "red green blue")},
		"many plain words":    {each("the lamp is %s", eight), []string{"the lamp is <*> ~ " + strings.ReplaceAll(eight, " ", "|")}},
		"too many to list":    {each("the lamp is %s", eight+" white"), []string{"the lamp is <*>"}},
		"trouble stays apart": {each("login of user %s", "ann bob cy failed"), []string{"login of user <*> ~ ann|bob|cy", "login of user failed"}},
		"two paths":           {each("cannot open /srv/%s now", "a/x b/x"), []string{"cannot open /srv/<*>/x now ~ a|b"}},
		"a number among them": {each("signed in as %s", "ann 42 bob"), []string{"signed in as <*>"}},
		"quoted phrases":      {[]string{`agent "a b" left`, `agent "c" left`, `agent "d e f" left`}, []string{`agent "<*>" left ~ a b|c|d e f`}},
	} {
		if got := templatesOf(c.messages...); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestJoinAndCovers(t *testing.T) {
	texts := append(each("user %s left after <*>", "ann bob cy"), "disk full")
	joined := Join(texts)
	if want := append(slices.Repeat([]string{"user <*> left after <*>"}, 3), "disk full"); !slices.Equal(joined, want) {
		t.Fatalf("got %q", joined)
	}
	for i, text := range texts {
		if !Covers(joined[i], text) || Covers(joined[0], text) != (i < 3) {
			t.Errorf("%q is covered wrongly", text)
		}
	}
}

func FuzzTemplates(f *testing.F) {
	f.Add("Mar  1 14:05:06 gate sshd[41]: user a (b) \"c\nINFO [x|y] /a/b 1772373906\n\x1a\x19 <1 sec\n[[[ -")
	f.Fuzz(func(t *testing.T, text string) {
		m, set, numbers := new(Masker), NewSet(1<<12), map[int]bool{}
		for line := range strings.Lines(text) {
			if number, ok := set.Add(m.Shape([]byte(line), 0), 0); ok {
				numbers[number] = true
			}
		}
		for _, template := range set.Templates() {
			set.Words(template)
			for _, member := range template.Members {
				if !numbers[member] {
					t.Fatalf("shape %d is in two templates", member)
				}
				delete(numbers, member)
			}
		}
		if len(numbers) > 0 {
			t.Fatalf("shapes %v are in no template", numbers)
		}
	})
}
