// One item's part in a contest for 28 words of BITS bits in the address space SPACE.
//
// Each operation has two words: its cell, and a tally. An item adds to the tally the change that
// it believes it made to the cell's square. If each operation is atomic and returns the old value,
// these add up to the whole change, in any order. A lost update is counted twice.
//
// The operands come from tickets, which the first operation hands out, so the cells' last values
// do not depend on the order either. No item waits for another.

#ifdef __SPIR__
#define DECLARE(name, ...) WORD OVERLOADED __spirv_Atomic##name(SPACE WORD *, int, int, ##__VA_ARGS__);
DECLARE(IAdd, WORD) DECLARE(ISub, WORD) DECLARE(IIncrement) DECLARE(IDecrement)
DECLARE(And, WORD) DECLARE(Or, WORD) DECLARE(Xor, WORD)
DECLARE(UMin, WORD) DECLARE(UMax, WORD) DECLARE(SMin, WORD) DECLARE(SMax, WORD)
DECLARE(Exchange, WORD) DECLARE(CompareExchange, int, WORD, WORD) DECLARE(Load)
void OVERLOADED __spirv_AtomicStore(SPACE WORD *, int, int, WORD);
#endif

static inline void OVERLOADED contend(SPACE WORD *cells, int scope, uint rounds, WORD step) {
  const WORD top = (WORD)1 << (BITS - 1), last = (WORD)0x9e3779b97f4a7c15;
  // The first comparison is to fail by one bit.
  WORD old, new, guess = last ^ top;
  for (uint left = rounds; left > 0; left--) {
    TALLY(0, ADD(cell, step), old + step);
    WORD ticket = old, bit = (WORD)1 << ticket / (top / (BITS / 2)), put = left > 1 ? ticket : last;
    TALLY(1, EXCHANGE(cell, put), put);
    TALLY(2, SUBTRACT(cell, step), old - step);
    TALLY(3, INCREMENT(cell), old + 1);
    TALLY(4, DECREMENT(cell), old - 1);
    TALLY(5, FETCH(And, fetch_and, and.b, WORD, cell, ~bit), old & ~bit);
    TALLY(6, FETCH(Or, fetch_or, or.b, WORD, cell, bit), old | bit);
    TALLY(7, FETCH(Xor, fetch_xor, xor.b, WORD, cell, ticket * last), old ^ ticket * last);
    // Tickets rise, so these four cells keep changing.
    WORD down = ~ticket;
    SIGNED signed_up = ticket ^ top, signed_down = down ^ top;
    TALLY(8, FETCH(UMin, fetch_min, min.u, WORD, cell, down), old < down ? old : down);
    TALLY(9, FETCH(UMax, fetch_max, max.u, WORD, cell, ticket), old > ticket ? old : ticket);
    TALLY(10, FETCH(SMin, fetch_min, min.s, SIGNED, cell, signed_down), (SIGNED)old < signed_down ? old : signed_down);
    TALLY(11, FETCH(SMax, fetch_max, max.s, SIGNED, cell, signed_up), (SIGNED)old > signed_up ? old : signed_up);
    TALLY(12, COMPARE_EXCHANGE(cell, guess, ticket), old == guess ? ticket : old);
    guess = new;
    // Both values have the same square, and a mixture of their halves has another.
    STORE(cells + 2 * 13, left % 2 ? last : -last);
    TALLY(13, LOAD(cell), last);
  }
  TALLY(12, EXCHANGE(cell, last), last);
}

#undef SPACE
