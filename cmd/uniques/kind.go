package main

import (
	"context"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/render"
)

// kind is a kind of resource, with the calls that all have.
type kind[Item, Listing any] struct {
	noun, deletion string
	columns        render.Columns[Item]
	get            func(*client.Client, context.Context, string) (Item, error)
	list           func(*client.Client, context.Context) ([]Item, error)
	listing        func([]Item) Listing
	remove         func(*client.Client, context.Context, string) error
}

func (k kind[Item, Listing]) argument() string {
	return strings.ToUpper(k.noun[strings.LastIndex(k.noun, " ")+1:])
}

// commands returns list, show and delete.
func (k kind[Item, Listing]) commands() []*cobra.Command {
	return []*cobra.Command{
		mirror{use: "list", short: "List the " + k.noun + "s", run: func(r request) error {
			items, err := k.list(r.Client, r.ctx)
			if err != nil {
				return err
			}
			return render.WriteItems(r.w, r.style, k.listing(items), k.columns, items...)
		}}.command(),
		mirror{use: "show " + k.argument(), short: "Show a " + k.noun, run: func(r request) error {
			item, err := k.get(r.Client, r.ctx, r.args[0])
			return writeItem(r, k.columns, item, err)
		}}.command(),
		silent("delete "+k.argument(), k.deletion, func(c *client.Client, ctx context.Context, args []string) error { return k.remove(c, ctx, args[0]) }),
	}
}

// putting returns create, and update if there is a text for it. Both start from the settings
// in force, so that a flag that is left out never drops one, such as a blocklist.
func (k kind[Item, Listing]) putting(m mirror, updates string, put func(r request, old Item) (Item, error)) []*cobra.Command {
	command := func(verb, short string) *cobra.Command {
		own := m
		own.use, own.short, own.writes = verb+" "+k.argument()+m.use, short, true
		own.example = strings.ReplaceAll(m.example, " create ", " "+verb+" ")
		own.run = func(r request) error {
			item, err := k.get(r.Client, r.ctx, r.args[0])
			if err == nil || verb == "create" && client.StatusOf(err) == http.StatusNotFound {
				item, err = put(r, item)
			}
			return writeItem(r, k.columns, item, err)
		}
		return own.command()
	}
	commands := []*cobra.Command{command("create", "Make a "+k.noun)}
	if updates != "" {
		commands = append(commands, command("update", updates))
	}
	return commands
}
