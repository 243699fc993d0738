package resp

import (
	"fmt"

	"github.com/uniques-dev/uniques/internal/serve/auth"
)

// access is what a client has shown with AUTH.
type access struct {
	isSignedIn bool
	roles      auth.Role
	// limitedSecret is set, in place of roles, for a token for one job.
	limitedSecret string
}

// signOut leaves a client with no rights, or with all if no token is set.
func (c *conn) signOut() {
	c.access = access{}
	if c.server.Tokens.IsEmpty() {
		c.access = access{isSignedIn: true, roles: auth.Reader | auth.Writer | auth.Admin}
	}
}

// signIn takes a token as the password, under any user's name. A wrong one leaves the client as it was.
func (c *conn) signIn(user, token []byte) error {
	switch limited, err := c.findLimited(string(token)); {
	case err != nil:
		return err
	case limited != nil:
		c.access = access{isSignedIn: true, limitedSecret: string(token)}
		return nil
	}
	if c.server.Tokens.IsEmpty() && string(user) == "default" {
		return nil
	}
	roles := c.server.Tokens.RolesOf(string(token))
	if roles == auth.Anyone {
		return redisError("WRONGPASS invalid username-password pair or user is disabled.")
	}
	c.access = access{isSignedIn: true, roles: roles}
	return nil
}

// permit is the one check of rights. It is given the arguments so that a right can depend on what they name.
func (c *conn) permit(cmd *command, args [][]byte) error {
	switch {
	case cmd.needs == auth.Anyone:
		return nil
	case !c.isSignedIn:
		return redisError("NOAUTH Authentication required.")
	case c.limitedSecret != "":
		return c.permitLimited(cmd, args)
	case c.roles&cmd.needs == 0:
		return redisError(fmt.Sprintf("NOPERM this user has no permissions to run the '%s' command: it needs %s", cmd.name, cmd.needs))
	}
	return nil
}

func (c *conn) limits() limits {
	if c.isSignedIn {
		return usualLimits
	}
	return strangerLimits
}

// auth is AUTH [user] token.
func (c *conn) auth(args [][]byte) error {
	if len(args) > 2 {
		return errSyntax
	}
	if len(args) == 1 && c.server.Tokens.IsEmpty() {
		return redisError("ERR AUTH <password> called without any password configured for the default user. Are you sure your configuration is correct?")
	}
	c.ok()
	return c.signIn(args[0], args[len(args)-1])
}
