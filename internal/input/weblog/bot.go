package weblog

import (
	"slices"
	"strings"
	"sync"
)

// botMarks are what crawlers, monitors and scripts put in their agent. Crawlers
// mostly give an address to read about them, which no browser does.
var botMarks = []string{
	"bot", "crawl", "spider", "slurp", "scrap", "archiver", "fetcher", "http://", "https://", "http%3a",
	"curl/", "wget", "httpie", "python", "aiohttp", "go-http-client", "java/", "httpclient", "libwww", "guzzle",
	"axios/", "node-fetch", "postman", "headless", "phantomjs", "lighthouse", "facebookexternalhit",
	"mediapartners-google", "googleother", "feedparser", "pingdom", "uptime", "monitor", "healthcheck",
	"kube-probe", "prometheus", "zgrab", "masscan", "nmap", "nikto", "sqlmap", "apachebench",
}

// notBots are phones and apps that only have "bot" in their names.
var notBots = strings.NewReplacer("cubot", "", "botim", "", "abbott", "", "botswana", "")

// botDetector remembers its verdicts, since a log has few agents. The zero value is ready.
type botDetector struct{ known map[string]bool }

func (d *botDetector) isBot(agent []byte) bool {
	const maxAgents, maxAgentBytes = 2048, 512
	bot, ok := d.known[string(agent)]
	if ok {
		return bot
	}
	lower := notBots.Replace(strings.ToLower(string(agent)))
	bot = slices.ContainsFunc(botMarks, func(mark string) bool { return strings.Contains(lower, mark) })
	if d.known == nil || len(d.known) == maxAgents {
		d.known = map[string]bool{}
	}
	if len(agent) <= maxAgentBytes {
		d.known[string(agent)] = bot
	}
	return bot
}

// Bots tells the agents of crawlers, monitors and scripts from those of people, as the field bot of a log does.
// It is safe for concurrent use, and the zero value is ready.
type Bots struct {
	mu       sync.Mutex
	detector botDetector
}

// IsBot takes a User-Agent header.
func (b *Bots) IsBot(agent string) bool {
	const maxBytes = 1 << 10 // marks come early, and others wait for the lock
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.detector.isBot([]byte(agent[:min(len(agent), maxBytes)]))
}
