package victoria

import (
	"regexp/syntax"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/testutil/must"
)

func TestSpellings(t *testing.T) {
	for expr, want := range map[string]string{
		`(?i)a.1+`:                   `A|a`,
		`(?i)wxyz12\.3`:              `WXYZ12\.3|WXYz12\.3|WXyZ12\.3|WXyz12\.3|WxYZ12\.3|WxYz12\.3|WxyZ12\.3|Wxyz12\.3|wXYZ12\.3|wXYz12\.3|wXyZ12\.3|wXyz12\.3|wxYZ12\.3|wxYz12\.3|wxyZ12\.3|wxyz12\.3`,
		`(?i)k9`:                     "K9|k9|\u212a9",
		`one(longest\|)+(optional)?`: `longest\|`,
		`ab\x{fffd}cde`:              `cde`,
		`one|oval\d`:                 `ne|val`,
		`ab\d|(?i:c)9`:               `ab|C|c`,
		`ab|\d`:                      ``,
		`\d+`:                        ``,
	} {
		if got := strings.Join(Spellings(must.Get(syntax.Parse(expr, syntax.Perl))), "|"); got != want {
			t.Errorf("%s: got %s, want %s", expr, got, want)
		}
	}
}
