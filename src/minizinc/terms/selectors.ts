import { entry } from '../../model/memo';
import type { Bool, BoolTerm, Int, Terms } from './terms';

type Disjunction = BoolTerm & { readonly op: 'or' };

/** Shorter disjunctions are left to the solver. */
const WORTH_A_SELECTOR = 10;

function conjunctsOf(term: BoolTerm): readonly BoolTerm[] {
  return term.op === 'and' ? term.operands : [term];
}

function isLong(term: BoolTerm): term is Disjunction {
  return term.op === 'or' && term.operands.length >= WORTH_A_SELECTOR;
}

/**
 * Gives each long disjunction that must hold ("some row matches") a variable that says which
 * alternative does, or 0 while it need not hold. Deciding these from the top down, lowest first, puts
 * each case on the first row that suits it. Deciding cells instead would waste rows until too few are
 * left, and proving that too few are left takes exponential time.
 */
export class Selectors {
  private readonly inner = new Map<BoolTerm, { selector: Int; depth: number }>();

  constructor(
    private readonly terms: Terms,
    private readonly prefix: string,
  ) {}

  /** The selectors inside others, which cases share, from the outside in. */
  nested(): Int[] {
    return [...this.inner.values()].sort((a, b) => a.depth - b.depth).map(({ selector }) => selector);
  }

  /** Requires that the premise implies the conclusion, and returns the conclusion's own selectors. */
  require(premise: Bool, conclusion: BoolTerm | true): Int[] {
    const { terms } = this;
    return (conclusion === true ? [] : conjunctsOf(conclusion)).flatMap((each) => {
      const selector = isLong(each) ? this.declare(each, 0) : undefined;
      terms.require(terms.implies(premise, selector === undefined ? each : terms.atMost(1, selector)));
      return selector ?? [];
    });
  }

  private declare({ operands }: Disjunction, depth: number): Int {
    const { terms } = this;
    const selector = terms.range(`${this.prefix} selector`, 0, operands.length);
    for (const [at, alternative] of operands.entries()) {
      const parts = conjunctsOf(alternative).map((each) => {
        if (!isLong(each)) return each;
        return terms.atMost(
          1,
          entry(this.inner, each, () => ({ selector: this.declare(each, depth + 1), depth })).selector,
        );
      });
      terms.require(terms.implies(terms.equal(selector, at + 1), terms.and(parts)));
    }
    return selector;
  }
}
