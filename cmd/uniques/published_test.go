package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"go/types"
	"log/slog"
	"maps"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/uniques-dev/uniques/internal/cli"
	"github.com/uniques-dev/uniques/internal/engine"
	"github.com/uniques-dev/uniques/internal/serve/httpapi"
	"github.com/uniques-dev/uniques/internal/store/storetest"
	"github.com/uniques-dev/uniques/internal/testkit"
)

var publish = flag.Bool("publish", false, "write testdata/published.txt anew")

// surface has a line for each thing that users' programs may rest on.
type surface map[string]bool

func (s surface) add(format string, args ...any) { s[fmt.Sprintf(format, args...)] = true }

func TestNothingPublishedIsLost(t *testing.T) {
	const path = "testdata/published.txt"
	now := surface{}
	now.addCommands()
	now.addRoutes(t)
	now.addPackage(t, "api")
	now.addPackage(t, "client")
	now.addPackage(t, "hll")
	if *publish {
		if err := os.WriteFile(path, []byte(strings.Join(slices.Sorted(maps.Keys(now)), "\n")+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	published, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.SplitSeq(strings.TrimSpace(string(published)), "\n") {
		if !now[line] {
			t.Errorf("this was published, and is gone or changed: %s", line)
		}
	}
}

func (s surface) addCommands() {
	eachCommand(cli.NewRoot(""), func(cmd *cobra.Command) {
		s.add("command %s", cmd.CommandPath())
		for _, alias := range cmd.Aliases {
			s.add("command %s %s", cmd.Parent().CommandPath(), alias)
		}
		cmd.Flags().AddFlagSet(cmd.InheritedFlags())
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			if s.add("flag %s --%s %s", cmd.CommandPath(), f.Name, f.Value.Type()); f.Shorthand != "" {
				s.add("flag %s -%s is --%s", cmd.CommandPath(), f.Shorthand, f.Name)
			}
		})
	})
}

// schema is as much of a JSON schema as a caller rests on.
type schema struct {
	Ref          string `json:"$ref"`
	Type         json.RawMessage
	Items        *schema
	AnyOf, OneOf []schema
	Enum         []string
	Properties   map[string]schema
}

func (s schema) String() string {
	if choices := slices.Concat(s.AnyOf, s.OneOf); len(choices) == 2 && choices[1].String() == "null" {
		return choices[0].String() // an object that may be null
	}
	if s.Items != nil {
		return "array of " + s.Items.String()
	}
	return strings.TrimPrefix(s.Ref, "#/components/schemas/") + strings.ReplaceAll(string(s.Type), `"`, "")
}

type body struct {
	Content map[string]struct{ Schema schema }
}

type openAPI struct {
	Paths map[string]map[string]struct {
		OperationID string
		Parameters  []struct {
			Name, In string
			Schema   schema
		}
		RequestBody body
		Responses   map[string]body
	}
	Components struct{ Schemas map[string]schema }
}

func readOpenAPI(t *testing.T) (document openAPI) {
	w := httptest.NewRecorder()
	config := httpapi.Config{Engine: engine.New(storetest.NewMemory(1), time.Now), Log: slog.New(slog.DiscardHandler)}
	httpapi.New(config).ServeHTTP(w, httptest.NewRequest("GET", "http://localhost/openapi.json", nil))
	if err := json.Unmarshal(w.Body.Bytes(), &document); err != nil {
		t.Fatal(err)
	}
	return document
}

func (s surface) addRoutes(t *testing.T) {
	document := readOpenAPI(t)
	for path, operations := range document.Paths {
		for method, operation := range operations {
			route := "route " + strings.ToUpper(method) + " " + path
			s.add("%s is %s", route, operation.OperationID)
			for _, p := range operation.Parameters {
				s.add("%s takes %s %s %s", route, p.In, p.Name, p.Schema)
			}
			for mediaType, content := range operation.RequestBody.Content {
				s[strings.TrimSpace(fmt.Sprintf("%s takes %s %s", route, mediaType, content.Schema))] = true
			}
			delete(operation.Responses, "default") // an Error everywhere
			for status, response := range operation.Responses {
				s.add("%s gives %s", route, status)
				for _, content := range response.Content {
					s.add("%s gives %s %s", route, status, content.Schema)
				}
			}
		}
	}
	for name, object := range document.Components.Schemas {
		for field, value := range object.Properties {
			s.add("json %s.%s %s", name, field, value)
			for _, choice := range value.Enum {
				s.add("json %s.%s may be %s", name, field, choice)
			}
		}
	}
}

func (s surface) addPackage(t *testing.T, name string) {
	paths, _ := filepath.Glob(filepath.Join(testkit.Root(), name, "*.go"))
	positions, files := token.NewFileSet(), []*ast.File{}
	for _, path := range paths {
		file, err := parser.ParseFile(positions, path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	p, err := doc.NewFromFiles(positions, files, name) // it keeps only what is exported
	if err != nil {
		t.Fatal(err)
	}
	values, funcs := slices.Concat(p.Consts, p.Vars), p.Funcs
	for _, declared := range p.Types {
		values, funcs = slices.Concat(values, declared.Consts, declared.Vars), slices.Concat(funcs, declared.Funcs, declared.Methods)
		spec := declared.Decl.Specs[0].(*ast.TypeSpec)
		if spec.Assign.IsValid() {
			s.addAlias(name+"."+declared.Name, types.ExprString(spec.Type))
		} else {
			s.addType(name+"."+declared.Name, spec.Type)
		}
	}
	for _, value := range values {
		for _, each := range value.Names {
			s.add("go %s.%s %s", name, each, value.Decl.Tok)
		}
	}
	for _, f := range funcs {
		owner := name
		if f.Recv != "" {
			owner += ".(" + f.Recv + ")"
		}
		s.add("go %s.%s func(%s) (%s)", owner, f.Name, typesOf(f.Decl.Type.Params), typesOf(f.Decl.Type.Results))
	}
}

// addAlias repeats under the alias all that has been added about its target: the type, its fields and its methods.
func (s surface) addAlias(alias, target string) {
	receiver := strings.NewReplacer(".", ".(*")
	for _, line := range slices.Collect(maps.Keys(s)) {
		for from, to := range map[string]string{target + " ": alias + " ", target + ".": alias + ".", receiver.Replace(target) + ")": receiver.Replace(alias) + ")"} {
			if rest, ok := strings.CutPrefix(line, "go "+from); ok {
				s["go "+to+rest] = true
			}
		}
	}
}

func (s surface) addType(name string, declared ast.Expr) {
	structure, ok := declared.(*ast.StructType)
	if !ok {
		s.add("go %s type %s", name, types.ExprString(declared))
		return
	}
	s.add("go %s type struct", name)
	for _, field := range structure.Fields.List {
		if len(field.Names) == 0 {
			s.add("go %s embeds %s", name, types.ExprString(field.Type))
		}
		for _, each := range field.Names {
			s.add("go %s.%s %s", name, each, types.ExprString(field.Type))
		}
	}
}

// typesOf leaves out the parameters' names, which may change.
func typesOf(list *ast.FieldList) string {
	var all []string
	for i := 0; list != nil && i < len(list.List); i++ {
		all = append(all, slices.Repeat([]string{types.ExprString(list.List[i].Type)}, max(1, len(list.List[i].Names)))...)
	}
	return strings.Join(all, ", ")
}
