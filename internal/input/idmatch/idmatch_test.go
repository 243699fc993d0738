package idmatch

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/memory/spill"
	"github.com/uniques-dev/uniques/internal/testkit"
)

func check(t testing.TB, config Config, listed, ids []string) Report {
	t.Helper()
	config.Temp = spill.New(t.TempDir())
	defer config.Temp.Close()
	list := NewList(config)
	defer list.Close()
	asBytes := func(texts []string) (all [][]byte) {
		for _, text := range texts {
			all = append(all, []byte(text))
		}
		return all
	}
	adder, prober := list.NewAdder(), list.NewProber()
	for some := range slices.Chunk(listed, 1000) {
		testkit.Must(t, adder.Add(asBytes(some)))
	}
	for some := range slices.Chunk(ids, 1000) {
		testkit.Must(t, prober.Probe(asBytes(some), slices.Repeat([]Doubt{MayMiss | MayMatch}, len(some))))
	}
	report, err := list.Report(t.Context())
	testkit.Must(t, err)
	return report
}

// Each pair is tried both ways round, and the rules that are advised must make it match.
func TestSpellings(t *testing.T) {
	for _, c := range []struct{ id, other, want string }{
		{"cy@example.com", "Cy@Example.com", "lower"},
		{"AB12", "ab12", "lower"},
		{"az_az@az.example", "AZ_AZ@AZ.EXAMPLE", "lower"},
		{"Ab12", "aB12", "lower"},
		{"ÉMILE ZOLA", "émile zola", "lower"},
		{"123", "00123", "number"},
		{"0123", "00123", "number"},
		{"0", "000", "number"},
		{"17001", "17001.0", "number"},
		{"-5", "-5.00", "number"},
		{"00123", "'00123", "number"},
		{"ab12", "'ab12", "strip-prefix:'"},
		{"AB12", "'ab12", "strip-prefix:',lower"},
		{"ann@example.com", "'ann@example.com", "strip-prefix:'"},
		{"ann@example.com", "Ann Lee <Ann@example.com>", "email"},
		{"ann@example.com", `"Lee, Ann" <ann@example.com>`, "email"},
		{"ann@example.com", "mailto:ann@example.com", "email"},
		{"+12025550143", "(202) 555-0143", "phone:US"},
		{"+12025550143", "2025550143", "phone:US"},
		{"+12025550143", "12025550143", "phone:US"},
		{"+12025550143", "whatsapp:+12025550143", "phone:US"},
		{"+12025550143", "Tel: 202-555-0143", "phone:US"},
		{"+12025550143", "'+1 202 555 0143", "phone:US"},
		{"202.555.0143", "1-202-555-0143", "phone:US"},
		{"2025550143", "202-555-0143", "phone:REGION"},
		{"9876543210", "98765 43210", "phone:REGION"},
		{"020 7946 0958", "+44 (0)20 7946 0958", "phone:GB"},
		{"+442079460958", "0044 20 7946 0958", "phone:GB"},
		{"13800138000", "+86 138 0013 8000", "phone:CN"},
		{"123", "１２３", "nfkc"},
		{"josé", "jose\u0301", "nfkc"},
		{"abc", "ＡＢＣ", "nfkc,lower"},
		{"ann@example.com", "ann\u200b@example.com", "nfkc"},
		{"a\x0017001", "A\x0017001", "lower"},
		{"a\x0017001", "a\x0017001.0", "number"},
		{"cy@example.com", "cy@example.com; cy@example.org", "row of its own"},
		{"cy@example.com", "Di <di@example.com>, Cy <cy@example.com>", "row of its own"},
		{"ann@example.com", "smtp:ann@example.com", "email"},
		{"ann@example.com", "ann@example.com.", "email"},
		{"17002", "17001,17002", "row of its own"},
		{"17002", "17001 17002 17003", "row of its own"},
		{"u2", `["u1", "u2"]`, "row of its own"},
		{"bo", "ann|bo", "row of its own"},
		{"13800138000", "13800138000/13900139000", "row of its own"},
		{"13800138000", "13900139000，13800138000", "row of its own"},
		{"ann@example.com", `1) "ann@example.com"`, "--raw"},
		{"17001", `12) "17001"`, "--raw"},
		{"u1", `"u1",`, "take those off"},
		{"u1", `b'u1'`, "take those off"},

		{"a", "b", ""},
		{"17001", "17001.5", ""},
		{"123456789", "-123456789", ""},
		{"1234567890", "91234567890", ""},
		{"+12025550143", "+442025550143", ""},
		{"20260701", "2026-07-01", ""},
		{"192.168.10.11", "192.168.101.1", ""},
		{"John", "Smith, John", ""},
		{"a1;x", "b2;x", ""},
		{"https://example.com/@ann/1?a", "https://example.com/@ann/2?a", ""},
		{"ann@example.com", "x+ann@example.com", ""},
	} {
		for _, pair := range [][2]string{{c.id, c.other}, {c.other, c.id}} {
			report := check(t, Config{}, pair[:1], pair[1:])
			if report.Matched || len(report.Misses) != min(len(c.want), 1) {
				t.Errorf("%+q: %+v, want %q", pair, report, c.want)
				continue
			}
			for _, miss := range report.Misses {
				if miss.Rules != c.want && (miss.Rules != "" || !strings.Contains(miss.Mend, c.want)) || miss.IDs != 1 {
					t.Errorf("%+q: %+v, want %q", pair, miss, c.want)
				}
				rules, err := idrule.Parse(strings.Split(miss.Rules, ","))
				if err != nil || strings.Contains(c.id, "\x00") {
					continue
				}
				a, errA := rules.Apply([]byte(c.id), new([]byte))
				b, errB := rules.Apply([]byte(c.other), new([]byte))
				if err := cmp.Or(errA, errB); err != nil || string(a) != string(b) {
					t.Errorf("%+q under %s: %q and %q, %v", pair, miss.Rules, a, b, err)
				}
			}
		}
	}
}

func TestBareCountryCodes(t *testing.T) {
	ids := []string{"13800138000", "2025550143"}
	listed := []string{"8613800138000", "12025550143"}
	if !LookLikePhones(nil, listed) || !LookLikePhones([]string{"Mobile No"}, nil) || LookLikePhones([]string{"hotel"}, []string{"10000000001"}) {
		t.Error("phone numbers are not told from other numbers")
	}
	if report := check(t, Config{Phones: true}, listed, ids); len(report.Misses) != 2 {
		t.Errorf("%+v", report)
	}
}

// The counts are exact however little memory there is, though the filters then admit nearly everything.
func TestAgreesWithMaps(t *testing.T) {
	for seed := range uint64(4) {
		random := rand.New(rand.NewPCG(seed, 0))
		some := func(n int) (ids []string) {
			for range n {
				ids = append(ids, fmt.Sprintf([]string{"u%dx", "U%dX", "U%dx", "u%dX"}[random.IntN(4)], random.IntN(30_000)))
			}
			return ids
		}
		listed, ids := some(6000), some(10_000)
		exact, loose, missed := map[string]bool{}, map[string]bool{}, map[string]bool{}
		for _, id := range listed {
			exact[id], loose[strings.ToLower(id)] = true, true
		}
		// Either nothing matches, or just one id that the sample is unlikely to have.
		ids = slices.DeleteFunc(ids, func(id string) bool { return exact[id] })
		for _, id := range ids {
			if loose[strings.ToLower(id)] {
				missed[id] = true
			}
		}
		if seed >= 2 {
			ids = append(ids, listed[5555])
		}
		report := check(t, Config{Bytes: int64(seed%2) << 28}, listed, ids)
		if len(report.Misses) != 1 || report.Misses[0].IDs != int64(len(missed)) || report.Matched != (seed >= 2) {
			t.Errorf("seed %d: %+v, want %d misses", seed, report, len(missed))
		}
	}
}

// The styles only spare work: any two spellings that the full comparison knows must be looked up.
func TestSpellingsOfOneIDHaveRivalStyles(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	parts := []string{
		"a", "A", "0", "1", "00", ".0", "+", "-", ".", ":", "/", "@", "'", " ", "\x00", "tel:", "e", "2025550143", "202-555-0143",
		"24617625-6211-4373-8958-688281939036", "ann@example.com", "ANN@example.com",
	}
	for _, phones := range []bool{false, true} {
		styler, speller := styler{phones: phones, pairs: pairClasses()}, speller{phones: phones}
		byKey, pairs := map[uint64][][]byte{}, 0
		for range 30_000 {
			var id []byte
			for range 1 + random.IntN(4) {
				id = append(id, parts[random.IntN(len(parts))]...)
			}
			for _, key := range speller.appendKeys(nil, id, styleOther) {
				for _, other := range byKey[key][:min(len(byKey[key]), 20)] {
					if _, same := speller.explain(id, other); !same || string(id) == string(other) {
						continue
					}
					pairs++
					a, b := styler.styleOf(id), styler.styleOf(other)
					if !rivalStyles[a].has(b) || !slices.Contains(speller.appendKeys(nil, id, a), key) {
						t.Fatalf("%q and %q have the styles %d and %d, or no key in common", id, other, a, b)
					}
				}
				byKey[key] = append(byKey[key], id)
			}
		}
		if pairs < 1000 {
			t.Errorf("only %d pairs", pairs)
		}
	}
}

func FuzzPairs(f *testing.F) {
	f.Add("1) \"A <a@b>\"; '", "+1 (202) 555-0143\x00'")
	f.Fuzz(func(t *testing.T, listed, id string) {
		report := check(t, Config{Phones: len(id)%2 == 0}, []string{listed}, []string{id})
		if id != "" && report.Matched != (id == listed) || id == listed && len(report.Misses) > 0 {
			t.Errorf("%q and %q: %+v", listed, id, report)
		}
		for _, miss := range report.Misses {
			if miss.What == "" || miss.Rules+miss.Mend == "" {
				t.Errorf("%q and %q: %+v", listed, id, miss)
			}
		}
	})
}
