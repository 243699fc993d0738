// Package weblog is the format of web servers' logs. It reads their lines, and gives
// every log the same fields, such as ip and path, whatever the server calls them.
//
// A line goes through up to three steps, each of them a [record.Layout] around the next:
//
//		web-1  | 192.0.2.1 - - [01/Jul/2026:10:00:00 +0000] "GET /p?q=1 HTTP/1.1" 200 5
//
//	 1. carried takes off what Docker, syslog, grep and the like put around the server's
//	    own line, here "web-1  | ". The table of these carriers is in carriers.go.
//	 2. A format splits that line into the server's own fields. It is one of:
//	    [Access], the combined format and its relatives;
//	    a [Template], made from a format string that the user or the table in formats.go gives;
//	    pairs, such as key=value; [W3C], with its #Fields line; or JSON.
//	 3. [Log] makes the web fields from those, such as the path "/p" from the request.
//	    The table in aliases.go says what servers call each thing.
//
// [Detect] chooses the carriers and the format from the start of a file.
package weblog
