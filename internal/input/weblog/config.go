package weblog

import (
	"errors"
	"regexp"
	"strings"
	"sync"
)

// maxFormatBytes is far beyond any real format, and bounds the work that one from a request can ask for.
const maxFormatBytes = 8 << 10

// ParseFormat reads an nginx log_format or an Apache LogFormat. The text may be the
// format string alone, or the whole directive as it stands in the server's configuration.
func ParseFormat(text string) (*Template, error) {
	if len(text) > maxFormatBytes {
		return nil, errors.New("it is longer than the limit of 8 KiB")
	}
	format, err := formatString(strings.TrimSpace(text))
	if err != nil {
		return nil, err
	}
	switch format {
	case "combined":
		format = combinedFormat
	case "common":
		format = commonFormat
	}
	var t *Template
	if nginxVariable().MatchString(format) {
		t = parseNginx(format, kindText)
	} else if t, err = parseApache(format); err != nil {
		return nil, err
	}
	return t, t.finish()
}

var configEscapes = sync.OnceValue(func() *strings.Replacer {
	// Tomcat's patterns are Apache's, in XML.
	return strings.NewReplacer(`\"`, `"`, `\'`, `'`, `\\`, `\`, `\t`, "\t", `\n`, "\n", "&quot;", `"`)
})

// formatString takes the directive, the format's name and the quotes away from a format string.
func formatString(text string) (string, error) {
	text = strings.NewReplacer("\\\r\n", "", "\\\n", "").Replace(text) // Apache's continued lines
	words, isClosed := configWords(text)
	directive := ""
	if len(words) > 0 && words[0].quote == 0 {
		directive = strings.ToLower(words[0].text)
	}
	switch {
	case directive == "log_format" || directive == "logformat" || directive == "customlog":
		if !isClosed {
			return "", errors.New("a quote in it is not closed")
		}
		words = words[1:]
		if directive != "logformat" && len(words) > 1 {
			words = words[1:] // the format's name, or the log's path
		}
	case !isClosed || !isQuotedForConfig(text, words):
		return configEscapes().Replace(text), nil
	}
	var format strings.Builder
	for _, word := range words {
		if word.quote != 0 || strings.ContainsAny(word.text, "$%") || len(words) == 1 {
			format.WriteString(configEscapes().Replace(word.text))
		}
	}
	return format.String(), nil
}

// isQuotedForConfig tells the quotes of a configuration, as in `"%h %t" name`, from
// those of a format that starts with a quoted field, as in `"%h" "%r"`.
func isQuotedForConfig(text string, words []configWord) bool {
	var single, double int
	for _, word := range words {
		switch {
		case word.quote == '\'':
			single++
		case word.quote == '"':
			double++
		case strings.ContainsAny(word.text, "$%"):
			return false
		}
	}
	return single > 0 || double == 1 || double > 1 && (strings.Contains(text, "\n") || strings.HasSuffix(text, ";"))
}

// A configWord is an argument of a directive.
type configWord struct {
	text  string // less its quotes, but with its escapes
	quote byte   // or 0
}

// configWords splits a directive into its arguments. It drops comments, and stops at nginx's semicolon.
func configWords(text string) (words []configWord, isClosed bool) {
	for {
		text = strings.TrimSpace(text)
		switch {
		case text == "" || text[0] == ';' && (len(text) == 1 || text[1] <= ' '):
			return words, true
		case text[0] == '#':
			_, text, _ = strings.Cut(text, "\n")
		case text[0] == '"' || text[0] == '\'':
			end := 1
			for ; end < len(text) && text[end] != text[0]; end++ {
				if text[end] == '\\' {
					end++
				}
			}
			if end >= len(text) {
				return words, false
			}
			words, text = append(words, configWord{text[1:end], text[0]}), text[end+1:]
		default:
			word := strings.Fields(text)[0]
			words, text = append(words, configWord{text: strings.TrimSuffix(word, ";")}), text[len(word):]
		}
	}
}

var nginxVariable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$(\w+|\{\w+\})`) })

// parseNginx reads a format with variables such as $status and ${status}. One whose name says nothing is of the given kind.
func parseNginx(format string, otherwise kind) *Template {
	t, done := new(Template), 0
	for _, span := range nginxVariable().FindAllStringIndex(format, -1) {
		t.addLiteral(format[done:span[0]])
		t.addVariable(strings.Trim(format[span[0]:span[1]], "${}"), otherwise)
		done = span[1]
	}
	t.addLiteral(format[done:])
	return t
}
