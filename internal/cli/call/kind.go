package call

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/ops"
	"github.com/uniques-dev/uniques/internal/render"
)

// Kind is a kind of resource, with the calls that all have.
type Kind[Item, Listing any] struct {
	Noun, Deletion string
	Columns        render.Columns[Item]
	Get            func(ops.Operations, context.Context, string) (Item, error)
	List           func(ops.Operations, context.Context) ([]Item, error)
	Listing        func([]Item) Listing
	Remove         func(ops.Operations, context.Context, string) error
}

func (k Kind[Item, Listing]) argument() string {
	return strings.ToUpper(k.Noun[strings.LastIndex(k.Noun, " ")+1:])
}

// Commands returns list, show and delete.
func (k Kind[Item, Listing]) Commands() []*cobra.Command {
	return []*cobra.Command{
		Spec{Use: "list", Short: "List the " + k.Noun + "s", Run: func(r Request) error {
			items, err := k.List(r.Operations, r.Ctx)
			if err != nil {
				return err
			}
			return render.WriteItems(r.Out, r.Style, k.Listing(items), k.Columns, items...)
		}}.Command(),
		Spec{Use: "show " + k.argument(), Short: "Show a " + k.Noun, Run: func(r Request) error {
			item, err := k.Get(r.Operations, r.Ctx, r.Args[0])
			return WriteItem(r, k.Columns, item, err)
		}}.Command(),
		Silent("delete "+k.argument(), k.Deletion, func(c ops.Operations, ctx context.Context, args []string) error { return k.Remove(c, ctx, args[0]) }),
	}
}

// Putting returns create, and update if there is a text for it. Both start from the settings
// in force, so that a flag that is left out never drops one, such as a blocklist.
func (k Kind[Item, Listing]) Putting(m Spec, updates string, put func(r Request, old Item) (Item, error)) []*cobra.Command {
	command := func(verb, short string) *cobra.Command {
		own := m
		own.Use, own.Short, own.Writes = verb+" "+k.argument()+m.Use, short, true
		own.Example = strings.ReplaceAll(m.Example, " create ", " "+verb+" ")
		own.Run = func(r Request) error {
			item, err := k.Get(r.Operations, r.Ctx, r.Args[0])
			if err == nil || verb == "create" && errors.Is(err, api.ErrNotFound) {
				item, err = put(r, item)
			}
			return WriteItem(r, k.Columns, item, err)
		}
		return own.Command()
	}
	commands := []*cobra.Command{command("create", "Make a "+k.Noun)}
	if updates != "" {
		commands = append(commands, command("update", updates))
	}
	return commands
}
