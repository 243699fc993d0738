//go:build unix

package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// A shape is a kind of file, with the way that each peer reads it. In those, FILE stands for its name.
type shape struct {
	make                       func(b *bench) (name string, err error)
	duckdb, clickhouse, polars string
}

func csvShape(name string, records int, write func(w io.Writer, records int)) shape {
	return shape{
		make: func(b *bench) (string, error) {
			return b.file(name, b.scaled(records), func(w io.Writer) { write(w, b.scaled(records)) })
		},
		duckdb: "read_csv('FILE')", clickhouse: "file('FILE', 'CSVWithNames')", polars: "pl.scan_csv('FILE')",
	}
}

// jsonShape tells the peers the one field that is needed, which is their fastest way.
func jsonShape(name string, write func(w io.Writer, random *rand.Rand, e event)) shape {
	return shape{
		make: func(b *bench) (string, error) {
			return b.file(name, b.scaled(3e6), func(w io.Writer) { eachEvent(b, w, write) })
		},
		duckdb:     `read_json('FILE', format='nd', columns={'user':'STRUCT(id VARCHAR)'})`,
		clickhouse: `file('FILE', 'JSONEachRow', 'user Tuple(id String)')`,
		polars:     `pl.scan_ndjson('FILE', schema={'user': pl.Struct({'id': pl.String})})`,
	}
}

var (
	orders        = csvShape("orders.csv", 5e6, writeOrders)
	quotedOrders  = csvShape("quoted.csv", 5e6, writeQuotedOrders)
	wideTable     = csvShape("wide.csv", 1e6, writeWideTable)
	chineseOrders = csvShape("chinese.csv", 5e6, writeChineseOrders)
	nestedJSON    = jsonShape("nested.jsonl", writeNestedEvent)
	variedJSON    = jsonShape("varied.jsonl", writeVariedEvent)

	gzippedOrders = shape{
		make:   func(b *bench) (string, error) { return b.convert(orders, ".gz", "gzip -c FILE > part") },
		duckdb: orders.duckdb, clickhouse: orders.clickhouse, polars: orders.polars,
	}
	parquetOrders = shape{
		make: func(b *bench) (string, error) {
			return b.convert(orders, ".parquet", `duckdb -c "COPY (FROM read_csv('FILE')) TO 'part' (FORMAT parquet)"`)
		},
		duckdb: "read_parquet('FILE')", clickhouse: "file('FILE', 'Parquet')", polars: "pl.scan_parquet('FILE')",
	}
)

// open makes the file if it is not there yet, and puts its name into the peers' readers.
func (s shape) open(b *bench) (file string, _ shape, err error) {
	file, err = s.make(b)
	named := strings.NewReplacer("FILE", file).Replace
	return file, shape{s.make, named(s.duckdb), named(s.clickhouse), named(s.polars)}, err
}

// convert makes one file of another, by a command that reads FILE and writes "part".
func (b *bench) convert(from shape, suffix, command string) (string, error) {
	source, err := from.make(b)
	path := filepath.Join(b.dir, source+suffix)
	if _, missing := os.Stat(path); err != nil || missing == nil {
		return source + suffix, err
	}
	cmd := exec.Command("sh", "-c", strings.ReplaceAll(command, "FILE", source))
	cmd.Dir = b.dir
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%s: %w: %s", command, err, output)
	}
	return source + suffix, os.Rename(filepath.Join(b.dir, "part"), path)
}

func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

// email returns an address of 20 to 35 bytes that is different for each id below 2^32.
func email(id uint64) string {
	n := scramble(id, 32)
	name := []string{"li", "ann", "omar", "priya", "sophie", "matthew", "jennifer", "alexandra"}[n%8]
	domain := []string{"mail.test", "example.com", "shop.example", "post.example.org"}[n/8%4]
	return fmt.Sprintf("%s.%07x@%s", name, n/32, domain)
}

// order is a row of a shop's export. A fifth as many customers as orders each come equally often.
type order struct {
	number          int
	time            string
	customer, email string
	sku, amount     string
}

func eachOrder(records int, visit func(random *rand.Rand, o order)) {
	random := rand.New(rand.NewPCG(3, 4))
	products := rand.NewZipf(random, 1.1, 2, 50_000)
	number := 0
	eachID(records, max(records/5, 1), func(id uint64) {
		number++
		visit(random, order{
			10_000_000 + number, weekStart.Add(time.Duration(number) * time.Second).Format(time.DateTime),
			fmt.Sprintf("C%011d", scramble(id, 36)), email(id),
			fmt.Sprintf("SKU-%05d", scramble(products.Uint64(), 16)), fmt.Sprintf("%d.%02d", random.IntN(400), random.IntN(100)),
		})
	})
}

const orderHeader = "number,time,customer,email,sku,city,amount,note"

func city(random *rand.Rand) string {
	return pick(random, "Oslo", "Lisbon", "San Francisco", "Mumbai", "Rio de Janeiro", "Berlin", "Lagos", "Kuala Lumpur")
}

func note(random *rand.Rand) string {
	if random.IntN(4) == 0 {
		return pick(random, `"ring twice, ask for ""the office"""`, `"gift, marked ""fragile"""`)
	}
	return pick(random, "", "leave at the door", "express", "second attempt")
}

func writeOrders(w io.Writer, records int) {
	fmt.Fprintln(w, orderHeader)
	eachOrder(records, func(random *rand.Rand, o order) {
		fmt.Fprintf(w, "%d,%s,%s,%s,%s,%s,%s,%s\n", o.number, o.time, o.customer, o.email, o.sku, city(random), o.amount, note(random))
	})
}

func writeQuotedOrders(w io.Writer, records int) {
	fmt.Fprintf(w, "\"%s\"\r\n", strings.ReplaceAll(orderHeader, ",", `","`))
	eachOrder(records, func(random *rand.Rand, o order) {
		text := strings.TrimSuffix(strings.TrimPrefix(note(random), `"`), `"`)
		fmt.Fprintf(w, `"%d","%s","%s","%s","%s","%s","%s","%s"`+"\r\n", o.number, o.time, o.customer, o.email, o.sku, city(random), o.amount, text)
	})
}

// writeChineseOrders has the customer's name where the others have an address.
func writeChineseOrders(w io.Writer, records int) {
	fmt.Fprintln(w, "number,time,name,city,product,amount,note")
	eachOrder(records, func(random *rand.Rand, o order) {
		name := []rune("用户")
		for i := 1; i < len(o.customer); i += 3 {
			var code rune
			for _, digit := range o.customer[i:min(i+3, len(o.customer))] {
				code = 10*code + digit - '0'
			}
			name = append(name, '一'+code)
		}
		fmt.Fprintf(w, "%d,%s,%s,%s,%s,%s,%s\n", o.number, o.time, string(name), pick(random, "北京市", "上海市", "广东省深圳市", "四川省成都市"),
			pick(random, "无线耳机", "保温杯", "儿童运动鞋", "不锈钢炒锅"), o.amount, pick(random, "", "请放在门口，谢谢", "工作日送货", `"易碎品,请注明""小心轻放"""`))
	})
}

func writeWideTable(w io.Writer, records int) {
	const columns, emailColumn = 60, 41
	cells := make([]string, columns)
	for i := range cells {
		cells[i] = fmt.Sprint("field_", i+1)
	}
	cells[emailColumn] = "email"
	fmt.Fprintln(w, strings.Join(cells, ","))
	eachOrder(records, func(random *rand.Rand, o order) {
		for i := range cells {
			cells[i] = []string{o.amount, pick(random, "true", "false"), pick(random, "0", "17", "2048"), city(random), pick(random, "", "", o.sku)}[i%5]
		}
		cells[1], cells[20], cells[emailColumn] = o.time, note(random), o.email
		fmt.Fprintln(w, strings.Join(cells, ","))
	})
}

type event struct{ time, user, page string }

func eachEvent(b *bench, w io.Writer, write func(w io.Writer, random *rand.Rand, e event)) {
	random, at := rand.New(rand.NewPCG(5, 6)), weekStart
	eachID(b.scaled(3e6), b.scaled(3e6)/5, func(id uint64) {
		at = at.Add(200 * time.Millisecond)
		write(w, random, event{at.Format(time.RFC3339), fmt.Sprintf("u-%09x", scramble(id, 36)), fmt.Sprint("/products/", random.IntN(5000))})
	})
}

func eventMembers(random *rand.Rand, e event) []string {
	return []string{
		fmt.Sprintf(`"time":%q`, e.time),
		fmt.Sprintf(`"type":%q`, pick(random, "view", "click", "add_to_cart")),
		fmt.Sprintf(`"page":{"path":%q,"load_ms":%d}`, e.page, random.IntN(3000)),
		fmt.Sprintf(`"device":{"os":%q,"mobile":%t,"screen":[%d,%d]}`, pick(random, "iOS", "Android", "Windows"), random.IntN(2) == 0, 360+random.IntN(1600), 640+random.IntN(800)),
		`"tags":[` + pick(random, `"sale"`, `"new","mail"`, `"a","b","test"`) + `]`,
		fmt.Sprintf(`"user":{"plan":%q,"id":%q}`, pick(random, "free", "team"), e.user),
	}
}

func writeNestedEvent(w io.Writer, random *rand.Rand, e event) {
	fmt.Fprintf(w, "{%s}\n", strings.Join(eventMembers(random, e), ","))
}

// writeVariedEvent shuffles the keys, and leaves some out. The user is always there.
func writeVariedEvent(w io.Writer, random *rand.Rand, e event) {
	members := append(eventMembers(random, e), `"referrer":null`, fmt.Sprintf(`"price":%d.5`, random.IntN(90)), `"query":"red \"wool\" hat"`)
	random.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
	var kept []string
	for _, member := range members {
		if strings.HasPrefix(member, `"user"`) || random.IntN(4) > 0 {
			kept = append(kept, member)
		}
	}
	fmt.Fprintf(w, "{%s}\n", strings.Join(kept, ","))
}
