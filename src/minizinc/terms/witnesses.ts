import { entry } from '../../model/memo';
import type { Bool, BoolTerm, Int, Terms } from './terms';

type Disjunction = BoolTerm & { readonly op: 'or' };

/** Shorter disjunctions are left to the solver. */
const WORTH_A_WITNESS = 10;

function conjunctsOf(term: BoolTerm): readonly BoolTerm[] {
  return term.op === 'and' ? term.operands : [term];
}

function isLong(term: BoolTerm): term is Disjunction {
  return term.op === 'or' && term.operands.length >= WORTH_A_WITNESS;
}

/**
 * Gives each long disjunction that must hold ("some row matches") a variable that says which
 * alternative does, or 0 while it need not hold. Deciding these from the top down, lowest first, puts
 * each case on the first row that suits it. Deciding cells instead would waste rows until too few are
 * left, and proving that too few are left takes exponential time.
 */
export class Witnesses {
  private readonly inner = new Map<BoolTerm, { witness: Int; depth: number }>();

  constructor(
    private readonly terms: Terms,
    private readonly prefix: string,
  ) {}

  /** The witnesses inside others, which cases share, from the outside in. */
  nested(): Int[] {
    return [...this.inner.values()].sort((a, b) => a.depth - b.depth).map(({ witness }) => witness);
  }

  /** Requires that the premise implies the conclusion, and returns the conclusion's own witnesses. */
  require(premise: Bool, conclusion: BoolTerm | true): Int[] {
    const { terms } = this;
    return (conclusion === true ? [] : conjunctsOf(conclusion)).flatMap((each) => {
      const witness = isLong(each) ? this.declare(each, 0) : undefined;
      terms.require(terms.implies(premise, witness === undefined ? each : terms.atMost(1, witness)));
      return witness ?? [];
    });
  }

  private declare({ operands }: Disjunction, depth: number): Int {
    const { terms } = this;
    const witness = terms.range(`${this.prefix} witness`, 0, operands.length);
    for (const [at, alternative] of operands.entries()) {
      const parts = conjunctsOf(alternative).map((each) => {
        if (!isLong(each)) return each;
        return terms.atMost(
          1,
          entry(this.inner, each, () => ({ witness: this.declare(each, depth + 1), depth })).witness,
        );
      });
      terms.require(terms.implies(terms.equal(witness, at + 1), terms.and(parts)));
    }
    return witness;
  }
}
