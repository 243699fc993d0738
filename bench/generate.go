//go:build unix

package main

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"time"
)

// file makes a data file if it is not there yet, and returns its name in the data folder.
func (b *bench) file(name string, records int, write func(w io.Writer)) (string, error) {
	name = fmt.Sprintf("%d-%s", records, name)
	path := filepath.Join(b.dir, name)
	if _, err := os.Stat(path); err == nil {
		return name, nil
	}
	file, err := os.Create(path + ".part")
	if err != nil {
		return "", err
	}
	w := bufio.NewWriterSize(file, 1<<20)
	write(w)
	if err := errors.Join(w.Flush(), file.Close()); err != nil {
		return "", err
	}
	return name, os.Rename(path+".part", path)
}

// scramble maps the numbers below 2^bits onto each other, one to one.
func scramble(n uint64, bits uint) uint64 {
	mask := ^uint64(0) >> (64 - bits)
	for _, odd := range [...]uint64{0x9e3779b97f4a7c15, 0xbf58476d1ce4e5b9, 0x94d049bb133111eb} {
		n = (n*odd + 1) & mask
		n ^= n >> (bits / 2)
	}
	return n
}

// eachID visits records numbers in a shuffled order, in which each below distinct comes equally often.
func eachID(records, distinct int, visit func(id uint64)) {
	bits := uint(2)
	for 1<<bits < records {
		bits++
	}
	for i := range uint64(1) << bits {
		if n := scramble(i, bits); n < uint64(records) {
			visit(n % uint64(distinct))
		}
	}
}

func uuid(id uint64) string {
	a, b := scramble(id, 64), scramble(^id, 64)
	return fmt.Sprintf("%08x-%04x-4%03x-%04x-%012x", a>>32, a>>16&0xffff, a&0xfff, 0x8000|b>>50, b&(1<<48-1))
}

func (b *bench) uuidFile() (name string, distinct int, err error) {
	records, distinct := b.scaled(20e6), b.scaled(5e6)
	name, err = b.file("uuids.txt", records, func(w io.Writer) {
		eachID(records, distinct, func(id uint64) { fmt.Fprintln(w, uuid(id)) })
	})
	return name, distinct, err
}

func (b *bench) intFile() (name string, distinct int, err error) {
	records, distinct := b.scaled(20e6), b.scaled(5e6)
	name, err = b.file("ints.txt", records, func(w io.Writer) {
		eachID(records, distinct, func(id uint64) { fmt.Fprintln(w, scramble(id, 40)) })
	})
	return name, distinct, err
}

func (b *bench) emailFile() (name string, distinct int, err error) {
	records, distinct := b.scaled(10e6), b.scaled(2.5e6)
	name, err = b.file("emails.txt", records, func(w io.Writer) {
		eachID(records, distinct, func(id uint64) { fmt.Fprintln(w, email(id)) })
	})
	return name, distinct, err
}

func (b *bench) int64File(records int) (string, error) {
	return b.file("int64be.bin", records, func(w io.Writer) {
		var word [8]byte
		eachID(records, records/2, func(id uint64) {
			binary.BigEndian.PutUint64(word[:], scramble(id, 64))
			_, _ = w.Write(word[:]) // the caller's buffer keeps the error
		})
	})
}

// visit is one page view of a week of traffic.
type visit struct {
	time       time.Time
	user, page uint64
}

var weekStart = time.Date(2026, 7, 1, 0, 0, 0, 0, time.UTC)

// eachVisit spreads visits evenly over seven days and over the users, and by Zipf's law over the pages.
func eachVisit(visits, users, pages int, do func(v visit)) {
	eachVisitOver(weekStart, 7*day, visits, users, pages, do)
}

const day = 24 * time.Hour

func eachVisitOver(start time.Time, length time.Duration, visits, users, pages int, do func(v visit)) {
	random := rand.New(rand.NewPCG(1, 2))
	zipf := rand.NewZipf(random, 1.05, 1, uint64(pages-1))
	step := length / time.Duration(visits)
	for i := range visits {
		do(visit{start.Add(time.Duration(i) * step), random.Uint64N(uint64(users)), zipf.Uint64()})
	}
}

func (v visit) path() string { return "/articles/" + strconv.FormatUint(v.page, 10) }

var agents = []string{
	"Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/126.0.0.0 Safari/537.36",
	"Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Mobile/15E148",
	"Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0",
	"Mozilla/5.0 (Linux; Android 14; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/126.0.0.0 Mobile Safari/537.36",
	"Mozilla/5.0 (compatible; ExampleBot/2.1; +https://example.org/bot)",
}

func (v visit) writeLogLine(w io.Writer, address string) {
	query := ""
	if v.time.Second()%5 == 0 {
		query = "?utm_source=feed"
	}
	fmt.Fprintf(w, "%s - - [%s] \"GET %s%s HTTP/1.1\" 200 %d \"https://example.com/\" %q\n",
		address, v.time.Format("02/Jan/2006:15:04:05 -0700"), v.path(), query, 2000+v.page*7, agents[v.user%uint64(len(agents))])
}

func (b *bench) logFile() (string, error) {
	records := b.scaled(2e6)
	return b.file("access.log", records, func(w io.Writer) {
		eachVisit(records, b.scaled(200e3), 1000, func(v visit) {
			ip := scramble(v.user, 32)
			v.writeLogLine(w, fmt.Sprintf("%d.%d.%d.%d", ip>>24, ip>>16&255, ip>>8&255, ip&255))
		})
	})
}

func (b *bench) jsonFile() (string, error) {
	records := b.scaled(2e6)
	return b.file("events.jsonl", records, func(w io.Writer) {
		eachVisit(records, b.scaled(200e3), 1000, func(v visit) {
			fmt.Fprintf(w, `{"time":%q,"user":"user-%d","page":%q,"channel":"organic"}`+"\n", v.time.Format(time.RFC3339), v.user, v.path())
		})
	})
}

// writeExampleLog uses only addresses that are set aside for documentation.
func writeExampleLog(w io.Writer) {
	eachVisit(420, 150, 8, func(v visit) { v.writeLogLine(w, fmt.Sprint("203.0.113.", 1+v.user)) })
}
