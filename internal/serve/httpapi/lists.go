package httpapi

import (
	"net/http"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/list"
	"github.com/uniques-dev/uniques/internal/engine/upload"
)

func (s *Server) listRoutes() []route {
	const one = "/v1/lists/{name}"
	changes := func(operation list.Operation) endpoint {
		return uploads(func(c *call, file upload.File) (api.UploadReply, error) {
			return s.Lists.Change(c.ctx, c.name(), operation, file)
		})
	}
	return []route{
		lists("/v1/lists", "listLists", "List the lists", s.Lists.List, func(all []api.List) api.ListList { return api.ListList{Lists: all} }),
		{http.MethodPut, one, admin, "putList", "Make a list of a file's ids, or replace one", uploadParameters, fileType, changes(list.Replace)},
		gets(one, "getList", "Show a list's size and id rules", s.Lists.Get),
		deletes(one, admin, "deleteList", "Delete a list that is not in use", func(c *call) error { return s.Lists.Delete(c.ctx, c.name(), s.Campaigns.ListUsers()...) }),
		{http.MethodPost, one + "/add", admin, "addToList", "Add a file's ids to a list", uploadParameters, fileType, changes(list.Add)},
		{http.MethodPost, one + "/remove", admin, "removeFromList", "Remove a file's ids from a list", uploadParameters, fileType, changes(list.Remove)},
		{http.MethodGet, one + "/members", reader, "listListMembers", "List a list's ids, a page at a time", pageParameters, nil, replies(s.listMembers)},
	}
}

func (s *Server) listMembers(c *call) (api.MembersPage, error) {
	page, err := c.page()
	if err != nil {
		return api.MembersPage{}, err
	}
	query := api.MembersQuery{Set: api.Set{List: c.name()}, Cursor: page.Cursor}
	if page.Limit > 0 {
		query.Limit = &page.Limit
	}
	reply, err := s.Streams.Members(c.ctx, query)
	makeUnicode(reply.IDs)
	return reply, err
}
