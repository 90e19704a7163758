package search

import (
	"hash/crc32"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/natter-chat/natter/internal/command"
)

// These and the hash are a stored format: changing one takes a new folding, under which everything is indexed again.
const (
	filterBits  = 8192
	bitsPerWord = 3
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// filter is a Bloom filter of words.
type filter [filterBits / 8]byte

func (f *filter) addText(body string, folding int) {
	for t := range terms(fold(body, folding)) {
		f.addTerm(t)
		if t.class == spaced && folding > command.FirstFormat {
			f.addStarts(t.text)
		}
	}
}

// addStarts adds a word's first three characters, and with fewer bits its first five, so that a search by prefix can pass over most blocks.
func (f *filter) addStarts(word string) {
	characters := 0
	for i, r := range word {
		switch characters++; characters {
		case shortestPrefix:
			f.addStart(word[:i+utf8.RuneLen(r)], 2)
		case shortestPrefix + 2:
			f.addStart(word[:i+utf8.RuneLen(r)], 1)
			return
		}
	}
}

// addTerm adds a word, or each character and each pair of running text, so that any part of that can be found.
func (f *filter) addTerm(t term) {
	if t.class == spaced {
		f.add(t.text, bitsPerWord)
		return
	}
	previous := 0
	for i, r := range t.text {
		end := i + utf8.RuneLen(r)
		f.add(t.text[i:end], 1)
		if i > 0 {
			f.add(t.text[previous:end], bitsPerWord)
		}
		previous = i
	}
}

func (f *filter) add(word string, bits int) { f.set(checksum(0, word), bits) }

// addStart adds the start of a word, as that with a star after it.
func (f *filter) addStart(start string, bits int) { f.set(checksum(checksum(0, start), "*"), bits) }

// checksum is crc32.Update, which would copy each word to the heap.
func checksum(crc uint32, text string) uint32 {
	crc = ^crc
	for i := range len(text) {
		crc = castagnoli[byte(crc)^text[i]] ^ crc>>8
	}
	return ^crc
}

func (f *filter) set(crc uint32, bits int) {
	// The multiplication spreads a CRC, which by itself is linear, over all the bits used.
	h := (uint64(crc) + 1) * 0x9e3779b97f4a7c15
	for range bits {
		bit := h >> (64 - 13)
		f[bit/8] |= 1 << (bit % 8)
		h <<= 13
	}
}

func (f *filter) bits() pgtype.Bits { return pgtype.Bits{Bytes: f[:], Len: filterBits, Valid: true} }

// Covers reports whether a block's stored filter has every word of these messages. One that two foldings made passes for any search.
func Covers(words pgtype.Bits, folding int, bodies []string) bool {
	if !words.Valid || words.Len != filterBits {
		return false
	}
	if folding == 0 {
		return true
	}
	var needed filter
	for _, body := range bodies {
		needed.addText(body, folding)
	}
	for i, bits := range needed {
		if bits&^words.Bytes[i] != 0 {
			return false
		}
	}
	return true
}

// Mask returns the bits that a block must have to be worth reading.
func (q Query) Mask() pgtype.Bits {
	f := new(filter)
	for _, t := range q.terms {
		f.addTerm(t)
	}
	f.addStarts(q.prefix)
	return f.bits()
}

// Probes returns the places of n of the mask's bits, with repeats if it has fewer, and whether those are all of them.
// The query must not be empty.
func (q Query) Probes(n int) (places []int32, all bool) {
	mask := q.Mask()
	for place := range int32(filterBits) {
		if mask.Bytes[place/8]&(0x80>>(place%8)) != 0 { // Postgres counts from a byte's highest bit.
			places = append(places, place)
		}
	}
	all = len(places) <= n
	for len(places) < n {
		places = append(places, places[0])
	}
	return places[:n], all
}
